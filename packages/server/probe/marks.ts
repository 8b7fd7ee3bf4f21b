import type { Cell, Database, StatementLimits, TableName } from "../database.js";
import { persist } from "./gate.js";
import { gathered } from "./gather.js";
import type { TableCheck } from "./plan.js";

/**
 * A catalog is asked at every check. Marks that come with the rows are needed only to put one off;
 * then all the source's tenants wait for it, so that they still share their scan.
 */
export function needsMark({ table: { origin, database }, request, sender }: TableCheck): boolean {
  // A query can read any table.
  if (origin.kind === "query") return false;
  if (database.changeMarks) return true;
  return database.writeMarks !== undefined && sender.marked.has(request.source);
}

async function marksOf(
  database: Database,
  tables: TableName[],
  limits: StatementLimits,
): Promise<readonly (Cell | undefined)[]> {
  if (database.changeMarks) return database.changeMarks(tables, limits);
  const rows = await database.query(
    `SELECT place, mark FROM (${database.writeMarks?.(tables)}) AS marks`,
    limits,
  );
  const byPlace = new Map(rows.map(([place, mark]) => [Number(place), mark]));
  return tables.map((_, at) => byPlace.get(at + 1));
}

/** A table's change mark, if it has one. The tables of a database that ask in one tick share a look. */
export const markOf = gathered<TableCheck, string | undefined>(
  [({ sender }) => sender, ({ table }) => table.database],
  async (calls) => {
    const { table, sender } = calls[0].item;
    const names = new Map(calls.map(({ item }) => [item.table.key, item.table.name]));
    const marks = await persist(table.database, sender, (limits) =>
      marksOf(table.database, [...names.values()], limits),
    );
    const byKey = new Map([...names.keys()].map((key, at) => [key, marks[at]]));
    for (const call of calls)
      call.resolve(String(byKey.get(call.item.table.key) ?? "") || undefined);
  },
);
