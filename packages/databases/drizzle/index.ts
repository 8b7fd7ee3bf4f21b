import type { Database } from "../../server/database.js";
import { databaseOf, hasMethods, wrongClient } from "../client.js";
import { mysql } from "../mysql/index.js";
import { postgres } from "../postgres/index.js";
import { ormEngine, type Orm } from "../sql/orm.js";
import { givesRows } from "../sql/rows.js";
import { sqlite } from "../sqlite/index.js";

/** The part of a Drizzle database that is used. */
export interface DrizzleDatabase {
  select: unknown;
  /** Drizzle's types leave it out of some databases that have it. */
  readonly $client?: unknown;
  readonly $primary?: DrizzleDatabase;
  readonly $replicas?: readonly DrizzleDatabase[];
}

/** Only a database of SQLite has these. */
interface SqliteQueries {
  all(sql: string): unknown;
  run(sql: string): unknown;
  transaction<T>(work: (transaction: SqliteQueries) => Promise<T>): Promise<T>;
}

function executeOn(db: SqliteQueries): Orm["execute"] {
  return (sql) => (givesRows(sql) ? db.all(sql) : db.run(sql));
}

/** The driver inside does the work, which passes by Drizzle's mapping, cache and logger. */
function engineOf(db: DrizzleDatabase): Database {
  const client = db.$client as never;
  // Such as @libsql/client, whose statements are promises.
  if (hasMethods<SqliteQueries>(db, "all", "run") && "batch" in db) {
    return ormEngine({
      dialect: "sqlite",
      execute: executeOn(db),
      transaction: (work) => db.transaction((inside) => work(executeOn(inside))),
    });
  }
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
