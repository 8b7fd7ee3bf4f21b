import { queriesWithin } from "./gate.js";
import type { TableShape } from "./memo.js";
import type { Table } from "./table.js";

/** A table's columns and indexes. Without a catalog it has none that are known. */
export async function describe({ database, sender, name }: Table): Promise<TableShape> {
  const run = queriesWithin(database, sender.budget);
  const [columns = [], indexes = []] = await Promise.all([
    database.catalog?.columns(run, name),
    database.catalog?.indexes?.(run, name),
  ]);
  return { columns, indexes };
}
