import type { Database, StatementLimits, TableName } from "../database.js";
import { persist } from "./gate.js";
import type { CheckRequest } from "./check.js";
import type { Located } from "./location.js";
import type { Sender } from "./send.js";

/** Each check's change mark from before its table is read. One that has none is left out. */
export type Marks = ReadonlyMap<CheckRequest, string>;

/** A catalog is asked at every check. Marks that come with the rows are needed only to put one off. */
export function needsMark(database: Database, { source, unlessMark }: CheckRequest): boolean {
  // A query can read any table.
  const hasTable = source.origin.kind === "column" || source.origin.kind === "expression";
  return (
    hasTable &&
    (database.changeMarks !== undefined ||
      (unlessMark !== undefined && database.writeMarks !== undefined))
  );
}

async function marksOf(
  database: Database,
  tables: TableName[],
  limits: StatementLimits,
): Promise<readonly unknown[]> {
  if (database.changeMarks) return database.changeMarks(tables, limits);
  const rows = await database.query(
    `SELECT place, mark FROM (${database.writeMarks?.(tables)}) AS marks`,
    limits,
  );
  const byPlace = new Map(rows.map(([place, mark]) => [Number(place), mark]));
  return tables.map((_, at) => byPlace.get(at + 1));
}

/** One look for all the checks of a database that need it. Null where that failed. */
export async function readMarks(
  database: Database,
  located: readonly Located[],
  sender: Sender,
): Promise<Marks | null> {
  const asked = located.filter(({ request }) => needsMark(database, request));
  const tables = new Map(asked.map(({ name }) => [JSON.stringify(name), name]));
  if (tables.size === 0) return new Map();
  try {
    const marks = await persist(database, sender, (limits) =>
      marksOf(database, [...tables.values()], limits),
    );
    const byName = new Map([...tables.keys()].map((name, at) => [name, marks[at]]));
    return new Map(
      asked.flatMap(({ request, name }) => {
        const mark = byName.get(JSON.stringify(name));
        return typeof mark === "string" ? [[request, mark]] : [];
      }),
    );
  } catch {
    return null;
  }
}
