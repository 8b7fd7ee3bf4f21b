import { kept } from "../../core/shared.js";
import { isDatabase, splitTable, type DatabaseOption } from "../config/source-options.js";
import type { LogOrigin, TableOrigin } from "../config/source.js";
import type { Database, TableName } from "../database.js";
import type { CheckRequest } from "./check.js";
import { Learnt, type Place } from "./memo.js";
import type { Sender } from "./send.js";

/** A check whose database and table are known. */
export interface Located<Origin> {
  place: Place;
  origin: Origin;
  request: CheckRequest;
  sender: Sender;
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

interface Known {
  learnt: Learnt;
  tables: WeakMap<TableOrigin, Place>;
  logs: Map<string, Place>;
  /** Tenants' tables, for as long as checks that began together last. */
  ofTenants: WeakMap<Sender, Map<string, Place>>;
}

/** The tables that one instance checks, so that what is learnt of each outlasts a check. */
export class Places {
  readonly #known = new WeakMap<Database, Known>();

  /** Checks that can be read together get the same place. Throws where a tenant's table has no name. */
  of(
    request: CheckRequest,
    origin: TableOrigin | LogOrigin,
    database: Database,
    sender: Sender,
  ): Place {
    const { source, tenant, memo } = request;
    const { learnt, tables, logs, ofTenants } = kept(this.#known, database, (): Known => ({
      learnt: new Learnt(database),
      tables: new WeakMap(),
      logs: new Map(),
      ofTenants: new WeakMap(),
    }));
    const name = tableFor(origin.table, tenant, database);
    const create = (): Place => ({
      database,
      name,
      memo: { learnt: new Learnt(database), ofSql: new Learnt(database), lastMs: 0 },
      ofDatabase: learnt,
    });
    if (origin.kind === "log")
      return kept(logs, JSON.stringify([origin.hasTenantRows, name]), create);
    if (typeof origin.table !== "function") return kept(tables, origin, create);

    // A tenant's table is kept with its entry, and goes when that does.
    const key = JSON.stringify([source.id, name]);
    const own =
      memo.table?.key === key && memo.table.place.database === database ? memo.table : null;
    const shared = kept(ofTenants, sender, () => new Map<string, Place>());
    memo.table = { key, place: kept(shared, key, () => own?.place ?? create()) };
    return memo.table.place;
  }
}
