import { isWorse, lacksRows, toIso } from "../../core/shared.js";
import type { History, PastReading, TimeInStatus } from "../../core/shared.js";
import { sourceNamed } from "../config/options.js";
import type { Entry } from "../registry/entry.js";
import { isoOf } from "../registry/iso.js";
import type { UpstreamReading } from "../registry/periods.js";
import { inForeground } from "../timers.js";
import type { Incidents } from "./incidents.js";
import { createPace } from "./pace.js";
import type { StoreParts } from "./parts.js";
import { countSpan, DEFAULT_LIMIT, rangeOf, SPAN, statusIn } from "./spans.js";
import type { PastQuery, Span, TimeRange } from "./spans.js";
import { NO_TENANT, type Sql } from "./sql.js";

export interface HistoryQuery extends PastQuery {
  /** Needed for a per-tenant source, which has no history without one. */
  tenant?: string | null | undefined;
}

const ROWS_PER_PAGE = 5000;
/** Enough on each side of a moment to get past a few failed checks. */
const NEIGHBOURS = 10;
const LINEAGE_PATIENCE_MS = 5000;

/** Spans that are shown as one reading, with the facts of the worst. */
interface Stretch extends TimeRange, Pick<PastReading, "status" | "maxAgeMs" | "observedMs"> {
  worst: Span;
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
  const { maxAgeMs } = isOlder ? later : earlier;
  const observedMs = earlier.observedMs + later.observedMs;
  return { fromMs: earlier.fromMs, toMs: later.toMs, worst, status, maxAgeMs, observedMs };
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

function spansOf(sql: Sql, id: string, tenant: string | null): string {
  return `freshness_history WHERE (app, source_id, tenant) = ${sql.row([id, tenant ?? NO_TENANT])}`;
}

/** The spans of `spansOf` that touch a range, in order, a page at a time. */
async function* pagesOf(sql: Sql, spans: string, range: TimeRange): AsyncIterable<Span[]> {
  // The first span may have begun before the range.
  let start = `coalesce((SELECT max(from_ms) FROM ${spans} AND from_ms <= ${range.fromMs}), ${range.fromMs})`;
  for (const pace = createPace(); ; await pace()) {
    const page = `${spans} AND from_ms BETWEEN ${start} AND ${range.toMs} ORDER BY from_ms`;
    // One more than a page, since each span ends where the next begins.
    const rows = await inForeground(sql.select(SPAN, `${page} LIMIT ${ROWS_PER_PAGE + 1}`));
    const next = rows[ROWS_PER_PAGE];
    const cut = rows.slice(0, ROWS_PER_PAGE).map((row, at) => {
      const toMs = Math.min(row.untilMs, rows[at + 1]?.fromMs ?? range.toMs);
      return Object.assign(row, { fromMs: Math.max(row.fromMs, range.fromMs), toMs });
    });
    yield cut.filter(
      ({ fromMs, toMs, checkedAtMs }) =>
        toMs >= fromMs && (toMs > range.fromMs || checkedAtMs >= range.fromMs),
    );
    if (!next) return;
    start = `${next.fromMs}`;
  }
}

/** What checks have found. It writes nothing, and but for `around`, rejects when the store fails. */
export class Histories {
  constructor(
    private readonly parts: StoreParts,
    private readonly incidents: Incidents,
  ) {}

  async read(id: string, query: HistoryQuery = {}): Promise<History> {
    const { tenant = null, limit = DEFAULT_LIMIT } = query;
    const range = rangeOf(query, this.parts.registry.now());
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
    for await (const page of pagesOf(sql, spansOf(sql, id, isPerTenant ? tenant : null), range))
      for (const span of page) countSpan(timeMs, see(span));
    return timeMs;
  }

  /** The stored readings from just before and just after a moment, oldest first. */
  async around({ source, tenant }: Entry, atMs: number): Promise<UpstreamReading[]> {
    const { sql, guard } = this.parts;
    const side = (comparison: string, order: string): string => `SELECT * FROM (
      SELECT * FROM ${spansOf(sql, source.id, tenant)} AND from_ms ${comparison} ${atMs}
        AND (warn_at_ms IS NOT NULL OR reason IS NOT NULL)
      ORDER BY from_ms ${order} LIMIT ${NEIGHBOURS}) AS side`;
    const both = `(${side("<=", "DESC")} UNION ALL ${side(">", "ASC")}) AS sides ORDER BY from_ms`;
    const found = await guard.briefly(() => sql.select(SPAN, both), LINEAGE_PATIENCE_MS);
    return (found?.value ?? []).map((span) => ({
      ...span,
      seenAtMs: span.fromMs,
      hasProblem: span.reason !== null,
      upstreamId: span.upstream,
      lacking: lacksRows(span.reason) ? { fromMs: span.fromMs, toMs: span.checkedAtMs } : null,
    }));
  }
}
