import { quoteTable, type ColumnInfo } from "../../server/database.js";
import type { TableOrigin } from "../../server/probe/index.js";
import type { Advice } from "./advice.js";
import type { InspectedTable } from "./table.js";

function indexStatement({ database, name: table }: InspectedTable, columns: string[]): string {
  const name = `${[table.at(-1), ...columns].join("_").slice(0, 59)}_idx`;
  const create = `CREATE INDEX${database.engine === "postgres" ? " CONCURRENTLY" : ""}`;
  // SQLite takes the schema on the index, and not on the table.
  const [index, on] =
    database.engine === "sqlite" ? [table.with(-1, name), table.slice(-1)] : [[name], table];
  const list = columns.map((column) => database.quote(column)).join(", ");
  return `${create} ${quoteTable(database, index)} ON ${quoteTable(database, on)} (${list});`;
}

/** Asks for an index on `key` and then `time`, unless there is one or it would not help. */
export async function findNoIndex(
  table: InspectedTable,
  { where, minRows }: TableOrigin,
  key: readonly ColumnInfo[],
  time: ColumnInfo | undefined,
): Promise<Advice[]> {
  if (!time || [...key, time].some(({ indexed }) => indexed === null)) return [];
  const names = [...key, time].map(({ name }) => name);
  if (key.length === 0) {
    // Under a filter, an index that starts with the filtered column may serve.
    const isFilterIndexed = table.columns.some((one) => one.indexed && where?.includes(one.name));
    if (time.indexed || isFilterIndexed) return [];
  } else {
    const indexes = await table.database.catalog?.indexes?.(table.runOnCatalog, table.name);
    if (indexes?.some(({ columns }) => names.every((name, at) => columns[at] === name)) ?? true)
      return [];
  }
  const work = minRows ? "sorts the table's rows" : "may read the whole table";
  const problem = `No index starts with ${names.join(", ")}, so a check ${work}.`;
  return [{ kind: "no-index", problem, fix: indexStatement(table, names) }];
}
