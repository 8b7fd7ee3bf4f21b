import { chunk } from "../../core/shared.js";
import type { Database, RunQuery, TableName } from "../database.js";
import { isWrongSql } from "./failure.js";
import { gathered } from "./gather.js";

/** What some SQL reads, followed down through views. */
export interface Underlay {
  /** The definition of each view on the way. Empty for one that the role may not read. */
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

/** The SQL without its WHERE and HAVING clauses. */
export function withoutFilters(sql: string): string {
  let depth = 0;
  let filterDepth: number | undefined;
  return withoutComments(sql).replace(new RegExp(`'[^']*'|${PART}|[^]`, "gu"), (token) => {
    if (depth === filterDepth && /^(select|;|\))$/i.test(token)) filterDepth = undefined;
    if (/^(where|prewhere|having)$/i.test(token)) filterDepth ??= depth;
    if (token === "(") depth++;
    if (token === ")") depth--;
    return filterDepth === undefined ? token : "";
  });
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

/** Undefined for a name that is no view. Those that one asker wants in one tick share a statement. */
const viewSqlOf = gathered<
  { database: Database; run: RunQuery; name: TableName; asker: object },
  string | undefined
>(
  [
    ({ asker }) => asker,
    ({ database }) => database,
    ({ name }) => JSON.stringify(name.slice(0, -1)),
  ],
  async (calls) => {
    const { database, run, name } = calls[0].item;
    const schema = name.slice(0, -1);
    for (const part of chunk(calls, MAX_NAMES)) {
      const asked = new Set(part.flatMap(({ item }) => item.name.slice(-1)));
      const views = await orNothing(database, database.catalog?.views?.(run, schema, [...asked]));
      const found = new Map(
        views?.map(([view, sql]) => [keyOfName([...schema, String(view)]), String(sql ?? "")]),
      );
      for (const { item, resolve } of part) resolve(found.get(keyOfName(item.name)));
    }
  },
);

export async function underlayOf(
  database: Database,
  run: RunQuery,
  names: readonly TableName[],
  asker: object = run,
): Promise<Underlay> {
  const underlay: Underlay = { definitions: [], others: [] };
  const seen = new Set<string>();
  const isNew = (name: TableName): boolean =>
    seen.size < MAX_NAMES && !seen.has(keyOfName(name)) && Boolean(seen.add(keyOfName(name)));

  for (let open = names.filter(isNew); open.length > 0;) {
    const found = await Promise.all(open.map((name) => viewSqlOf({ database, run, name, asker })));
    const below: TableName[] = [];
    for (const [at, outer] of open.entries()) {
      const sql = found[at];
      if (sql === undefined) underlay.others.push(outer);
      else underlay.definitions.push(sql);
      // Engines differ in whether a bare name is beside the view or in the default schema.
      for (const name of namesIn(sql ?? "", database))
        below.push(name, ...(name.length === 1 ? [[...outer.slice(0, -1), ...name]] : []));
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
