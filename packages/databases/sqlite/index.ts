import type { Cell, Database, Row, StatementLimits } from "../../server/database.js";
import { databaseOf, hasMethods, wrongClient } from "../client.js";
import { EngineError, inAppTransaction } from "../failure.js";
import { backQuote, singleQuote } from "../quoting.js";
import { retryWhileLocked } from "../waiting.js";
import { catalog, classify, log } from "./dialect.js";

interface SqliteStatement {
  readonly reader: boolean;
  raw(toggle: boolean): unknown;
  safeIntegers(toggle: boolean): unknown;
  all(): unknown[];
}

/** The part of a better-sqlite3 or libsql `Database` that is used. */
export interface SqliteClient {
  readonly open: boolean;
  readonly inTransaction: boolean;
  prepare(sql: string): SqliteStatement;
  exec(sql: string): unknown;
}

const WRITE_LOCK = "BEGIN IMMEDIATE";

/**
 * SQLite, through your own better-sqlite3 or libsql `Database`.
 *
 * @example createFreshness({ database: sqlite(db), sources })
 */
export function sqlite(db: SqliteClient): Database {
  if (!hasMethods<SqliteClient>(db, "prepare", "exec") || !("inTransaction" in db)) {
    throw wrongClient("sqlite", db, 'a better-sqlite3 or libsql Database: new Database("app.db")');
  }
  const whenFree = <T>(work: () => T, limits: StatementLimits) =>
    retryWhileLocked(() => withoutBlocking(db, work), classify, limits);

  return databaseOf(db, () => ({
    engine: "sqlite",
    // In double quotes, SQLite would read a misspelt column as a string.
    quote: backQuote,
    literal: singleQuote,
    query: (sql, limits) => whenFree(() => query(db, sql), limits),
    classify,
    probing: "single",
    concurrency: 1,
    catalog,
    log,
    transact: (statements, limits) =>
      whenFree(
        () => transaction(db, WRITE_LOCK, () => statements.forEach((sql) => db.exec(sql))),
        limits,
      ),
  }));
}

/** The driver's own wait for a lock would stop the whole process, so it is off while `work` runs. */
function withoutBlocking<T>(db: SqliteClient, work: () => T): T {
  if (!db.open) throw new EngineError("unreachable", "the SQLite database is closed");
  if (db.inTransaction) throw inAppTransaction();
  const busyTimeoutMs = Number(rowsOf(db.prepare("PRAGMA busy_timeout"))[0]?.[0]);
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
function query(db: SqliteClient, sql: string): Row[] {
  const statement = db.prepare(sql);
  if (!statement.reader) {
    db.exec(sql);
    return [];
  }
  const isRead = /^\s*(SELECT|WITH)\b/i.test(sql);
  const lock = isRead ? `BEGIN; SELECT 1 FROM (${sql}\n) LIMIT 0` : WRITE_LOCK;
  return transaction(db, lock, () => rowsOf(statement));
}

function rowsOf(statement: SqliteStatement): Row[] {
  statement.raw(true);
  statement.safeIntegers(true);
  return (statement.all() as unknown[][]).map((row) => row.map(toCell));
}

function toCell(value: unknown): Cell {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (value === null || typeof value !== "object") return value as Cell;
  return new TextDecoder().decode(value as Uint8Array);
}

function transaction<T>(db: SqliteClient, begin: string, work: () => T): T {
  try {
    db.exec(begin);
    const result = work();
    db.exec("COMMIT");
    return result;
  } finally {
    if (db.inTransaction) db.exec("ROLLBACK");
  }
}
