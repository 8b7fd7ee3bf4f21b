import { groupBy } from "../../core/shared.js";
import type { TableOrigin } from "../config/source.js";
import type { Cell, Database, StatementLimits, TableName } from "../database.js";
import { persist } from "./gate.js";
import { gathered } from "./gather.js";
import type { Located } from "./location.js";

/**
 * A catalog is asked at every check. Marks that come with the rows are needed only to put one off;
 * then all the source's tenants wait for it, so that they still share their scan.
 */
export function needsMark({
  place: { database },
  origin,
  request,
  sender,
}: Located<TableOrigin>): boolean {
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

/** A table's change mark, if it has one. The tables of a database that ask in one tick do so together. */
export const markOf = gathered<Located<TableOrigin>, string | undefined>(
  [({ sender }) => sender, ({ place }) => place.database],
  async (calls) => {
    const { place, sender } = calls[0].item;
    const byTable = groupBy(calls, ({ item }) => JSON.stringify(item.place.name));
    const names = byTable.map(([{ item }]) => item.place.name);
    const marks = await persist(place.database, sender, (limits) =>
      marksOf(place.database, names, limits),
    );
    for (const [at, same] of byTable.entries())
      for (const { resolve } of same) resolve(marks[at] ? String(marks[at]) : undefined);
  },
);
