import {
  failureOf,
  queriesOf,
  rankTimeColumns,
  type ColumnInfo,
  type Database,
  type TableInfo,
} from "../../server/shared.js";
import { guessLimit, proposeLimit, type ProposedLimit } from "./limit.js";
import { findPlaceholders } from "./placeholders.js";
import { MAX_ROWS, pastTimes, sampleTimes } from "./sample.js";

export interface ProposedSource extends ProposedLimit {
  column: ColumnInfo;
  /** Other columns that could serve. */
  others: string[];
  where?: string | undefined;
}

/** A source for a table, or why there is none. */
export type Proposal = { table: TableInfo } & ({ source: ProposedSource } | { cause: string });

export const CATALOG_TIMEOUT_MS = 30_000;
const MAX_COLUMNS_TRIED = 3;

/** Takes the best-named column that holds times. */
export async function propose(
  database: Database,
  table: TableInfo,
  nowMs: number,
): Promise<Proposal> {
  const columns = await database.catalog!.columns(
    queriesOf(database, CATALOG_TIMEOUT_MS),
    table.name,
  );
  const ranked = rankTimeColumns(columns);
  for (const column of ranked.slice(0, MAX_COLUMNS_TRIED)) {
    const others = ranked.filter((other) => other !== column).map(({ name }) => name);
    const guess = (cause: string): Proposal => ({
      table,
      source: { column, others, ...guessLimit(cause) },
    });
    const subject = {
      database,
      table: table.name,
      sql: database.quote(column.name),
      column,
      timeZone: "UTC",
    };
    let values;
    try {
      values = await sampleTimes(subject);
    } catch (error) {
      if (failureOf(database, error) === "timeout") {
        return guess("its recent rows took too long to read");
      }
      throw error;
    }
    if (!values)
      return guess(`over ${MAX_ROWS.toLocaleString("en")} rows and no index, so none were read`);
    if (values[0]?.atMs == null || pastTimes(values, Number.MAX_VALUE).length === 0) continue;
    const where = findPlaceholders(subject, values, nowMs)?.where;
    return { table, source: { column, others, where, ...proposeLimit(values, nowMs, "UTC") } };
  }
  const cause = ranked[0]
    ? `${ranked[0].name} holds no readable time`
    : "no column says when its rows were written";
  return { table, cause };
}
