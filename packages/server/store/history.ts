import { isWorse, toIso, type Reason, type Status } from "../../core/shared.js";
import { sourceNamed } from "../config/options.js";
import type { Entry } from "../registry/entry.js";
import { isoOf } from "../registry/iso.js";
import type { UpstreamReading } from "../registry/periods.js";
import { inForeground } from "../timers.js";
import type { Incident, Incidents } from "./incidents.js";
import type { StoreParts } from "./parts.js";
import { LONG_PATIENCE_MS } from "./proofs.js";
import {
  countSpan,
  DEFAULT_LIMIT,
  forEachSpan,
  rangeOf,
  selectAround,
  statusIn,
  type PastQuery,
  type Span,
  type TimeInStatus,
  type TimeRange,
} from "./spans.js";

export interface HistoryQuery extends PastQuery {
  /** Needed for a per-tenant source, which has no history without one. */
  tenant?: string | null | undefined;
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

/** What checks have found. It writes nothing, and but for `around`, rejects when the store fails. */
export class Histories {
  constructor(
    private readonly parts: StoreParts,
    private readonly incidents: Incidents,
  ) {}

  rangeOf(query: PastQuery): TimeRange {
    return rangeOf(query, this.parts.registry.now());
  }

  async read(id: string, query: HistoryQuery = {}): Promise<History> {
    const { tenant = null, limit = DEFAULT_LIMIT } = query;
    const range = this.rangeOf(query);
    const exact: Stretch[] = [];
    const buckets = new Map<number, Stretch>();
    const timeMs = await this.countTime(id, tenant, range, (span) => {
      const stretch = stretchOf(span);
      if (exact.length <= limit) exact.push(stretch);
      const firstMs = (exact[0] ?? stretch).fromMs;
      const bucket = Math.floor((limit * (span.fromMs - firstMs)) / (range.toMs + 1 - firstMs));
      const earlier = buckets.get(bucket);
      buckets.set(bucket, earlier ? merge(earlier, stretch) : stretch);
      return span;
    });
    const isMerged = exact.length > limit;
    const listed = await this.incidents.list({ ...range, sources: [id], tenant, limit });
    return {
      source: id,
      ...(tenant !== null && { tenant }),
      from: isoOf(range.fromMs),
      to: isoOf(range.toMs),
      timeMs,
      isMerged,
      readings: Array.from(isMerged ? buckets.values() : exact, toReading),
      incidents: listed.incidents,
      incidentCount: listed.total,
    };
  }

  /**
   * The time in each status. `see` is given the spans in order, cut to the range and to each
   * other, and gives each as it is to be counted.
   */
  async countTime(
    id: string,
    tenant: string | null,
    range: TimeRange,
    see: (span: Span) => Span,
  ): Promise<TimeInStatus> {
    const { sql, registry } = this.parts;
    const { isPerTenant } = sourceNamed(registry.sources, id, ["id"]);
    const unobserved = Math.max(0, range.toMs - range.fromMs);
    const timeMs = { fresh: 0, warning: 0, stale: 0, unknown: 0, unobserved };
    if (isPerTenant && tenant === null) return timeMs;
    const whose = { id, tenant: isPerTenant ? tenant : null };
    await inForeground(forEachSpan(sql, whose, range, (span) => countSpan(timeMs, see(span))));
    return timeMs;
  }

  /** The stored readings that could speak of a moment. */
  async around({ source: { id }, tenant }: Entry, atMs: number): Promise<UpstreamReading[]> {
    const { sql, guard } = this.parts;
    const select = () => selectAround(sql, { id, tenant }, atMs);
    return (await guard.briefly(select, LONG_PATIENCE_MS))?.value ?? [];
  }
}
