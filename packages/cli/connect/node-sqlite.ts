import type { SqliteClient } from "../../databases/sqlite/index.js";

export type OpenSqlite = (
  path: string,
) => SqliteClient & { exec(sql: string): unknown; close(): unknown };

interface NodeSqlite {
  StatementSync: { prototype: object };
  DatabaseSync: new (path: string) => ReturnType<OpenSqlite>;
}

/**
 * Node 22 warns that the module is experimental, which a user can do nothing about. Only a flag
 * at start-up turns one warning off, so `emitWarning` is replaced for this one call.
 */
function loadWithoutWarning(): NodeSqlite | undefined {
  // oxlint-disable-next-line typescript/unbound-method -- it is put back as it was
  const { emitWarning } = process;
  process.emitWarning = (...given: unknown[]) => {
    if (given[1] !== "ExperimentalWarning") Reflect.apply(emitWarning, process, given);
  };
  try {
    return process.getBuiltinModule("node:sqlite") as NodeSqlite | undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** Node's own SQLite, which has all that is needed from Node 22.16. */
export function findNodeSqlite(): OpenSqlite | undefined {
  const sqlite = loadWithoutWarning();
  if (!sqlite || !("setReturnArrays" in sqlite.StatementSync.prototype)) return undefined;
  return (path) => new sqlite.DatabaseSync(path);
}
