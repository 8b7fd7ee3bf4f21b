import type { Database } from "../../server/database.js";
import { databaseOf, hasMethods, wrongClient } from "../client.js";
import { mysql } from "../mysql/index.js";
import { postgres } from "../postgres/index.js";
import { ormEngine } from "../sql/orm.js";
import { sqlite } from "../sqlite/index.js";
import { givesRows } from "../statement.js";
import { untilAborted } from "../waiting.js";

/** The part of a Drizzle database that is used. */
export interface DrizzleDatabase {
  select: unknown;
  /** Drizzle's types leave it out of some databases that have it. */
  readonly $client?: unknown;
  readonly $primary?: DrizzleDatabase;
  readonly $replicas?: readonly DrizzleDatabase[];
}

/** Only a database of SQLite whose statements are promises has these, as on @libsql/client. */
interface AsyncSqlite {
  all(sql: string): unknown;
  run(sql: string): unknown;
  batch(statements: unknown[]): Promise<unknown>;
}

function onAsyncSqlite(db: AsyncSqlite): Database {
  const execute = (sql: string): unknown => (givesRows(sql) ? db.all(sql) : db.run(sql));
  return {
    ...ormEngine({ dialect: "sqlite", execute }),
    // A transaction would take the app's connection away, with its settings, and lock the new one out.
    async transact(statements, { signal }) {
      await untilAborted(db.batch(statements.map((sql) => db.run(sql))), signal);
    },
  };
}

/** The driver inside does the work, which passes by Drizzle's mapping, cache and logger. */
function engineOf(db: DrizzleDatabase): Database {
  const client = db.$client as never;
  if (hasMethods<AsyncSqlite>(db, "all", "run", "batch")) return onAsyncSqlite(db);
  try {
    if ("all" in db) return sqlite(client);
    return "selectDistinctOn" in db ? postgres(client) : mysql(client);
  } catch {
    throw new TypeError(
      "drizzle() reads through pg, postgres.js, PGlite, mysql2, libsql, better-sqlite3 and bun:sqlite; for another driver, use sqlEngine",
    );
  }
}

/**
 * Postgres, MySQL or SQLite, through your own Drizzle database. With `withReplicas`, checks read
 * each replica, and writes go to the primary.
 *
 * @example createFreshness({ database: drizzle(db), sources })
 */
export function drizzle(db: DrizzleDatabase): Database {
  if (!hasMethods<DrizzleDatabase>(db, "select") || "rollback" in db) {
    throw wrongClient(
      "drizzle",
      db,
      "what drizzle-orm's drizzle() or withReplicas() gave, and not a transaction",
    );
  }
  return databaseOf(db, () => {
    if (!db.$primary) return engineOf(db);
    if (!db.$replicas) {
      throw new TypeError(
        "drizzle() cannot see the replicas in this release of drizzle-orm; upgrade it, or pass db.$primary and set replicas",
      );
    }
    return { ...drizzle(db.$primary), replicas: db.$replicas.map(drizzle) };
  });
}
