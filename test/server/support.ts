import Sqlite from "libsql";
import { sqlite } from "../../packages/databases/sqlite/index.js";
import { createFreshness } from "../../packages/server/index.js";

export const T0 = Date.parse("2026-06-15T12:00:00Z");
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const iso = (ms) => new Date(ms).toISOString();

/** An instance on a clock that the test moves, with its errors collected. */
export function instance(options, clock = { now: T0 }) {
  const errors = [];
  const freshness = createFreshness<string, string>({
    now: () => clock.now,
    onError: (error, context) => errors.push({ message: error.message, ...context }),
    ...options,
    name: options.name ?? (options.store && "shop"),
  });
  const only = async (id) => (await freshness.load({ sources: [id] })).sources[0];
  return { freshness, clock, errors, only };
}

/** A database that lists its statements, and can be made to fail. */
export function watched(database) {
  const spy = {
    ...database,
    statements: [],
    failure: undefined,
    query(sql, limits) {
      spy.statements.push(sql);
      return spy.failure?.() ?? database.query(sql, limits);
    },
    transact: (statements, limits) => spy.failure?.() ?? database.transact(statements, limits),
  };
  return spy;
}

export function memory(sql = "") {
  const db = new Sqlite(":memory:");
  db.exec(sql);
  return { db, database: watched(sqlite(db)) };
}

/** A `read` whose calls the test answers one by one. */
export function manualRead() {
  const calls = [];
  const read = ({ signal }) =>
    new Promise((resolve, reject) => calls.push({ resolve, reject, signal }));
  return { calls, read };
}
