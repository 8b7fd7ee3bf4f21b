import { hasMethods, wrongClient } from "../client.js";

/** The part of a better-sqlite3 or libsql `Database` that is used. */
interface BetterSqlite {
  readonly open: boolean;
  readonly inTransaction: boolean;
  exec(sql: string): unknown;
  prepare(sql: string): {
    readonly reader: boolean;
    raw(toggle: boolean): unknown;
    safeIntegers(toggle: boolean): unknown;
    all(): unknown[];
  };
}

/** The part of `node:sqlite`'s `DatabaseSync` that is used. */
interface NodeSqlite {
  readonly isOpen: boolean;
  readonly isTransaction: boolean;
  exec(sql: string): unknown;
  prepare(sql: string): {
    columns(): unknown[];
    setReturnArrays(toggle: boolean): void;
    setReadBigInts(toggle: boolean): void;
    all(): unknown[];
  };
}

/** The part of `bun:sqlite`'s `Database` that is used. */
interface BunSqlite {
  readonly inTransaction: boolean;
  run(sql: string): unknown;
  query(sql: string): unknown;
  prepare(sql: string): {
    readonly columnNames: string[];
    values(): unknown[][];
    finalize(): void;
  };
}

/** A database of better-sqlite3, libsql, `node:sqlite` or `bun:sqlite`. */
export type SqliteClient = BetterSqlite | NodeSqlite | BunSqlite;

/** What differs between the drivers. */
export interface Driver {
  isOpen(): boolean;
  isInTransaction(): boolean;
  exec(sql: string): unknown;
  /** Whether a statement gives rows. It is not run. */
  givesRows(sql: string): boolean;
  /** Each row as a list, with integers as `bigint`. */
  rows(sql: string): unknown[][];
}

export function driverFor(db: unknown): Driver {
  if (hasMethods<BunSqlite>(db, "prepare", "query", "run") && "inTransaction" in db) {
    return bunDriver(db);
  }
  if (hasMethods<NodeSqlite>(db, "prepare", "exec") && "isTransaction" in db) return nodeDriver(db);
  if (hasMethods<BetterSqlite>(db, "prepare", "exec") && "inTransaction" in db) {
    return betterDriver(db);
  }
  throw wrongClient(
    "sqlite",
    db,
    'a database of better-sqlite3, libsql, bun:sqlite or node:sqlite (Node 22.16 or later): new Database("app.db")',
  );
}

function betterDriver(db: BetterSqlite): Driver {
  return {
    isOpen: () => db.open,
    isInTransaction: () => db.inTransaction,
    exec: (sql) => db.exec(sql),
    givesRows: (sql) => db.prepare(sql).reader,
    rows(sql) {
      const statement = db.prepare(sql);
      statement.raw(true);
      statement.safeIntegers(true);
      return statement.all() as unknown[][];
    },
  };
}

function nodeDriver(db: NodeSqlite): Driver {
  return {
    isOpen: () => db.isOpen,
    isInTransaction: () => db.isTransaction,
    exec: (sql) => db.exec(sql),
    givesRows: (sql) => db.prepare(sql).columns().length > 0,
    rows(sql) {
      const statement = db.prepare(sql);
      statement.setReturnArrays(true);
      statement.setReadBigInts(true);
      return statement.all() as unknown[][];
    },
  };
}

function bunDriver(db: BunSqlite): Driver {
  type Statement = ReturnType<BunSqlite["prepare"]> & { safeIntegers(toggle: boolean): unknown };

  /** A statement that is left to the garbage collector makes the app's `close(true)` throw. */
  function withStatement<T>(sql: string, work: (statement: Statement) => T): T {
    // Bun's types leave `safeIntegers` out.
    const statement = db.prepare(sql) as Statement;
    try {
      return work(statement);
    } finally {
      statement.finalize();
    }
  }

  return {
    // Bun has no such property, but only a closed database cannot prepare this.
    isOpen() {
      try {
        return withStatement("SELECT 1", () => true);
      } catch {
        return false;
      }
    },
    isInTransaction: () => db.inTransaction,
    exec: (sql) => db.run(sql),
    givesRows: (sql) => withStatement(sql, ({ columnNames }) => columnNames.length > 0),
    rows: (sql) =>
      withStatement(sql, (statement) => {
        statement.safeIntegers(true);
        return statement.values();
      }),
  };
}
