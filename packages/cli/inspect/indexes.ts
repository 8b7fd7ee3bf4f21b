import { quoteTable, type Database, type TableName } from "../../server/database.js";

export function indexStatement(
  database: Database,
  table: TableName,
  columns: readonly string[],
): string {
  const name = `${[table.at(-1), ...columns].join("_").slice(0, 59)}_idx`;
  const create = `CREATE INDEX${database.engine === "postgres" ? " CONCURRENTLY" : ""}`;
  // SQLite takes the schema on the index, and not on the table.
  const [index, on] =
    database.engine === "sqlite" ? [table.with(-1, name), table.slice(-1)] : [[name], table];
  const list = columns.map((column) => database.quote(column)).join(", ");
  return `${create} ${quoteTable(database, index)} ON ${quoteTable(database, on)} (${list});`;
}
