import { sourceNamed } from "../config/options.js";
import type { Source } from "../config/source.js";
import type { Entry } from "../registry/entry.js";
import type { UpstreamReading } from "../registry/periods.js";
import { inForeground } from "../timers.js";
import { DEFAULT_LIMIT, rangeOf, summarize, type History, type HistoryQuery } from "./history.js";
import { selectIncidents, type IncidentList } from "./incidents.js";
import type { StoreParts } from "./parts.js";
import { LONG_PATIENCE_MS } from "./proofs.js";
import {
  allUnobserved,
  countSpan,
  forEachSpan,
  selectAround,
  type Span,
  type TimeInStatus,
  type TimeRange,
} from "./spans.js";

export interface IncidentQuery extends Omit<HistoryQuery, "tenant"> {
  /** Ids. Default: all. */
  sources?: readonly string[] | undefined;
  /** Left out: everyone's. A tenant: its own and those of shared sources. Null: only the latter. */
  tenant?: string | null | undefined;
  /** Left out: both kinds. */
  isOpen?: boolean | undefined;
  offset?: number | undefined;
}

/** What checks and monitors have found. It writes nothing, and rejects when the store fails. */
export interface Past {
  history: {
    read(id: string, query?: HistoryQuery): Promise<History>;
    /** By default the last day. It ends no later than now. */
    rangeOf(query: Pick<HistoryQuery, "fromMs" | "toMs">): TimeRange;
    /**
     * The time in each status. `see` is given the spans in order, cut to the range and to each
     * other, and gives each as it is to be counted.
     */
    countTime(
      id: string,
      tenant: string | null,
      range: TimeRange,
      see: (span: Span) => Span,
    ): Promise<TimeInStatus>;
    /** The stored readings that could speak of a moment. Never rejects. */
    around(entry: Entry, atMs: number): Promise<UpstreamReading[]>;
  };
  incidents: { list(query?: IncidentQuery): Promise<IncidentList> };
}

export function createPast({ sql, guard, settings, registry }: StoreParts): Past {
  const sourceOf = (id: string): Source => sourceNamed(registry.sources, id, ["id"]);

  async function visitSpans(
    id: string,
    tenant: string | null,
    range: TimeRange,
    visit: (span: Span) => void,
  ): Promise<void> {
    const source = sourceOf(id);
    if (source.isPerTenant && tenant === null) return;
    await forEachSpan(sql, { id, tenant: source.isPerTenant ? tenant : null }, range, visit);
  }

  async function list(query: IncidentQuery): Promise<IncidentList> {
    const { tenant, isOpen, limit = DEFAULT_LIMIT, offset = 0 } = query;
    const ids = query.sources?.map((id) => sourceOf(id).id) ?? [...registry.sources.keys()];
    const range = rangeOf(query, settings.now());
    return selectIncidents(sql, ids, { ...range, tenant, isOpen, limit, offset });
  }

  async function read(id: string, query: HistoryQuery): Promise<History> {
    const { tenant = null, limit = DEFAULT_LIMIT } = query;
    const range = rangeOf(query, settings.now());
    const readings = await summarize(range, limit, (visit) => visitSpans(id, tenant, range, visit));
    const { incidents, total } = await list({ ...range, sources: [id], tenant, limit });
    return {
      source: id,
      ...(tenant !== null && { tenant }),
      ...readings,
      incidents,
      incidentCount: total,
    };
  }

  return {
    history: {
      read: (id, query = {}) => inForeground(read(id, query)),
      rangeOf: (query) => rangeOf(query, settings.now()),
      async countTime(id, tenant, range, see) {
        const timeMs = allUnobserved(range);
        await inForeground(visitSpans(id, tenant, range, (span) => countSpan(timeMs, see(span))));
        return timeMs;
      },
      async around({ source: { id }, tenant }, atMs) {
        const select = () => selectAround(sql, { id, tenant }, atMs);
        return (await guard.briefly(select, LONG_PATIENCE_MS))?.value ?? [];
      },
    },
    incidents: { list: (query = {}) => inForeground(list(query)) },
  };
}
