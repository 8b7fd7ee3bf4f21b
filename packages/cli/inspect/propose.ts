import type { ColumnInfo, Database, TableInfo } from "../../server/database.js";
import { rankTimeColumns, runsIn } from "../../server/probe/index.js";
import { findGoodRuns } from "./good-runs.js";
import { guessLimit, proposeLimit, type ProposedLimit } from "./limit.js";
import { findPlaceholders } from "./placeholders.js";
import { pastTimes, sampleTimes, type Sample } from "./sample.js";
import { openTable, policyColumnsOf } from "./table.js";
import { proposeZone, type ProposedZone } from "./zone.js";

export interface ProposedSource extends ProposedLimit {
  column: ColumnInfo;
  /** Other columns that could serve. */
  others: string[];
  where?: string | undefined;
  /** Whether `where` leaves out failed runs, and not only placeholder rows. */
  isOfRuns: boolean;
  zone?: ProposedZone | undefined;
  oldEvents?: Sample["oldEvents"];
}

/** A source for a table, or why there is none. */
export type Proposal = { table: TableInfo } & ({ source: ProposedSource } | { cause: string });

const MAX_COLUMNS_TRIED = 3;

/** Takes the best-named column that holds times. `serverZone` is null for a server in UTC. */
export async function propose(
  database: Database,
  info: TableInfo,
  { serverZone, nowMs }: { serverZone: string | null; nowMs: number },
): Promise<Proposal> {
  const table = await openTable(database, info.name);
  const runs = runsIn(table.columns);
  const where = runs && (await findGoodRuns(table, runs.outcomes));
  if (runs?.outcomes[0] && !where) {
    const advice = `give it column: ${runs.end.name} and a where on ${runs.outcomes[0].name}`;
    return { table: info, cause: `failed runs cannot be told from good ones; ${advice}` };
  }
  const ranked = runs ? [runs.end] : rankTimeColumns(table.columns);
  if (!ranked[0]) return { table: info, cause: "no column says when its rows were written" };
  for (const column of ranked.slice(0, database.billed ? 1 : MAX_COLUMNS_TRIED)) {
    const time = { sql: database.quote(column.name), column, where, timeZone: "UTC" };
    const isIndexed = column.indexed === true;
    const { times, oldEvents, skipped } = await sampleTimes(table, time, { nowMs, isIndexed });
    const holdsTimes = times[0]?.atMs != null && pastTimes(times, Number.MAX_VALUE).length > 0;
    if (!holdsTimes && !skipped) continue;
    const source = {
      column,
      others: ranked.filter((other) => other !== column).map(({ name }) => name),
      zone: proposeZone(serverZone, column, times, nowMs),
      where: findPlaceholders(database, time, times, nowMs)?.where ?? where,
      isOfRuns: where !== undefined,
      oldEvents,
      // The sample was read as UTC, so its weekdays are those of the clock that wrote it.
      ...(skipped ? guessLimit(skipped) : proposeLimit(times, nowMs, "UTC")),
    };
    return { table: info, source };
  }
  const cause = (await policyColumnsOf(table))
    ? "row-level security hides its rows from this role"
    : `${ranked[0].name} holds no readable time`;
  return { table: info, cause };
}
