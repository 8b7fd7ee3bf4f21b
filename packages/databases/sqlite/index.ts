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
  run(): unknown;
}

/** The part of a better-sqlite3 or libsql `Database` that is used. */
export interface SqliteClient {
  readonly open: boolean;
  readonly inTransaction: boolean;
  prepare(sql: string): SqliteStatement;
  exec(sql: string): unknown;
}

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
    query: (sql, limits) => whenFree(() => select(db, sql), limits),
    classify,
    probing: "single",
    concurrency: 1,
    catalog,
    log,
    transact: (statements, limits) => whenFree(() => transact(db, statements), limits),
  }));
}

/** The driver's own wait for a lock would stop the whole process, so it is off while `work` runs. */
function withoutBlocking<T>(db: SqliteClient, work: () => T): T {
  if (!db.open) throw new EngineError("unreachable", "the SQLite database is closed");
  if (db.inTransaction) throw inAppTransaction();
  const busyTimeoutMs = Number(select(db, "PRAGMA busy_timeout")[0]?.[0]);
  if (!busyTimeoutMs) return work();
  db.exec("PRAGMA busy_timeout = 0");
  try {
    return work();
  } finally {
    db.exec(`PRAGMA busy_timeout = ${busyTimeoutMs}`);
  }
}

function select(db: SqliteClient, sql: string): Row[] {
  const statement = db.prepare(sql);
  if (!statement.reader) {
    statement.run();
    return [];
  }
  statement.raw(true);
  statement.safeIntegers(true);
  return (statement.all() as unknown[][]).map((row) => row.map(toCell));
}

function toCell(value: unknown): Cell {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (value === null || typeof value !== "object") return value as Cell;
  return new TextDecoder().decode(value as Uint8Array);
}

function transact(db: SqliteClient, statements: readonly string[]): void {
  db.exec("BEGIN IMMEDIATE");
  try {
    for (const sql of statements) db.exec(sql);
    db.exec("COMMIT");
  } finally {
    if (db.inTransaction) db.exec("ROLLBACK");
  }
}
