import { groupBy } from "../../core/shared.js";
import type { Database, RunQuery, TableName } from "../database.js";
import { isWrongSql } from "./failure.js";

/** What some SQL reads, followed down through views. */
export interface Underlay {
  /** The definition of each view on the way. */
  definitions: string[];
  /** The names that are no view. Some may be no table either, such as a CTE's. */
  others: TableName[];
}

/** Far more than a real view reads. It bounds the statements that one can cost. */
const MAX_NAMES = 500;

const PART = String.raw`"(?:[^"]|"")+"|\x60[^\x60]+\x60|\[[^\]]+\]|[\p{L}_][\p{L}\d_$]*`;
const PARTS = new RegExp(PART, "gu");
const TOKENS = new RegExp(String.raw`'[^']*'|,|(?:${PART})(?:\.(?:${PART}))*`, "gu");

export function withoutComments(sql: string): string {
  return sql.replace(/('[^']*')|--.*|\/\*[^]*?\*\//g, "$1 ");
}

function partsOf(name: string, { engine }: Database): TableName {
  const parts = Array.from(name.matchAll(PARTS), ([part]) =>
    /^["`[]/.test(part) ? part.slice(1, -1).replaceAll('""', '"') : part,
  );
  // BigQuery quotes a whole path at once.
  return engine === "bigquery" ? parts.flatMap((part) => part.split(".")) : parts;
}

/** Every name that stands where a table could. The catalog then says which of them are one. */
export function namesIn(sql: string, database: Database): TableName[] {
  const names: TableName[] = [];
  let isInFrom = false;
  let last = "";
  for (const [token] of withoutComments(sql).matchAll(TOKENS)) {
    if (/^(select|by|from|join)$/i.test(token)) isInFrom = /^(from|join)$/i.test(token);
    else if (isInFrom && /^(from|join|,)$/i.test(last)) names.push(partsOf(token, database));
    last = token;
  }
  return names.filter((name) => name.length > 0);
}

/** What a role may not see, or a name that is no schema, shows nothing. An outage is still one. */
export function orNothing<T>(
  database: Database,
  work: Promise<T> | undefined,
): Promise<T | undefined> {
  return Promise.resolve(work).catch((error: unknown) => {
    if (!isWrongSql(database, error)) throw error;
    return undefined;
  });
}

/** Equal for names that differ only by case. */
export const keyOfName = (name: TableName): string => JSON.stringify(name).toLowerCase();

export async function underlayOf(
  database: Database,
  run: RunQuery,
  names: readonly TableName[],
): Promise<Underlay> {
  const underlay: Underlay = { definitions: [], others: [] };
  const seen = new Set<string>();
  const isNew = (name: TableName): boolean =>
    seen.size < MAX_NAMES && !seen.has(keyOfName(name)) && Boolean(seen.add(keyOfName(name)));

  for (let open = names.filter(isNew); open.length > 0;) {
    const below: TableName[] = [];
    for (const inSchema of groupBy(open, (name) => keyOfName(name.slice(0, -1)))) {
      const schema = inSchema[0].slice(0, -1);
      const asked = inSchema.flatMap((name) => name.slice(-1));
      const views =
        (await orNothing(database, database.catalog?.views?.(run, schema, asked))) ?? [];
      const found = new Map(
        views.map(([name, sql]) => [keyOfName([...schema, String(name)]), sql]),
      );
      underlay.others.push(...inSchema.filter((name) => !found.has(keyOfName(name))));
      for (const sql of found.values()) {
        underlay.definitions.push(String(sql ?? ""));
        // Engines differ in whether a bare name is beside the view or in the default schema.
        for (const name of namesIn(String(sql ?? ""), database)) {
          below.push(name, ...(name.length === 1 ? [[...schema, ...name]] : []));
        }
      }
    }
    open = below.filter(isNew);
  }
  return underlay;
}

/** The tables that hold the rows of some views or tables. */
export async function tablesUnder(
  database: Database,
  run: RunQuery,
  names: readonly TableName[],
): Promise<TableName[]> {
  const tables: TableName[] = [];
  for (const name of (await underlayOf(database, run, names)).others) {
    const columns = await orNothing(database, database.catalog?.columns(run, name));
    if (columns?.length) tables.push(name);
  }
  return tables;
}
