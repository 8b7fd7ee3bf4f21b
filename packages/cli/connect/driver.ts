import { createRequire } from "node:module";
import { join } from "node:path";
import type { Database } from "../../server/shared.js";

export interface Connection {
  database: Database;
  close(): unknown;
}

/** What is wrong with a database's URL or driver. It never quotes the URL. */
export class ConnectMistake extends Error {}

const INSTALLERS = ["pnpm add", "yarn add", "bun add"];

/** The install command of the package manager that started us. */
export function installCommand(packages: string, userAgent = ""): string {
  const installer = INSTALLERS.find((command) => userAgent.startsWith(command.split(" ")[0]!));
  return `${installer ?? "npm install"} ${packages}`;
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

export function requireDriver<T>(name: string, folder: string): T {
  const driver = findDriver<T>(name, folder);
  if (!driver) throw new MissingDriver(name);
  return driver;
}
