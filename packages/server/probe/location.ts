import { isDatabase, splitTable, type DatabaseOption } from "../config/source-options.js";
import type { LogOrigin, TableOrigin } from "../config/source.js";
import type { Database, TableName } from "../database.js";
import type { CheckRequest } from "./check.js";
import { Learnt, type Place } from "./memo.js";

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

function placeOf(database: Database, name: TableName, ofDatabase: Learnt): Place {
  const memo = { learnt: new Learnt(database), lastMs: 0 };
  return { database, name, key: JSON.stringify(name), memo, ofDatabase };
}

/** The tables that one instance checks, so that what is learnt of each outlasts a check. */
export class Places {
  readonly #databases = new WeakMap<Database, { learnt: Learnt; places: WeakMap<object, Place> }>();

  /** Throws where a tenant's table cannot be named. */
  of({ tenant, memo }: CheckRequest, origin: TableOrigin | LogOrigin, database: Database): Place {
    let known = this.#databases.get(database);
    if (!known) {
      known = { learnt: new Learnt(database), places: new WeakMap() };
      this.#databases.set(database, known);
    }
    const name = tableFor(origin.table, tenant, database);
    if (typeof origin.table === "function") {
      // A tenant's own table is kept with its entry, and goes when that does.
      const isSame = memo.place?.database === database && memo.place.key === JSON.stringify(name);
      return (memo.place = (isSame && memo.place) || placeOf(database, name, known.learnt));
    }
    // All the sources of a log are read together.
    const subject = origin.kind === "log" ? name : origin;
    let place = known.places.get(subject);
    if (!place) known.places.set(subject, (place = placeOf(database, name, known.learnt)));
    return place;
  }
}
