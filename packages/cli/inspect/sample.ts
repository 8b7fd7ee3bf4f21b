import { DAY_MS, HOUR_MS, lengthText } from "../../core/shared.js";
import {
  castToText,
  quoteTable,
  type Cell,
  type ColumnInfo,
  type Row,
} from "../../server/database.js";
import {
  asText,
  enclose,
  failureOf,
  isLoadTime,
  mayHoldPastTimes,
  queriesOf,
  rankTimeColumns,
} from "../../server/probe/index.js";
import { parseTimestamp } from "../../server/values.js";
import { CATALOG_TIMEOUT_MS, type InspectedTable } from "./table.js";

/** The most rows that a sample reads through an index, or sorts without one. */
const MAX_ROWS = 200_000;
/** Ten days of a table that is written every minute. */
const MAX_MINUTES = 15_000;
/** Each is one more column to read, and perhaps to pay for. */
const MAX_EVENT_COLUMNS = 3;
const TIMEOUT_MS = 10_000;
/** Longer ago, a table may have had another rhythm, such as a backfill's. */
const RECENT_MS = 90 * DAY_MS;
/** A date column is a day behind a daily load, and a day more is left for zones and late runs. */
const USUAL_LAG_MS = 3 * DAY_MS;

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

export interface Sample {
  /** The first and last time of each recent minute that has rows, greatest first in the database's order. */
  times: SampledTime[];
  /** Set where loads go on while the data in them has stopped, as when a loader copies a dead feed. */
  oldEvents?: { column: string; text: string } | undefined;
  /** Why no row was read. */
  skipped?: string;
}

interface SampleOptions {
  nowMs: number;
  /** Whether an index gives the newest rows. */
  isIndexed: boolean;
  /** For row-level security. */
  setting?: [name: string, tenant: string] | undefined;
}

/** Beside a load time, the columns that say when things happened, best first. Otherwise none. */
function eventColumnsBeside(column: ColumnInfo, columns: readonly ColumnInfo[]): ColumnInfo[] {
  if (!isLoadTime(column)) return [];
  const candidates = new Set([...rankTimeColumns(columns), ...columns.filter(mayHoldPastTimes)]);
  return [...candidates].filter((other) => !isLoadTime(other));
}

/** The distinct times in a sample that have passed, oldest first. */
export function pastTimes(sampled: readonly SampledTime[], nowMs: number): number[] {
  const times = sampled.flatMap(({ atMs }) => (atMs !== null && atMs <= nowMs ? [atMs] : []));
  return [...new Set(times)].sort((a, b) => a - b);
}

export function recentTimes(sampled: readonly SampledTime[], nowMs: number): number[] {
  // Times some hours ahead are a zone that is not set yet, and their gaps are right all the same.
  const times = pastTimes(sampled, nowMs + 14 * HOUR_MS);
  const newestMs = times.at(-1) ?? 0;
  return times.filter((atMs) => atMs > newestMs - RECENT_MS);
}

function toSampledTime(cell: Cell | undefined, timeZone: string): SampledTime {
  const text = String(cell);
  const read = parseTimestamp(cell ?? null, timeZone);
  if ("reason" in read) {
    const atMs = read.reason === "future-timestamp" ? Infinity : null;
    return { text, atMs, isDay: false, isWallTime: false };
  }
  const { asOfMs, asOfDay, isWallTime = false } = read;
  return { text, atMs: asOfMs, isDay: asOfDay !== null, isWallTime };
}

/** The leading characters that name a minute, or 100 seconds of an epoch number in any unit. */
function minuteOf(text: string): string {
  const first = (length: number): string => `substring(${text}, 1, ${length})`;
  return `CASE WHEN substring(${text}, 5, 1) IN ('-', '/', '.') THEN ${first(16)}
    WHEN ${first(1)} = '1' THEN ${first(8)} WHEN ${first(1)} = '2' THEN ${first(12)}
    ELSE ${first(16)} END`;
}

