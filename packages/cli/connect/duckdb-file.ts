import { constants, existsSync, mkdtempSync, rmSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { DuckDBInstance } from "@duckdb/node-api";
import { duckdb } from "../../databases/duckdb/index.js";
import {
  EngineError,
  identifyFile,
  isFileLocked,
  type Connection,
} from "../../databases/shared.js";
import { describeError } from "../../server/errors.js";
import { requireDriver } from "./driver.js";
import { statDatabaseFile, versionOfFile } from "./files.js";

// While any process has a DuckDB file open, even to read, no other can open it to write. So checks
// read a private copy, which is made again when the file changes. A file that is too large to copy
// is opened for as long as statements are running, as is any file for `record`.
const MAX_COPY_BYTES = 1024 ** 3;

interface Opened {
  instance: DuckDBInstance;
  /** The state of the file that a copy was made from. */
  version?: string;
  close(): void;
}

export async function connectDuckdb(path: string | null, folder: string): Promise<Connection> {
  const driver = requireDriver<typeof import("@duckdb/node-api")>("@duckdb/node-api", folder);

  async function open(file: string, mode: "READ_ONLY" | "READ_WRITE"): Promise<Opened> {
    try {
      const instance = await driver.DuckDBInstance.create(file, { access_mode: mode });
      const close = (): void => instance.closeSync();
      // Views over Parquet files name them by relative paths too.
      const connection = await instance.connect();
      await connection.run(`SET GLOBAL file_search_path = ${duckdb(instance).literal(folder)}`);
      connection.closeSync();
      return { instance, close };
    } catch (error) {
      throw new EngineError(isFileLocked(error) ? "locked" : "unreachable", describeError(error));
    }
  }

  const memory = await open(":memory:", "READ_WRITE");
  if (path === null) return { database: duckdb(memory.instance), close: () => memory.close() };

  const versionNow = (): string => `${versionOfFile(path)}, ${versionOfFile(`${path}.wal`)}`;

  const openCopy = async (): Promise<Opened> => {
    const version = versionNow();
    // The write-ahead log only grows until the file itself changes, and any start of it is valid.
    const fileVersion = versionOfFile(path);
    const scratch = mkdtempSync(join(tmpdir(), "freshness-kit-"));
    const remove = (): void => rmSync(scratch, { recursive: true, force: true });
    // The same name, since that is the name of the catalog.
    const copy = join(scratch, basename(path));
    try {
      try {
        for (const suffix of existsSync(`${path}.wal`) ? ["", ".wal"] : [""]) {
          await copyFile(path + suffix, copy + suffix, constants.COPYFILE_FICLONE);
        }
      } catch (error) {
        const isChanging = version !== versionNow();
        throw new EngineError(isChanging ? "locked" : "unreachable", describeError(error));
      }
      if (fileVersion !== versionOfFile(path))
        throw new EngineError("locked", `${path} is being written`);
      const opened = await open(copy, "READ_ONLY");
      // Where an open file can be deleted, not even a crash leaves the copy behind.
      if (process.platform !== "win32") remove();
      return {
        ...opened,
        version,
        close() {
          opened.close();
          remove();
        },
      };
    } catch (error) {
      remove();
      throw error;
    }
  };

  let copy: Opened | undefined;
  const openFor = async (sql: string): Promise<Opened> => {
    const { size } = statDatabaseFile(path);
    if (/^\s*(CREATE|INSERT)\b/i.test(sql)) return open(path, "READ_WRITE");
    if (copy?.version === versionNow()) return copy;
    copy?.close();
    copy = undefined;
    return size > MAX_COPY_BYTES ? open(path, "READ_ONLY") : (copy = await openCopy());
  };

  const dialect = duckdb(memory.instance);
  memory.close();
  return {
    close: () => copy?.close(),
    database: {
      ...dialect,
      // One at a time, so that no statement is using a copy when it is replaced.
      concurrency: 1,
      // The rows are the file's, though statements see a copy that no other process has.
      async identify() {
        statDatabaseFile(path);
        return JSON.stringify(["duckdb", identifyFile(path), folder]);
      },
      async query(sql, limits) {
        const opened = await openFor(sql);
        try {
          return await duckdb(opened.instance).query(sql, limits);
        } finally {
          if (opened !== copy) opened.close();
        }
      },
    },
  };
}
