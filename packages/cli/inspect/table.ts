import pMap from "p-map";
import type { ColumnInfo, Database, RunQuery, TableName } from "../../server/database.js";
import { queriesOf, tablesUnder } from "../../server/probe/index.js";

export const CATALOG_TIMEOUT_MS = 30_000;

/** So few that none waits out its time limit in a queue. */
const TABLES_AT_ONCE = 2;

/** A table that `init` or `doctor` takes a closer look at than a check does. */
export interface InspectedTable {
  database: Database;
  name: TableName;
  /** None for a table that is missing, or on an engine with no catalog. */
  columns: readonly ColumnInfo[];
  runOnCatalog: RunQuery;
}

export function inspectEach<T, R>(
  items: readonly T[],
  inspect: (item: T) => Promise<R>,
): Promise<R[]> {
  return pMap(items, inspect, { concurrency: TABLES_AT_ONCE });
}

export async function openTable(database: Database, name: TableName): Promise<InspectedTable> {
  const runOnCatalog = queriesOf(database, CATALOG_TIMEOUT_MS);
  const columns = (await database.catalog?.columns(runOnCatalog, name)) ?? [];
  return { database, name, columns, runOnCatalog };
}

/** Those in the view's own schema are named as it is, with or without that. */
export async function tablesUnderView(view: InspectedTable): Promise<TableName[]> {
  const { database, runOnCatalog, name } = view;
  const tables = new Map<string, TableName>();
  for (const table of await tablesUnder(database, runOnCatalog, [name])) {
    const itself = await database.catalog?.views?.(
      runOnCatalog,
      table.slice(0, -1),
      name.slice(-1),
    );
    const named = itself?.length ? [...name.slice(0, -1), ...table.slice(-1)] : table;
    tables.set(JSON.stringify(named), named);
  }
  return [...tables.values()];
}

/** The columns that its row-level security reads. Null where this role sees every row. */
export async function policyColumnsOf(table: InspectedTable): Promise<string[] | null> {
  return (await table.database.catalog?.policyColumns?.(table.runOnCatalog, table.name)) ?? null;
}
