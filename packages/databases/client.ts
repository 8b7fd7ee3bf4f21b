import type { Database } from "../server/database.js";

const databases = new WeakMap<object, Map<string, Database>>();

/**
 * One `Database` for each pool and its options, so that all who use the pool share one limit on
 * statements.
 */
export function databaseOf(client: object, create: () => Database, options: object = {}): Database {
  const ofClient = databases.get(client) ?? new Map<string, Database>();
  const key = JSON.stringify(options);
  const database = ofClient.get(key) ?? create();
  databases.set(client, ofClient.set(key, database));
  return database;
}

const tokens = new WeakMap<object, string>();

/** Stands for rows that no other client can be shown to see, such as those of a database in memory. */
export function identifyClient(client: object): string {
  const token = tokens.get(client) ?? crypto.randomUUID();
  tokens.set(client, token);
  return token;
}

export function hasMethods<T>(client: unknown, ...names: (keyof T & string)[]): client is T {
  return names.every((name) => typeof Object(client)[name] === "function");
}

/** The value is never quoted: it may be a URL or options with a password. */
export function wrongClient(engine: string, client: unknown, example: string): TypeError {
  const given =
    typeof client === "string"
      ? "text"
      : client instanceof Promise
        ? "a promise (await it first)"
        : client == null
          ? String(client)
          : `another kind of ${typeof client}`;
  return new TypeError(`${engine}() was given ${given}; pass ${example}`);
}

/** Without a listener, a connection that drops while idle would end the process. */
export function ignoreErrorEvent(): void {}
