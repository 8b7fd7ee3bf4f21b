import { DAY_MS, judge, lacksRows, type Reason, type Status } from "../../core/shared.js";
import type { Row } from "../database.js";
import { isReason } from "../problems.js";
import type { UpstreamReading } from "../registry/periods.js";
import { createPace } from "./pace.js";
import { NO_TENANT, toNumber, toText, type Sql } from "./sql.js";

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

/** A stretch of time in which every check found the same facts. */
export interface Span extends TimeRange {
  /** The last of those checks. */
  checkedAtMs: number;
  asOfMs: number | null;
  /** The time that is judged, where a sync makes that later than `asOfMs`. */
  syncedAtMs: number | null;
  lastLoadedAtMs: number | null;
  warnAtMs: number | null;
  staleAtMs: number | null;
  failedAtMs: number | null;
  reason: Reason | null;
}

/** Milliseconds in each status. Time that nobody checked is `unobserved`. */
export type TimeInStatus = Record<Status | "unobserved", number>;

/** Whose spans: a source's, and for a per-tenant source, one tenant's. */
interface SpansOf {
  id: string;
  tenant: string | null;
}

const ROWS_PER_PAGE = 5000;
/** Enough on each side of a moment to get past a few failed checks. */
const NEIGHBOURS = 10;

const COLUMNS = `from_ms, until_ms, checked_at_ms, as_of_ms, synced_at_ms, last_loaded_at_ms,
  warn_at_ms, stale_at_ms, failed_at_ms, reason`;

function fromSpansOf(sql: Sql, { id, tenant }: SpansOf): string {
  return `FROM freshness_history
    WHERE (app, source_id, tenant) = ${sql.row([id, tenant ?? NO_TENANT])}`;
}

function toSpan(row: Row): Span {
  const [from, until, checkedAt, asOf, syncedAt, loadedAt, warnAt, staleAt, failed, reason] = row;
  return {
    fromMs: Number(from),
    toMs: Number(until),
    checkedAtMs: Number(checkedAt),
    asOfMs: toNumber(asOf),
    syncedAtMs: toNumber(syncedAt),
    lastLoadedAtMs: toNumber(loadedAt),
    warnAtMs: toNumber(warnAt),
    staleAtMs: toNumber(staleAt),
    failedAtMs: toNumber(failed),
    reason: reason == null ? null : isReason(reason) ? reason : "query-failed",
  };
}

/** Visits a source's spans in order, cut to the range and to each other, a page at a time. */
export async function forEachSpan(
  sql: Sql,
  whose: SpansOf,
  range: TimeRange,
  visit: (span: Span) => void,
): Promise<void> {
  const ofSource = fromSpansOf(sql, whose);
  let last: Span | undefined;
  function finishLast(endMs: number): void {
    if (!last) return;
    last.fromMs = Math.max(last.fromMs, range.fromMs);
    last.toMs = Math.min(last.toMs, endMs);
    if (
      last.toMs >= last.fromMs &&
      (last.toMs > range.fromMs || last.checkedAtMs >= range.fromMs)
    ) {
      visit(last);
    }
  }

  // The first span may have begun before the range.
  let start = `coalesce((SELECT max(from_ms) ${ofSource} AND from_ms <= ${range.fromMs}), ${range.fromMs})`;
  for (const pace = createPace(); ; await pace()) {
    const rows = await sql.query(
      `SELECT ${COLUMNS} ${ofSource} AND from_ms >= ${start} AND from_ms <= ${range.toMs}
      ORDER BY from_ms LIMIT ${ROWS_PER_PAGE}`,
    );
    for (const row of rows) {
      const span = toSpan(row);
      finishLast(span.fromMs);
      last = span;
    }
    if (!last || rows.length < ROWS_PER_PAGE) return finishLast(range.toMs);
    start = `${last.fromMs + 1}`;
  }
}

/** The readings from just before and just after a moment, oldest first. */
export async function selectAround(
  sql: Sql,
  whose: SpansOf,
  atMs: number,
): Promise<UpstreamReading[]> {
  const side = (comparison: string, order: string): string => `SELECT * FROM (
    SELECT measured_at_ms, upstream, ${COLUMNS}
    ${fromSpansOf(sql, whose)} AND (warn_at_ms IS NOT NULL OR reason IS NOT NULL)
      AND from_ms ${comparison} ${atMs}
    ORDER BY from_ms ${order} LIMIT ${NEIGHBOURS}) AS side`;
  const rows = await sql.query(
    `${side("<=", "DESC")} UNION ALL ${side(">", "ASC")} ORDER BY from_ms`,
  );
  return rows.map(([measuredAt, upstream, ...cells]) => {
    const { fromMs, toMs: _, checkedAtMs, reason, ...times } = toSpan(cells);
    return {
      ...times,
      seenAtMs: fromMs,
      measuredAtMs: toNumber(measuredAt),
      hasProblem: reason !== null,
      upstreamId: toText(upstream),
      lacking: lacksRows(reason) ? { fromMs, toMs: checkedAtMs } : null,
    };
  });
}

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
