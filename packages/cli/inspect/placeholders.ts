import { DAY_MS } from "../../core/shared.js";
import type { Subject, Value } from "./sample.js";

/** Nearer than this, a time that lies ahead is real: a booking, an expiry or a wrong zone. */
const FAR_MS = 366 * DAY_MS;
const LAST_DAY_MS = Date.UTC(9999, 0, 1);

export interface Placeholders {
  example: string;
  /** A filter that leaves them out, and keeps the source's own. */
  where: string;
}

/** Rows dated far ahead, such as 9999-12-31. The bound is fixed, so the index still serves. */
export function findPlaceholders(
  { database, sql, column, where }: Subject,
  values: readonly Value[],
  nowMs: number,
): Placeholders | undefined {
  const nearest = values.findLast(({ atMs }) => atMs !== null && atMs - nowMs > FAR_MS);
  if (!nearest) return undefined;
  const isTimeType = ["instant", "local", "date"].includes(column?.kind ?? "");
  // A day early, since a date is compared in the connection's zone.
  const day = new Date(Math.min(nearest.atMs! - DAY_MS, LAST_DAY_MS)).toISOString().slice(0, 10);
  const isNumber = column?.kind !== "text" && /^[\d.]+$/.test(nearest.text);
  const asStored = isNumber ? nearest.text : database.literal(nearest.text);
  const filter = `${sql} < ${isTimeType && database.engine !== "sqlite" ? `DATE '${day}'` : asStored}`;
  return { example: nearest.text, where: where ? `(${where}) AND ${filter}` : filter };
}
