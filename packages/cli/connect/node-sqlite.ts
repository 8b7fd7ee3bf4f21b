import type { SqliteClient } from "../../databases/sqlite/index.js";

interface Statement {
  columns(): unknown[];
  setReturnArrays(toggle: boolean): void;
  setReadBigInts(toggle: boolean): void;
  all(): unknown[];
  run(): unknown;
}

interface NodeSqlite {
  StatementSync: { prototype: object };
  DatabaseSync: new (path: string) => {
    isOpen: boolean;
    isTransaction: boolean;
    prepare(sql: string): Statement;
    exec(sql: string): void;
    close(): void;
  };
}

export type OpenSqlite = (path: string) => SqliteClient & { close(): unknown };

const CODES: Record<number, string> = {
  5: "SQLITE_BUSY",
  6: "SQLITE_LOCKED",
  10: "SQLITE_IOERR",
  11: "SQLITE_CORRUPT",
  14: "SQLITE_CANTOPEN",
  26: "SQLITE_NOTADB",
};

/** Node gives every error one code, and SQLite's own as a number. */
function withCodes<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    const code = CODES[(error as { errcode: number }).errcode & 0xff];
    throw code ? Object.assign(error as Error, { code }) : error;
  }
}

/** Node 22 warns that the module is experimental, which a user can do nothing about. */
function loadQuietly(): NodeSqlite | undefined {
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => {};
  try {
    return process.getBuiltinModule("node:sqlite") as NodeSqlite | undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** Node's own SQLite in better-sqlite3's shape. It has all that is needed from Node 22.16. */
export function findNodeSqlite(): OpenSqlite | undefined {
  const sqlite = loadQuietly();
  if (!sqlite || !("setReturnArrays" in sqlite.StatementSync.prototype)) return undefined;
  return (path) => {
    const db = withCodes(() => new sqlite.DatabaseSync(path));
    return {
      get open() {
        return db.isOpen;
      },
      get inTransaction() {
        return db.isTransaction;
      },
      exec: (sql) => withCodes(() => db.exec(sql)),
      close: () => db.close(),
      prepare(sql) {
        const statement = withCodes(() => db.prepare(sql));
        return {
          reader: statement.columns().length > 0,
          raw: (toggle) => statement.setReturnArrays(toggle),
          safeIntegers: (toggle) => statement.setReadBigInts(toggle),
          all: () => withCodes(() => statement.all()),
          run: () => withCodes(() => statement.run()),
        };
      },
    };
  };
}
