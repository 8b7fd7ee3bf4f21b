import { DAY_MS, isWorse, toIso, type Reason, type Status } from "../../core/shared.js";
import type { Incident } from "./incidents.js";
import {
  allUnobserved,
  countSpan,
  statusIn,
  type Span,
  type TimeInStatus,
  type TimeRange,
} from "./spans.js";

export interface HistoryQuery {
  /** Needed for a per-tenant source, which has no history without one. */
  tenant?: string | null | undefined;
  /** Default: a day before `toMs`. */
  fromMs?: number | undefined;
  /** Default, and at most: now. */
  toMs?: number | undefined;
  /** The most readings, and the most incidents. Default: 500. */
  limit?: number | undefined;
}

/** What checks found between `from` and `to`. Time between two readings is unobserved. */
export interface PastReading {
  from: string;
  to: string;
  /** The worst in this time, under the source's own SLA. */
  status: Status;
  /** The highest age in this time, of `syncedAt` where there is one. */
  maxAgeMs: number | null;
  /** Less than `to` minus `from` only where readings were merged across a gap. */
  observedMs: number;
  asOf: string | null;
  syncedAt: string | null;
  lastLoadedAt: string | null;
  warnAt: string | null;
  staleAt: string | null;
  reason: Reason | null;
}

export interface History {
  source: string;
  /** Who it was read for, so that a page can tell after a switch. */
  tenant?: string;
  from: string;
  to: string;
  /** Exact, even where readings were merged. */
  timeMs: TimeInStatus;
  /** There were more readings than `limit`: neighbours are merged, and show the facts of their worst. */
  isMerged: boolean;
  /** Oldest first. */
  readings: PastReading[];
  /** Open ones first, then newest first. */
  incidents: Incident[];
  /** More than there are in `incidents`, where `limit` cut those. */
  incidentCount: number;
}

interface Stretch extends TimeRange {
  worst: Span;
  status: Status;
  maxAgeMs: number | null;
  observedMs: number;
}

export const DEFAULT_LIMIT = 500;

const isoOf = (atMs: number): string => new Date(atMs).toISOString();

function stretchOf(span: Span): Stretch {
  const { fromMs, toMs } = span;
  const judgedMs = span.syncedAtMs ?? span.asOfMs;
  const maxAgeMs = judgedMs === null ? null : Math.max(0, toMs - judgedMs);
  const status = statusIn(span, toMs);
  return { fromMs, toMs, worst: span, status, maxAgeMs, observedMs: toMs - fromMs };
}

function merge(earlier: Stretch, later: Stretch): Stretch {
  const isOlder = (later.maxAgeMs ?? -1) > (earlier.maxAgeMs ?? -1);
  const isLaterWorse =
    later.status === earlier.status ? isOlder : isWorse(later.status, earlier.status);
  const { worst, status } = isLaterWorse ? later : earlier;
  return {
    fromMs: earlier.fromMs,
    toMs: later.toMs,
    worst,
    status,
    maxAgeMs: (isOlder ? later : earlier).maxAgeMs,
    observedMs: earlier.observedMs + later.observedMs,
  };
}

function toReading({ fromMs, toMs, worst, status, maxAgeMs, observedMs }: Stretch): PastReading {
  return {
    from: isoOf(fromMs),
    to: isoOf(toMs),
    status,
    maxAgeMs,
    observedMs,
    asOf: toIso(worst.asOfMs),
    syncedAt: toIso(worst.syncedAtMs),
    lastLoadedAt: toIso(worst.lastLoadedAtMs),
    warnAt: toIso(worst.warnAtMs),
    staleAt: toIso(worst.staleAtMs),
    reason: worst.reason,
  };
}

/** A range that ends no later than now. */
export function rangeOf(query: Pick<HistoryQuery, "fromMs" | "toMs">, nowMs: number): TimeRange {
  const toMs = Math.floor(Math.min(query.toMs ?? Infinity, nowMs));
  return { fromMs: Math.floor(Math.min(query.fromMs ?? toMs - DAY_MS, toMs)), toMs };
}

/** Makes at most `limit` readings of the spans that `forEach` visits, oldest first. */
export async function summarize(
  range: TimeRange,
  limit: number,
  forEach: (visit: (span: Span) => void) => Promise<void>,
): Promise<Omit<History, "source" | "incidents" | "incidentCount">> {
  const timeMs = allUnobserved(range);
  const exact: Stretch[] = [];
  const buckets = new Map<number, Stretch>();
  await forEach((span) => {
    countSpan(timeMs, span);
    const stretch = stretchOf(span);
    if (exact.length <= limit) exact.push(stretch);
    const firstMs = (exact[0] ?? stretch).fromMs;
    const bucket = Math.floor((limit * (span.fromMs - firstMs)) / (range.toMs + 1 - firstMs));
    const earlier = buckets.get(bucket);
    buckets.set(bucket, earlier ? merge(earlier, stretch) : stretch);
  });
  const isMerged = exact.length > limit;
  return {
    from: isoOf(range.fromMs),
    to: isoOf(range.toMs),
    timeMs,
    isMerged,
    readings: Array.from(isMerged ? buckets.values() : exact, toReading),
  };
}
