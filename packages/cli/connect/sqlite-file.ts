import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { sqlite } from "../../databases/sqlite/index.js";
import type { Connection } from "../../databases/shared.js";
import type { Database } from "../../server/database.js";
import { findDriver, MissingDriver } from "./driver.js";
import { statDatabaseFile } from "./files.js";
import { findNodeSqlite, type OpenSqlite } from "./node-sqlite.js";

type Client = ReturnType<OpenSqlite>;

export function findSqlite(folder: string): OpenSqlite | undefined {
  const builtIn = findNodeSqlite();
  if (builtIn) return builtIn;
  type Driver = new (path: string) => Client;
  const Sqlite =
    findDriver<Driver>("better-sqlite3", folder) ?? findDriver<Driver>("libsql", folder);
  return Sqlite && ((path) => new Sqlite(path));
}

function requireSqlite(folder: string): OpenSqlite {
  const open = findSqlite(folder);
  if (!open) throw new MissingDriver("libsql");
  return open;
}

/** Only the store's file is ever created. */
export function connectSqlite(path: string, folder: string, isStore: boolean): Connection {
  const open = requireSqlite(folder);
  let current: { client: Client; inode: number } | undefined;

  function close(): void {
    current?.client.close();
    current = undefined;
  }

  /** A pipeline may build a new file and move it into place, so the name is followed. */
  function client(): Client {
    if (isStore && !existsSync(path)) {
      close();
      mkdirSync(dirname(path), { recursive: true });
      const created = open(path);
      // So that `report` and `record` can use the file while `serve` writes to it.
      created.exec("PRAGMA journal_mode = WAL");
      current = { client: created, inode: statDatabaseFile(path).ino };
    }
    const { ino: inode } = statDatabaseFile(path);
    if (current?.inode !== inode) close();
    return (current ??= { client: open(path), inode }).client;
  }

  const blank = open(":memory:");
  const engine = sqlite(blank);
  blank.close();
  const database: Database = {
    ...engine,
    query: async (sql, limits) => sqlite(client()).query(sql, limits),
    transact: async (statements, limits) => sqlite(client()).transact?.(statements, limits),
  };
  return { database, close };
}