/** A row for each recent minute: its last time, its first, and the latest of each event column. */
function sampleSql(
  { database, name }: InspectedTable,
  time: TimeColumn,
  events: ColumnInfo[],
): string {
  // Named so that no alias hides a column of the table.
  const each = (sql: (at: number, event: ColumnInfo) => string): string =>
    events.map((event, at) => `, ${sql(at, event)}`).join("");
  const recent = `SELECT ${time.sql} AS sampled_at${each((at, event) => `${database.quote(event.name)} AS sampled_${at}`)}
    FROM ${quoteTable(database, name)} WHERE ${time.sql} IS NOT NULL${time.where ? ` AND ${enclose(time.where)}` : ""}
    ORDER BY sampled_at DESC LIMIT ${MAX_ROWS}`;
  const minutes = `SELECT max(sampled_at) AS high, min(sampled_at) AS low${each((at) => `max(sampled_${at}) AS high_${at}`)}
    FROM (${recent}) AS recent GROUP BY ${minuteOf(castToText(database, "sampled_at"))}`;
  return `SELECT ${asText(database, "high")} AS last_time, ${asText(database, "low")} AS first_time${each((at) => `${asText(database, `high_${at}`)} AS event_${at}`)}
    FROM (${minutes}) AS minutes ORDER BY high DESC LIMIT ${MAX_MINUTES}`;
}

function findOldEvents(
  rows: readonly Row[],
  events: ColumnInfo[],
  lastLoadMs = NaN,
): Sample["oldEvents"] {
  // A day's events may be from its last moment, but a day more or less changes no advice.
  const newestMs = events.map((_, at) =>
    Math.max(...rows.map((row) => toSampledTime(row[2 + at], "UTC").atMs ?? -Infinity)),
  );
  const latestMs = Math.max(...newestMs);
  const column = events[newestMs.indexOf(latestMs)]?.name;
  const lagMs = lastLoadMs - latestMs;
  if (!column || !Number.isFinite(lagMs) || lagMs < USUAL_LAG_MS) return undefined;
  return { column, text: `the newest ${column} is ${lengthText(lagMs)} older than the last load` };
}

/** Reads the rows with one statement, since an engine may bill for each. */
export async function sampleTimes(
  table: InspectedTable,
  time: TimeColumn,
  { nowMs, isIndexed, setting }: SampleOptions,
): Promise<Sample> {
  const { database, name, columns } = table;
  // A warehouse may first have to wake up, and a query that is cut off is billed all the same.
  const query = queriesOf(database, database.billed ? CATALOG_TIMEOUT_MS : TIMEOUT_MS);
  const run = (sql: string) =>
    query((setting && database.rowSecurity?.withSetting(...setting, sql)) ?? sql);
  const events = time.column
    ? eventColumnsBeside(time.column, columns).slice(0, MAX_EVENT_COLUMNS)
    : [];
  try {
    // Column stores need no index, and have the time limit to stop them.
    if (!isIndexed && !database.columnar && !database.billed) {
      const head = `SELECT 1 AS one FROM ${quoteTable(database, name)} LIMIT ${MAX_ROWS + 1}`;
      const [size] = await run(`SELECT count(*) FROM (${head}) AS head`);
      const skipped = `over ${MAX_ROWS.toLocaleString("en")} rows and no index, so none were read`;
      if (Number(size?.[0]) > MAX_ROWS) return { times: [], skipped };
    }
    const rows = await run(sampleSql(table, time, events));
    const cells = rows.flatMap(([high, low]) => (high === low ? [high] : [high, low]));
    const times = cells.map((cell) => toSampledTime(cell, time.timeZone));
    return { times, oldEvents: findOldEvents(rows, events, recentTimes(times, nowMs).at(-1)) };
  } catch (error) {
    if (failureOf(database, error) !== "timeout") throw error;
    return { times: [], skipped: "its recent rows took too long to read" };
  }
}
