import { DAY_MS } from "../../core/shared.js";
import type { Database } from "../../server/database.js";
import type { SampledTime, TimeColumn } from "./sample.js";

/** Nearer than this, a time that lies ahead is real: a booking, an expiry or a wrong zone. */
const FAR_MS = 366 * DAY_MS;
const LAST_DAY_MS = Date.UTC(9999, 0, 1);

interface Placeholders {
  example: string;
  /** A filter that leaves them out, and keeps the source's own. */
  where: string;
}

function boundBelow(
  database: Database,
  { column }: TimeColumn,
  { text, atMs }: SampledTime,
): string {
  const isTimeType = ["instant", "local", "date"].includes(column?.kind ?? "");
  if (!isTimeType || database.engine === "sqlite") {
    return column?.kind !== "text" && /^[\d.]+$/.test(text) ? text : database.literal(text);
  }
  // A day early, since a date is compared in the connection's zone.
  const day = new Date(Math.min(Number(atMs) - DAY_MS, LAST_DAY_MS)).toISOString().slice(0, 10);
  const bound = column?.kind === "date" ? day : `${day}T00:00:00`;
  return database.timeLiteral?.(bound) ?? database.literal(bound.replace("T", " "));
}

/** Rows dated far ahead, such as 9999-12-31. The bound is fixed, so the index still serves. */
export function findPlaceholders(
  database: Database,
  time: TimeColumn,
  sampled: readonly SampledTime[],
  nowMs: number,
): Placeholders | undefined {
  const nearest = sampled.findLast(({ atMs }) => atMs !== null && atMs - nowMs > FAR_MS);
  if (!nearest) return undefined;
  const filter = `${time.sql} < ${boundBelow(database, time, nearest)}`;
  return { example: nearest.text, where: time.where ? `(${time.where}) AND ${filter}` : filter };
}
