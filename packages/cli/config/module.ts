import { createJiti } from "jiti";
import type { OptionPath } from "../../server/shared.js";

export function importModule(path: string): Promise<Record<string, unknown>> {
  // No cache on disk: it would be a copy of the config in a shared folder.
  const jiti = createJiti(path, { fsCache: false, moduleCache: false, interopDefault: false });
  return jiti.import(path);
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
