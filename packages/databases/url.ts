import type { Database } from "../server/database.js";

// What an engine's `url.ts` needs to open a database for the command line.

export interface Connection {
  database: Database;
  close(): unknown;
}

export interface ConnectContext {
  /** Loads a driver from the user's project. `env` is set first, unless the user has set it. */
  load<T>(name: string, env?: Record<string, string>): T;
  /** A path as it is meant in the config file. */
  resolvePath(path: string): string;
}

/** Nothing may reach a server before the first statement. */
export type Connect = (url: string, context: ConnectContext) => Connection;

/** What is wrong with a database's URL or driver. It never quotes the URL. */
export class ConnectMistake extends Error {}

/** An engine takes half of a pool. */
export const POOL_SIZE = 8;

export interface UrlParts<Name extends string> {
  user: string;
  password: string;
  host: string;
  port: string;
  path: string[];
  options: Partial<Record<Name, string>>;
}

/** Decodes a URL. Its options may be in any case, and one that is not in `names` is refused. */
export function parseUrl<const Name extends string>(
  url: string,
  engine: string,
  names: readonly Name[],
): UrlParts<Name> {
  const { username, password, host, port, pathname, searchParams } = new URL(url);
  const options: UrlParts<Name>["options"] = {};
  for (const [key, value] of searchParams) {
    const name = names.find((known) => known.toLowerCase() === key.toLowerCase());
    if (name === undefined) {
      const known = names.length > 1 ? `these are: ${names.join(", ")}` : `only ${names[0]} is`;
      throw new ConnectMistake(`${key} is not an option of a ${engine} URL; ${known}`);
    }
    options[name] = value;
  }
  return {
    user: decodeURIComponent(username),
    password: decodeURIComponent(password),
    host,
    port,
    path: pathname.split("/").filter(Boolean).map(decodeURIComponent),
    options,
  };
}

export function parseFlag(name: string, value: string | null | undefined): boolean | undefined {
  if (value == null) return undefined;
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === "true";
  throw new ConnectMistake(`${name} cannot be ${JSON.stringify(value)}; use true or false`);
}
