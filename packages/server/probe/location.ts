import { isDatabase, splitTable, type DatabaseOption } from "../config/source-options.js";
import type { TableOrigin } from "../config/source.js";
import type { Database, TableName } from "../database.js";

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
