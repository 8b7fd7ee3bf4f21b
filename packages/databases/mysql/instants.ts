import type { Cell, Row } from "../../server/database.js";
import { EngineError } from "../failure.js";

// Statements run in the session's zone, so that the user's SQL means what it means to the user.
// A TIMESTAMP then comes as that zone's clock shows it, and is turned into UTC here.

/** Runs a statement in the session's zone, or in the one given. `clockS` is an epoch for NOW(). */
export type Ask = (sql: string, zone?: string, clockS?: number) => Promise<Row[]>;

export const UTC = "+00:00";
export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
/** How much newer a busy table may have become between two looks. */
export const GROWTH_MS = MINUTE_MS;

/** NaN for anything but a time of day without a zone. */
export function wallMs(cell: Cell | undefined): number {
  const isWallTime = typeof cell === "string" && /^\d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+$/.test(cell);
  return isWallTime ? Date.parse(`${cell.replace(" ", "T")}Z`) : NaN;
}

export function wallTimesIn(rows: readonly Row[], column: number): number[] {
  return rows.map((row) => wallMs(row[column])).filter(Number.isFinite);
}

export function newestIn(rows: readonly Row[], column: number): number {
  return wallTimesIn(rows, column).reduce((a, b) => Math.max(a, b), -Infinity);
}

export function timedColumns(rows: readonly Row[]): number[] {
  return [...(rows[0]?.keys() ?? [])].filter((column) => newestIn(rows, column) > -Infinity);
}

const toSeconds = (ms: number): string => new Date(ms).toISOString().slice(0, 19).replace("T", " ");

/** Clocks change on a quarter of an hour. */
const quarterOf = (ms: number): number => ms - (ms % (15 * MINUTE_MS));

/** The session's zone at one wall time. `mayRepeat`: the clocks go back within an hour of it. */
type OffsetAt = (wallMs: number) => { offsetMs: number; mayRepeat: boolean };

export async function askOffsets(ask: Ask, walls: readonly number[]): Promise<OffsetAt> {
  const around = (ms: number) => [ms - HOUR_MS, ms, ms + HOUR_MS].map(quarterOf);
  const quarters = [...new Set(walls.flatMap(around))];
  const inUtc = quarters.map((ms) => `CONVERT_TZ('${toSeconds(ms)}', @@time_zone, '${UTC}')`);
  const [[list] = []] = await ask(`SELECT CONCAT_WS(',', ${inUtc.join(", ")})`);
  const times = String(list).split(",");
  if (times.length !== quarters.length) {
    throw new EngineError("query-failed", "the server cannot convert from its session's time zone");
  }
  const offsets = new Map(quarters.map((ms, at) => [ms, ms - wallMs(times[at])]));
  return (ms) => {
    const [before = NaN, own = NaN, after = NaN] = around(ms).map((one) => offsets.get(one));
    // Of two readings, the earlier.
    return { offsetMs: Math.max(before, own), mayRepeat: before > after };
  };
}

function shifted(
  rows: readonly Row[],
  columns: readonly number[],
  offsetOf: (ms: number) => number,
): Row[] {
  return rows.map((row) =>
    row.map((cell, column) => {
      const ms = columns.includes(column) ? wallMs(cell) : NaN;
      return Number.isNaN(ms) ? cell : `${toSeconds(ms - offsetOf(ms))}${String(cell).slice(19)}Z`;
    }),
  );
}

/** A statement's rows, with the times in its TIMESTAMP `columns` in UTC. */
export async function withInstants(
  ask: Ask,
  sql: string,
  { rows, columns }: { rows: Row[]; columns: readonly number[] },
): Promise<Row[]> {
  const walls = columns.flatMap((column) => wallTimesIn(rows, column));
  if (walls.length === 0) return rows;
  const offsetAt = await askOffsets(ask, walls);
  const earlier = (ms: number): number => offsetAt(ms).offsetMs;
  if (!walls.some((ms) => offsetAt(ms).mayRepeat)) return shifted(rows, columns, earlier);

  // Only UTC tells the two runs of a repeated hour apart, but it can shift other times, or a filter.
  const inUtc = await ask(sql, UTC);
  const agrees = timedColumns(rows).every((column) => {
    const isInstant = columns.includes(column);
    const newestMs = newestIn(rows, column);
    const laterMs = newestIn(inUtc, column) - (newestMs - (isInstant ? earlier(newestMs) : 0));
    return laterMs >= 0 && laterMs <= GROWTH_MS + (isInstant ? HOUR_MS : 0);
  });
  return agrees ? shifted(inUtc, columns, () => 0) : shifted(rows, columns, earlier);
}
