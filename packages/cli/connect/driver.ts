import { createRequire } from "node:module";
import { join } from "node:path";

const INSTALLERS = ["pnpm", "yarn", "bun"];

/** The install command of the package manager that started us. */
export function installCommand(packages: string, userAgent = ""): string {
  const installer = INSTALLERS.find((name) => userAgent.startsWith(name));
  return `${installer ? `${installer} add` : "npm install"} ${packages}`;
}

export class MissingDriver extends Error {
  constructor(readonly driver: string) {
    super(`needs the package ${driver}`);
  }
}

/** From the user's project first, so that `npx` and global installs find the project's drivers. */
export function findDriver<T>(name: string, folder: string): T | undefined {
  for (const from of [join(folder, "freshness.yml"), import.meta.url]) {
    const require = createRequire(from);
    try {
      require.resolve(name);
    } catch {
      continue;
    }
    return require(name) as T;
  }
  return undefined;
}

/** `env` is for settings that a driver reads while it loads. The user's own values stay. */
export function requireDriver<T>(
  name: string,
  folder: string,
  env: Record<string, string> = {},
): T {
  for (const [variable, value] of Object.entries(env)) process.env[variable] ||= value;
  const driver = findDriver<T>(name, folder);
  if (!driver) throw new MissingDriver(name);
  return driver;
}
