import {
  castToText,
  quoteTable,
  type Cell,
  type ColumnInfo,
  type Database,
  type RunQuery,
  type TableName,
} from "../../server/database.js";
import { asText, enclose } from "../../server/probe/index.js";
import { parseTimestamp } from "../../server/values.js";

/** The most rows that a sample reads through an index, or sorts without one. */
const MAX_ROWS = 200_000;
/** Ten days of a table that is written every minute. */
const MAX_MINUTES = 15_000;

/** The times of a table's rows. */
export interface TimeColumn {
  /** The time, as SQL. */
  sql: string;
  /** Unset where the time is an expression. */
  column?: ColumnInfo | undefined;
  where?: string | undefined;
  timeZone: string;
}

export interface SampledTime {
  text: string;
  /** Infinity past the year 9999; null for what is no time. */
  atMs: number | null;
  isDay: boolean;
  /** A time of day with no zone. */
  isWallTime: boolean;
}

export type Sample =
  | {
      kind: "read";
      /** The first and last time of each recent minute that has rows, greatest first in the database's order. */
      times: SampledTime[];
      /** Among the same rows, the latest time in any of the event columns that were asked for. */
      newestEvent: { column: string; atMs: number } | undefined;
    }
  | { kind: "skipped"; cause: string };

export interface SampleRequest {
  database: Database;
  table: TableName;
  time: TimeColumn;
  events: readonly ColumnInfo[];
  /** Whether an index gives the newest rows. */
  isIndexed: boolean;
}

function toSampledTime(cell: Cell | undefined, timeZone: string): SampledTime {
  const text = String(cell);
  const read = parseTimestamp(cell ?? null, timeZone);
  if ("reason" in read) {
    const atMs = read.reason === "future-timestamp" ? Infinity : null;
    return { text, atMs, isDay: false, isWallTime: false };
  }
  return {
    text,
    atMs: read.asOfMs,
    isDay: read.asOfDay !== null,
    isWallTime: read.isWallTime === true,
  };
}

/** The leading characters that name a minute, or 100 seconds of an epoch number in any unit. */
function minuteOf(text: string): string {
  const first = (length: number): string => `substring(${text}, 1, ${length})`;
  return `CASE WHEN substring(${text}, 5, 1) IN ('-', '/', '.') THEN ${first(16)}
    WHEN ${first(1)} = '1' THEN ${first(8)} WHEN ${first(1)} = '2' THEN ${first(12)}
    ELSE ${first(16)} END`;
}

/** Counts no further than the limit. */
async function isLarge(run: RunQuery, table: string): Promise<boolean> {
  const [size] = await run(
    `SELECT count(*) FROM (SELECT 1 AS one FROM ${table} LIMIT ${MAX_ROWS + 1}) AS head`,
  );
  return Number(size?.[0]) > MAX_ROWS;
}

/** Reads the rows with one statement, since an engine may bill for each. */
export async function sampleTimes(run: RunQuery, request: SampleRequest): Promise<Sample> {
  const { database, time, events, isIndexed } = request;
  const table = quoteTable(database, request.table);
  // Column stores need no index, and have the time limit to stop them.
  const needsNoIndex = database.columnar || database.billed === true;
  if (!isIndexed && !needsNoIndex && (await isLarge(run, table))) {
    const cause = `over ${MAX_ROWS.toLocaleString("en")} rows and no index, so none were read`;
    return { kind: "skipped", cause };
  }

  // Named so that no alias hides a column of the table.
  const each = (sql: (at: number, event: ColumnInfo) => string): string =>
    events.map((event, at) => `, ${sql(at, event)}`).join("");
  const recent = `SELECT ${time.sql} AS sampled_at${each((at, { name }) => `${database.quote(name)} AS sampled_${at}`)}
    FROM ${table} WHERE ${time.sql} IS NOT NULL${time.where ? ` AND ${enclose(time.where)}` : ""}
    ORDER BY sampled_at DESC LIMIT ${MAX_ROWS}`;
  const minutes = `SELECT max(sampled_at) AS high, min(sampled_at) AS low${each((at) => `max(sampled_${at}) AS high_${at}`)}
    FROM (${recent}) AS recent GROUP BY ${minuteOf(castToText(database, "sampled_at"))}`;
  const rows = await run(
    `SELECT ${asText(database, "high")} AS last_time, ${asText(database, "low")} AS first_time${each((at) => `${asText(database, `high_${at}`)} AS event_${at}`)}
     FROM (${minutes}) AS minutes ORDER BY high DESC LIMIT ${MAX_MINUTES}`,
  );

  let newestEvent: { column: string; atMs: number } | undefined;
  for (const row of rows) {
    for (const [at, { name }] of events.entries()) {
      // A day's events may be from its last moment, but a day more or less changes no advice.
      const { atMs } = toSampledTime(row[2 + at], "UTC");
      if (atMs !== null && atMs > (newestEvent?.atMs ?? -Infinity))
        newestEvent = { column: name, atMs };
    }
  }
  const cells = rows.flatMap(([high, low]) => (high === low ? [high] : [high, low]));
  return {
    kind: "read",
    times: cells.map((cell) => toSampledTime(cell, time.timeZone)),
    newestEvent,
  };
}
