import { DAY_MS, judge, type Reason, type Status, type TimeInStatus } from "../../core/shared.js";
import type { Cell } from "../database.js";
import { isReason } from "../problems.js";
import { toNumber, toText, type RowOf } from "./sql.js";

export interface TimeRange {
  fromMs: number;
  toMs: number;
}

/** Which part of the past to read. */
export interface PastQuery {
  /** Default: a day before `toMs`. */
  fromMs?: number | undefined;
  /** Default, and at most: now. */
  toMs?: number | undefined;
  /** The most readings, and the most incidents. Default: 500. */
  limit?: number | undefined;
}

export const DEFAULT_LIMIT = 500;

export function rangeOf(query: PastQuery, nowMs: number): TimeRange {
  const toMs = Math.floor(Math.min(query.toMs ?? Infinity, nowMs));
  return { fromMs: Math.floor(Math.min(query.fromMs ?? toMs - DAY_MS, toMs)), toMs };
}

function toReason(cell: Cell): Reason | null {
  return cell === null || isReason(cell) ? cell : "query-failed";
}

/** What a check found, under the source's own SLA. */
export const FACTS = {
  asOfMs: toNumber,
  /** The time that is judged, where a sync makes that later than `asOfMs`. */
  syncedAtMs: toNumber,
  lastLoadedAtMs: toNumber,
  warnAtMs: toNumber,
  staleAtMs: toNumber,
  failedAtMs: toNumber,
  reason: toReason,
  /** The root cause, where it was built from late data. */
  upstream: toText,
};

/** A row of history: a stretch of time in which every check found the same facts. */
export const SPAN = {
  fromMs: Number,
  untilMs: Number,
  /** The last of those checks. */
  checkedAtMs: Number,
  measuredAtMs: toNumber,
  ...FACTS,
};

/** Such a row, cut to a range and to the row after it. */
export type Span = RowOf<typeof SPAN> & TimeRange;

export function statusIn({ asOfMs, warnAtMs, staleAtMs, reason }: Span, atMs: number): Status {
  const hasSla = warnAtMs !== null;
  return judge({ asOfMs, warnAtMs, staleAtMs, hasSla, hasProblem: reason !== null }, atMs);
}

/** Moves a span's time from `unobserved` to the statuses that it passed through. */
export function countSpan(timeMs: TimeInStatus, span: Span): void {
  let startMs = span.fromMs;
  for (const deadlineMs of [span.warnAtMs, span.staleAtMs, span.toMs]) {
    if (deadlineMs === null || deadlineMs <= startMs || deadlineMs > span.toMs) continue;
    timeMs[statusIn(span, deadlineMs)] += deadlineMs - startMs;
    startMs = deadlineMs;
  }
  timeMs.unobserved -= span.toMs - span.fromMs;
}
