import type { ColumnInfo, Database, TableInfo } from "../../server/database.js";
import { InspectedTable } from "./table.js";
import { guessLimit, proposeLimit, type ProposedLimit } from "./limit.js";
import { findOldEvents } from "./old-events.js";
import { pastTimes } from "./times.js";
import { proposeZone, type ProposedZone } from "./zone.js";

export interface ProposedSource extends ProposedLimit {
  column: ColumnInfo;
  /** Other columns that could serve. */
  others: string[];
  where?: string | undefined;
  zone?: ProposedZone | undefined;
  /** Set where the column is a load time, and the data that was loaded is days older. */
  oldEvents?: { column: string; text: string } | undefined;
}

/** A source for a table, or why there is none. */
export type Proposal = { table: TableInfo } & ({ source: ProposedSource } | { cause: string });

/** What the times of every table are read against. */
export interface Server {
  /** Null for a server in UTC. */
  serverZone: string | null;
  nowMs: number;
}

const MAX_COLUMNS_TRIED = 3;

/** Undefined for a column that holds no time. */
async function proposeFrom(
  table: InspectedTable,
  column: ColumnInfo,
  { serverZone, nowMs }: Server,
): Promise<ProposedSource | undefined> {
  const others = table.timeColumns.filter((other) => other !== column).map(({ name }) => name);
  const time = table.timeIn(column, "UTC");
  const sample = await table.sample(time);
  const sampled = sample.kind === "read" ? sample.times : [];
  const zone = proposeZone(serverZone, column, sampled, nowMs);
  if (sample.kind === "skipped") return { column, others, zone, ...guessLimit(sample.cause) };
  if (sampled[0]?.atMs == null || pastTimes(sampled, Number.MAX_VALUE).length === 0)
    return undefined;
  return {
    column,
    others,
    zone,
    where: table.placeholdersIn(time, sampled, nowMs)?.where,
    oldEvents: findOldEvents(sample, nowMs),
    // The sample was read as UTC, so its weekdays are those of the clock that wrote it.
    ...proposeLimit(sampled, nowMs, "UTC"),
  };
}

/** Takes the best-named column that holds times. */
export async function propose(
  database: Database,
  info: TableInfo,
  server: Server,
): Promise<Proposal> {
  const table = await InspectedTable.open(database, info.name);
  const tried = table.timeColumns.slice(0, table.isBilled ? 1 : MAX_COLUMNS_TRIED);
  if (!tried[0]) return { table: info, cause: "no column says when its rows were written" };
  for (const column of tried) {
    const source = await proposeFrom(table, column, server);
    if (source) return { table: info, source };
  }
  const cause = (await table.policyColumns())
    ? "row-level security hides its rows from this role"
    : `${tried[0].name} holds no readable time`;
  return { table: info, cause };
}
