import { DAY_MS, isWorse, toIso, type Reason, type Status } from "../../core/shared.js";
import { ConfigError } from "../config/options.js";
import { runtimeOf } from "../runtime.js";
import { inForeground } from "../timers.js";
import { selectIncidents, type Incident } from "./incidents.js";
import {
  allUnobserved,
  countSpan,
  forEachSpan,
  statusIn,
  type Span,
  type TimeInStatus,
  type TimeRange,
} from "./spans.js";
import type { Store } from "./store.js";

export interface HistoryQuery {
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
  /** The highest age in this time. */
  maxAgeMs: number | null;
  /** Less than `to` minus `from` only where readings were merged across a gap. */
  observedMs: number;
  asOf: string | null;
  lastLoadedAt: string | null;
  warnAt: string | null;
  staleAt: string | null;
  reason: Reason | null;
}

export interface History {
  source: string;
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
}

interface Stretch extends TimeRange {
  worst: Span;
  status: Status;
  maxAgeMs: number | null;
  observedMs: number;
}

const DEFAULT_LIMIT = 500;

function stretchOf(span: Span): Stretch {
  const { fromMs, toMs, asOfMs } = span;
  const maxAgeMs = asOfMs === null ? null : Math.max(0, toMs - asOfMs);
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
    from: toIso(fromMs)!,
    to: toIso(toMs)!,
    status,
    maxAgeMs,
    observedMs,
    asOf: toIso(worst.asOfMs),
    lastLoadedAt: toIso(worst.lastLoadedAtMs),
    warnAt: toIso(worst.warnAtMs),
    staleAt: toIso(worst.staleAtMs),
    reason: worst.reason,
  };
}

/** Runs work on an instance's store, over a range that ends no later than now. */
export function inHistory<T>(
  freshness: object,
  query: HistoryQuery,
  work: (store: Store, range: TimeRange) => Promise<T>,
): Promise<T> {
  const { store, config } = runtimeOf(freshness);
  if (!store) {
    const advice = "is missing; history is kept in a store, such as postgres(pool) or sqlite(db)";
    throw new ConfigError(["store"], advice);
  }
  const toMs = Math.floor(Math.min(query.toMs ?? Infinity, config.now()));
  const fromMs = Math.floor(Math.min(query.fromMs ?? toMs - DAY_MS, toMs));
  return inForeground(work(store, { fromMs, toMs }));
}

/** A source's readings and incidents. Rejects without a store. */
export async function readHistory(
  freshness: object,
  id: string,
  query: HistoryQuery = {},
): Promise<History> {
  const { limit = DEFAULT_LIMIT } = query;
  return inHistory(freshness, query, async (store, range) => {
    const timeMs = allUnobserved(range);
    const exact: Stretch[] = [];
    const buckets = new Map<number, Stretch>();
    await forEachSpan(store, id, range, (span) => {
      countSpan(timeMs, span);
      const stretch = stretchOf(span);
      if (exact.length <= limit) exact.push(stretch);
      const firstMs = exact[0]!.fromMs;
      const bucket = Math.floor((limit * (span.fromMs - firstMs)) / (range.toMs + 1 - firstMs));
      const earlier = buckets.get(bucket);
      buckets.set(bucket, earlier ? merge(earlier, stretch) : stretch);
    });
    const isMerged = exact.length > limit;
    return {
      source: id,
      from: toIso(range.fromMs)!,
      to: toIso(range.toMs)!,
      timeMs,
      isMerged,
      readings: Array.from(isMerged ? buckets.values() : exact, toReading),
      incidents: await selectIncidents(store, [id], range, limit),
    };
  });
}

/** The incidents of all sources: open ones first, then newest first. */
export async function readIncidents(
  freshness: object,
  query: HistoryQuery = {},
): Promise<Incident[]> {
  const ids = [...runtimeOf(freshness).config.sources.keys()];
  return inHistory(freshness, query, (store, range) =>
    selectIncidents(store, ids, range, query.limit ?? DEFAULT_LIMIT),
  );
}
