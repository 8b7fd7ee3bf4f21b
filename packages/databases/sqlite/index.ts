import type { Cell, Database, Row, StatementLimits } from "../../server/database.js";
import { toCell } from "../cell.js";
import { databaseOf } from "../client.js";
import { EngineError, inAppTransaction } from "../failure.js";
import { retryWhileLocked } from "../waiting.js";
import { classify, dialect } from "./dialect.js";
import { driverFor, type Driver, type SqliteClient } from "./drivers.js";
import { identify } from "./identity.js";

export type { SqliteClient };

const WRITE_LOCK = "BEGIN IMMEDIATE";

/**
 * SQLite, through your own database of better-sqlite3, libsql, `node:sqlite` or `bun:sqlite`.
 *
 * @example createFreshness({ database: sqlite(db), sources })
 */
export function sqlite(client: SqliteClient): Database {
  const db = driverFor(client);
  const whenFree = <T>(work: () => T, limits: StatementLimits) =>
    retryWhileLocked(() => withoutBlocking(db, work), classify, limits);

  return databaseOf(client, () => ({
    ...dialect,
    query: (sql, limits) => whenFree(() => query(db, sql), limits),
    probing: "single",
    concurrency: 1,
    identify: (run) => identify(run, client),
    transact: (statements, limits) =>
      whenFree(
        () => transaction(db, WRITE_LOCK, () => statements.forEach((sql) => db.exec(sql))),
        limits,
      ),
  }));
}

/** The driver's own wait for a lock would stop the whole process, so it is off while `work` runs. */
function withoutBlocking<T>(db: Driver, work: () => T): T {
  if (!db.isOpen()) throw new EngineError("unreachable", "the SQLite database is closed");
  if (db.isInTransaction()) throw inAppTransaction();
  const busyTimeoutMs = Number(db.rows("PRAGMA busy_timeout")[0]?.[0]);
  if (!busyTimeoutMs) return work();
  db.exec("PRAGMA busy_timeout = 0");
  try {
    return work();
  } finally {
    db.exec(`PRAGMA busy_timeout = ${busyTimeoutMs}`);
  }
}

/**
 * In libsql, a prepared statement that meets a lock stays open until it is garbage collected, and
 * keeps the file locked and later writes uncommitted. `exec` cleans up, so it takes the locks first.
 */
function query(db: Driver, sql: string): Row[] {
  if (!db.givesRows(sql)) {
    db.exec(sql);
    return [];
  }
  const isRead = /^\s*(SELECT|WITH)\b/i.test(sql);
  const lock = isRead ? `BEGIN; SELECT 1 FROM (${sql}\n) LIMIT 0` : WRITE_LOCK;
  return transaction(db, lock, () => db.rows(sql).map((row) => row.map(cellOf)));
}

function cellOf(value: unknown): Cell {
  const isSmall = typeof value === "bigint" && Number.isSafeInteger(Number(value));
  return isSmall ? Number(value) : toCell(value);
}

function transaction<T>(db: Driver, begin: string, work: () => T): T {
  try {
    db.exec(begin);
    const result = work();
    db.exec("COMMIT");
    return result;
  } finally {
    if (db.isInTransaction()) db.exec("ROLLBACK");
  }
}
