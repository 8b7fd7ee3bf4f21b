import {
  asText,
  enclose,
  parseTimestamp,
  queriesOf,
  quoteTable,
  type Cell,
  type ColumnInfo,
  type Database,
  type TableName,
} from "../../server/shared.js";

/** The most rows that a sample reads through an index, or sorts without one. */
export const MAX_ROWS = 200_000;
/** Ten days of a table that is written every minute. */
const MAX_MINUTES = 15_000;
const TIMEOUT_MS = 10_000;

export interface Subject {
  database: Database;
  table: TableName;
  /** The time, as SQL. */
  sql: string;
  /** Unset where the time is an expression. */
  column?: ColumnInfo | undefined;
  where?: string | undefined;
  timeZone: string;
}

export interface Value {
  text: string;
  /** Infinity past the year 9999; null for what is no time. */
  atMs: number | null;
  isDay: boolean;
}

function toValue(cell: Cell | undefined, timeZone: string): Value {
  const text = String(cell);
  const read = parseTimestamp(cell ?? null, timeZone);
  if ("asOfMs" in read) return { text, atMs: read.asOfMs, isDay: read.asOfDay !== null };
  return { text, atMs: read.reason === "future-timestamp" ? Infinity : null, isDay: false };
}

/** How many leading characters name a minute, or 100 seconds of an epoch number in any unit. */
function minuteLength(example: string): number {
  if (/^1\d{9}/.test(example)) return 8;
  return /^\d{12}/.test(example) ? 12 : "2026-06-15 12:00".length;
}

/**
 * The first and last time of each recent minute that has rows, from the greatest down in the
 * database's own order. Null for a large table with no index, which would have to be sorted whole.
 */
export async function sampleTimes(subject: Subject): Promise<Value[] | null> {
  const { database, sql, column, where, timeZone } = subject;
  const run = queriesOf(database, TIMEOUT_MS);
  const table = quoteTable(database, subject.table);
  const rows = `FROM ${table} WHERE ${sql} IS NOT NULL${where ? ` AND ${enclose(where)}` : ""}`;

  // Column stores need no index, and have the time limit to stop them.
  if (!column?.indexed && database.engine !== "duckdb" && database.engine !== "trino") {
    const [size] = await run(
      `SELECT count(*) FROM (SELECT 1 AS one FROM ${table} LIMIT ${MAX_ROWS + 1}) head`,
    );
    if (Number(size?.[0]) > MAX_ROWS) return null;
  }
  const newest = (limit: number): string =>
    `(SELECT ${sql} AS t ${rows} ORDER BY 1 DESC LIMIT ${limit}) recent`;
  const [example] = await run(`SELECT ${asText(database, "min(t)")} FROM ${newest(100)}`);
  if (example?.[0] == null) return [];

  const text = `CAST(t AS ${database.engine === "mysql" ? "CHAR" : "VARCHAR"})`;
  const minutes = await run(
    `SELECT ${asText(database, "high")}, ${asText(database, "low")} FROM (
       SELECT max(t) AS high, min(t) AS low FROM ${newest(MAX_ROWS)}
       GROUP BY substr(${text}, 1, ${minuteLength(String(example[0]))})
     ) minutes ORDER BY minutes.high DESC LIMIT ${MAX_MINUTES}`,
  );
  return minutes
    .flatMap(([high, low]) => (high === low ? [high] : [high, low]))
    .map((cell) => toValue(cell, timeZone));
}

/** The distinct times in a sample that have passed, oldest first. */
export function pastTimes(values: readonly Value[], nowMs: number): number[] {
  const times = values.flatMap(({ atMs }) => (atMs !== null && atMs <= nowMs ? [atMs] : []));
  return [...new Set(times)].sort((a, b) => a - b);
}

/** Maps with a few calls under way at once, so that none waits out its time limit in a queue. */
export async function mapFew<T, R>(
  items: readonly T[],
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  async function take(): Promise<void> {
    for (const [at, item] of queue) results[at] = await work(item);
  }
  await Promise.all([take(), take()]);
  return results;
}
