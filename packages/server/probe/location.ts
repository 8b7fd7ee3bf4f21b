import { isDatabase, splitTable, type DatabaseOption } from "../config/source-options.js";
import type { LogOrigin, TableOrigin } from "../config/source.js";
import type { Database, TableName } from "../database.js";
import type { CheckRequest } from "./check.js";
import { failed, foundForAll, type Step } from "./findings.js";
import { allowLogin } from "./login.js";
import { createTableMemo, type Memos, type TableMemo } from "./memo.js";

/** A check whose database and table are known. */
export interface Located {
  request: CheckRequest;
  origin: TableOrigin | LogOrigin;
  database: Database;
  name: TableName;
  memo: TableMemo;
}

export async function databaseFor(
  option: DatabaseOption,
  tenant: string | null,
): Promise<Database> {
  if (typeof option !== "function") return option;
  const database: unknown = tenant === null ? undefined : await option({ tenant });
  if (isDatabase(database)) return database;
  throw new Error("database gave no engine for this tenant; return one such as postgres(pool)");
}

/** Throws where the name could be that of another tenant's table. */
export function tableFor(
  option: TableOrigin["table"],
  tenant: string | null,
  database: Database,
): TableName {
  if (typeof option !== "function") return option;
  const given: unknown = tenant === null ? undefined : option({ tenant });
  const table = typeof given === "string" || Array.isArray(given) ? splitTable(given) : [];
  if (
    tenant === null ||
    table.length === 0 ||
    table.some((part) => !part || typeof part !== "string")
  ) {
    throw new Error('table gave no name for this tenant; return one such as ["org_1", "invoices"]');
  }
  if (typeof given === "string" && table.length > 1 && tenant.includes(".")) {
    throw new Error(
      "the dot in this tenant could name another table; have table return a list of parts",
    );
  }
  for (const part of table) {
    const resolved = database.resolveName?.(part) ?? part;
    if (resolved.length < part.length) {
      throw new Error(
        `${database.engine} reads only the start of the name that table gave, which other tenants could share; return a shorter one`,
      );
    }
    if (part.includes(tenant) && !resolved.includes(tenant)) {
      throw new Error(
        `${database.engine} ignores the case of a name; if no two tenants differ only by case, have table use tenant.toLowerCase()`,
      );
    }
  }
  return table;
}

/** Never throws or rejects. Only a `database` function makes it wait. */
export function locate(
  request: CheckRequest,
  origin: Located["origin"],
  memos: Memos,
): Step<Located> | Promise<Step<Located>> {
  const { tenant, memo: own } = request;
  function refuse(error: unknown): Step<Located> {
    return { found: foundForAll([request], failed("query-failed", error)), next: [] };
  }
  function memoOf(database: Database, table: TableName): TableMemo {
    if (origin.kind === "log") return memos.of(database, table);
    if (typeof origin.table !== "function") return memos.of(database, origin);
    const name = JSON.stringify(table);
    if (own.table?.name !== name || own.table.database !== database)
      own.table = { database, name, memo: createTableMemo(database) };
    return own.table.memo;
  }
  function within(database: Database): Step<Located> {
    own.isBilled = database.billed;
    if (request.isMeasured) allowLogin(database);
    try {
      const name = tableFor(origin.table, tenant, database);
      return {
        found: [],
        next: [{ request, origin, database, name, memo: memoOf(database, name) }],
      };
    } catch (error) {
      return refuse(error);
    }
  }
  const option = request.database ?? origin.database;
  return typeof option === "function"
    ? databaseFor(option, tenant).then(within, refuse)
    : within(option);
}
