import { createJiti, type Jiti } from "jiti";
import type { OptionPath } from "../../server/config/options.js";

const LOADER_OPTIONS = {
  // No cache on disk: it would be a copy of the config in a shared folder.
  fsCache: false,
  moduleCache: false,
  interopDefault: false,
  // This marker throws outside a React server's bundler, and a command is no browser.
  virtualModules: { "server-only": {} },
};

/** An app's own module may import by the aliases of its tsconfig.json, such as `@/lib/db`. */
function loaderFor(path: string): Jiti {
  try {
    return createJiti(path, { ...LOADER_OPTIONS, tsconfigPaths: true });
  } catch {
    // A tsconfig.json may extend a dev dependency, which a production install lacks.
    return createJiti(path, LOADER_OPTIONS);
  }
}

export function importModule(path: string): Promise<Record<string, unknown>> {
  return loaderFor(path).import(path);
}

/** Follows the path's keys through the text. Options that code computes stop at their parent. */
export function offsetInModule(text: string, path: OptionPath): number {
  let offset = 0;
  for (const step of path) {
    const name = String(step).replace(/[^\w]/g, "\\$&");
    const key = new RegExp(`(?<![\\w$])${name}["']?\\s*[:=]`, "g");
    key.lastIndex = offset;
    offset = key.exec(text)?.index ?? offset;
  }
  return offset;
}

/** The line of the config module that a thrown error points at. */
export function lineOfThrow(error: unknown, path: string): number {
  const [, after = ""] = String((error as Error | undefined)?.stack).split(`${path}:`);
  return Number.parseInt(after) || 1;
}
