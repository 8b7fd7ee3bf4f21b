import { judge, lacksRows, type Reason, type Status } from "../../core/shared.js";
import type { Row } from "../database.js";
import { isReason } from "../problems.js";
import type { UpstreamReading } from "../registry/periods.js";
import { createPace } from "./pace.js";
import { NO_TENANT, toNumber, toText, type Sql } from "./sql.js";

export interface TimeRange {
  fromMs: number;
  toMs: number;
}

/** A stretch of time in which every check found the same facts. */
export interface Span extends TimeRange {
  /** The last of those checks. */
  checkedAtMs: number;
  asOfMs: number | null;
  lastLoadedAtMs: number | null;
  warnAtMs: number | null;
  staleAtMs: number | null;
  reason: Reason | null;
}

/** Milliseconds in each status. Time that nobody checked is `unobserved`. */
export type TimeInStatus = Record<Status | "unobserved", number>;

/** Whose spans: a source's keys, and for a per-tenant source, one tenant. */
export interface SpansOf {
  keys: readonly string[];
  tenant: string | null;
}

const ROWS_PER_PAGE = 5000;
/** Enough on each side of a moment to get past a few failed checks. */
const NEIGHBOURS = 10;

function fromSpansOf(sql: Sql, { keys, tenant }: SpansOf): string {
  return `FROM freshness_history
    WHERE source_key IN ${sql.tuple(keys)} AND tenant = ${sql.tuple([tenant ?? NO_TENANT])}`;
}

function toSpan([from, until, checkedAt, asOf, loadedAt, warnAt, staleAt, reason]: Row): Span {
  return {
    fromMs: Number(from),
    toMs: Number(until),
    checkedAtMs: Number(checkedAt),
    asOfMs: toNumber(asOf),
    lastLoadedAtMs: toNumber(loadedAt),
    warnAtMs: toNumber(warnAt),
    staleAtMs: toNumber(staleAt),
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
      `SELECT from_ms, until_ms, checked_at_ms, as_of_ms, last_loaded_at_ms, warn_at_ms, stale_at_ms, reason
      ${ofSource} AND from_ms >= ${start} AND from_ms <= ${range.toMs}
      ORDER BY from_ms, checked_at_ms LIMIT ${ROWS_PER_PAGE}`,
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

/** The readings from just before and just after a moment. */
export async function selectAround(
  sql: Sql,
  whose: SpansOf,
  atMs: number,
): Promise<UpstreamReading[]> {
  const side = (comparison: string, order: string): string => `SELECT * FROM (
    SELECT as_of_ms, last_loaded_at_ms, warn_at_ms, stale_at_ms, measured_at_ms, reason, upstream,
      from_ms, checked_at_ms
    ${fromSpansOf(sql, whose)} AND (warn_at_ms IS NOT NULL OR reason IS NOT NULL)
      AND from_ms ${comparison} ${atMs}
    ORDER BY from_ms ${order} LIMIT ${NEIGHBOURS}) AS side`;
  const rows = await sql.query(`${side("<=", "DESC")} UNION ALL ${side(">", "ASC")}`);
  return rows.map(([asOf, loadedAt, warnAt, staleAt, measuredAt, reason, upstream, from, to]) => ({
    asOfMs: toNumber(asOf),
    lastLoadedAtMs: toNumber(loadedAt),
    warnAtMs: toNumber(warnAt),
    staleAtMs: toNumber(staleAt),
    syncedAtMs: null,
    seenAtMs: Number(from),
    measuredAtMs: toNumber(measuredAt),
    hasProblem: reason !== null,
    upstreamId: toText(upstream),
    lacking: lacksRows(toText(reason)) ? { fromMs: Number(from), toMs: Number(to) } : null,
  }));
}

export function statusIn({ asOfMs, warnAtMs, staleAtMs, reason }: Span, atMs: number): Status {
  const hasSla = warnAtMs !== null;
  return judge({ asOfMs, warnAtMs, staleAtMs, hasSla, hasProblem: reason !== null }, atMs);
}

export function allUnobserved({ fromMs, toMs }: TimeRange): TimeInStatus {
  return { fresh: 0, warning: 0, stale: 0, unknown: 0, unobserved: Math.max(0, toMs - fromMs) };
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
