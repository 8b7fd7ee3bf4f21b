import * as v from "valibot";
import { DAY_MS, type Incident, type TimeInStatus } from "../core/shared.js";
import {
  ConfigError,
  fix,
  notASource,
  parseOptions,
  show,
  strictOptions,
} from "../server/config/options.js";
import { createSlaParser, parseTenant, type SlaOption } from "../server/values.js";
import type { Freshness } from "../server/index.js";
import { limitText, observe, storeOf, type Sla, type Source } from "../server/observer.js";
import {
  createPace,
  rangeOf,
  type Span,
  type Store,
  type TimeRange,
} from "../server/store/shared.js";
import { cadenceOf, type Cadence } from "./cadence.js";

export interface ReportOptions {
  /** Default: all, but without a `tenant`, none that is per tenant. */
  sources?: readonly string[] | undefined;
  /** How far back to look. Default: 30. */
  days?: number | undefined;
  /** Whose history of the per-tenant sources. */
  tenant?: string | number | bigint | undefined;
}

/** A limit, tried on the past. */
export interface LimitReport {
  /** Such as "2 hours" or "none". */
  limit: string;
  /** How often a check would have found the source newly late. */
  alerts: number;
  /** It fires on gaps that are usual for this source. */
  criesWolf: boolean;
}

export interface SourceReport extends LimitReport {
  id: string;
  label: string;
  owner: string | null;
  timeMs: TimeInStatus;
  /** The share of observed time that was fresh, from 0 to 1. Null if none was observed. */
  withinSla: number | null;
  /** The share of the report's time in which anyone checked. */
  observed: number;
  /** As a monitor recorded them: open ones first, then newest first. */
  incidents: Incident[];
  /** Null until enough loads were seen. */
  cadence: Pick<Cadence, "kind" | "everyMs" | "text"> | null;
  /** The longest that syncs ran and brought nothing, up to its `quietFor`. Null if none did. */
  longestQuietMs: number | null;
  /** Those that a check saw before the next load or sync. */
  failedRuns: number;
  suggested: { sla: SlaOption; limit: string; alerts: number } | null;
  /** The other limits that dashboards hold this source to. */
  overrides: (LimitReport & { dashboards: string[] })[];
}

export interface FreshnessReport {
  from: string;
  to: string;
  /** Only in a report for one tenant. */
  tenant?: string;
  sources: SourceReport[];
}

/** One value of `asOf`, or of `syncedAt` where there is one, for as long as checks found it. */
interface Load {
  asOfMs: number;
  firstSeenMs: number;
  lastSeenMs: number;
  /** Checks ran without a break from the load before it. */
  wasAwaited: boolean;
}

const MAX_INCIDENTS = 10_000;

const optionsSchema = strictOptions({
  sources: v.optional(v.array(v.string(), fix('give a list such as ["orders"]'))),
  tenant: v.optional(v.unknown()),
  days: v.optional(
    v.custom<number>(
      (days) => typeof days === "number" && days > 0 && days <= 3660,
      fix("give a number of days above zero, such as 30"),
    ),
    30,
  ),
});

function collectInto(loads: Load[]): (span: Span) => void {
  let watchedUntilMs = -Infinity;
  return ({ reason, fromMs, toMs, checkedAtMs, ...span }) => {
    const asOfMs = span.syncedAtMs ?? span.asOfMs;
    if (asOfMs === null || reason !== null) return;
    const last = loads.at(-1);
    const lastSeenMs = Math.min(checkedAtMs, toMs);
    if (last?.asOfMs === asOfMs) last.lastSeenMs = lastSeenMs;
    else {
      // A break that is short beside the gap cannot have hidden much of it.
      const wasAwaited = !!last && fromMs - watchedUntilMs <= (asOfMs - last.asOfMs) / 10;
      loads.push({ asOfMs, firstSeenMs: fromMs, lastSeenMs, wasAwaited });
    }
    watchedUntilMs = toMs;
  };
}

function cadenceIn(loads: readonly Load[], timeZone: string): Cadence | null {
  const blindAfter = new Set<number>();
  const lagsMs: number[] = [];
  loads.forEach(({ asOfMs, firstSeenMs, wasAwaited }, at) => {
    const before = loads[at - 1];
    if (wasAwaited) lagsMs.push(Math.max(0, firstSeenMs - asOfMs));
    else if (before) blindAfter.add(before.asOfMs);
  });
  const lagMs = Float64Array.from(lagsMs).sort()[Math.floor(0.8 * (lagsMs.length - 1))] ?? 0;
  const instantsMs = loads.map(({ asOfMs }) => asOfMs);
  return cadenceOf(instantsMs, { timeZone, lagMs, blindAfter });
}

function alertsUnder(sla: Sla, loads: readonly Load[]): number {
  if (!sla.limits) return 0;
  let alerts = 0;
  let isLate = false;
  for (const { asOfMs, firstSeenMs, lastSeenMs } of loads) {
    // A cron or a calendar only ever postpones a deadline, and is slow to ask.
    const isYoung = lastSeenMs - asOfMs <= sla.limits.warnAfterMs;
    const warnAtMs = isYoung ? Infinity : (sla.deadlines(asOfMs).warnAtMs ?? Infinity);
    if (lastSeenMs > warnAtMs && !(isLate && firstSeenMs > warnAtMs)) alerts++;
    isLate = lastSeenMs > warnAtMs;
  }
  return alerts;
}

/** What is the same for all sources of a report. */
interface Reporting {
  store: Store;
  tenant: string | null;
  range: TimeRange;
  parseSla: ReturnType<typeof createSlaParser>;
}

async function reportOn(source: Source, reporting: Reporting): Promise<SourceReport> {
  const { id, label, owner, sla, slas, timeZone, dashboards } = source;
  const { store, tenant, range, parseSla } = reporting;
  const loads: Load[] = [];
  const collect = collectInto(loads);
  let longestQuietMs = 0;
  const failures = new Set<number>();
  const timeMs = await store.history.countTime(id, tenant, range, (span) => {
    collect(span);
    const { syncedAtMs, asOfMs, failedAtMs } = span;
    if (failedAtMs !== null && failedAtMs >= range.fromMs) failures.add(failedAtMs);
    if (syncedAtMs && asOfMs) longestQuietMs = Math.max(longestQuietMs, syncedAtMs - asOfMs);
    return span;
  });

  const cadence = cadenceIn(loads, sla.timeZone === "UTC" ? (timeZone ?? "UTC") : sla.timeZone);
  const better = cadence && parseSla(cadence.sla, ["suggested"]);
  const suggested = better && {
    sla: cadence.sla,
    limit: limitText(better),
    alerts: alertsUnder(better, loads),
  };
  function tryLimit(limit: Sla): LimitReport {
    const alerts = alertsUnder(limit, loads);
    const criesWolf = suggested !== null && alerts >= 2 && alerts > 2 * suggested.alerts;
    return { limit: limitText(limit), alerts, criesWolf };
  }

  const query = { ...range, sources: [id], tenant, limit: MAX_INCIDENTS };
  const rangeMs = range.toMs - range.fromMs;
  const observedMs = rangeMs - timeMs.unobserved;
  return {
    id,
    label,
    owner,
    ...tryLimit(sla),
    timeMs,
    withinSla: observedMs > 0 ? timeMs.fresh / observedMs : null,
    observed: observedMs / (rangeMs || 1),
    incidents: (await store.incidents.list(query)).incidents,
    cadence: cadence && { kind: cadence.kind, everyMs: cadence.everyMs, text: cadence.text },
    longestQuietMs: longestQuietMs || null,
    failedRuns: failures.size,
    suggested,
    overrides: slas.slice(1).map((other) => ({
      dashboards: dashboards.filter(([, held]) => held === other).map(([name]) => name),
      ...tryLimit(other),
    })),
  };
}

function sourcesOf(
  all: ReadonlyMap<string, Source>,
  ids: readonly string[] | undefined,
  tenant: string | null,
): Source[] {
  const hasHistory = (source: Source): boolean => tenant !== null || !source.isPerTenant;
  if (!ids) return [...all.values()].filter(hasHistory);
  return ids.map((id, at) => {
    const source = all.get(id);
    if (!source) throw notASource(["sources", at], id, all.keys());
    if (hasHistory(source)) return source;
    throw new ConfigError(["tenant"], `is missing; ${show(id)} has a history for each tenant`);
  });
}

/**
 * How each source kept to its SLA, and which limit would fit it. Reads no source's rows.
 *
 * @example (await buildReport(freshness, { days: 14 })).sources.filter((source) => source.criesWolf)
 */
export async function buildReport(
  freshness: Freshness,
  options: ReportOptions = {},
): Promise<FreshnessReport> {
  const observer = observe(freshness);
  const { days, sources: ids, tenant: given } = parseOptions(optionsSchema, options);
  const tenant = given === undefined ? null : parseTenant(given);
  const chosen = sourcesOf(observer.sources, ids, tenant);
  const store = storeOf(observer);
  const toMs = observer.now();
  const range = rangeOf({ fromMs: toMs - days * DAY_MS }, toMs);
  const reporting = { store, tenant, range, parseSla: createSlaParser() };
  const pace = createPace();
  const sources: SourceReport[] = [];
  // One at a time, so that memory holds the loads of one source only.
  for (const source of chosen) {
    sources.push(await reportOn(source, reporting));
    await pace();
  }
  return {
    from: new Date(range.fromMs).toISOString(),
    to: new Date(range.toMs).toISOString(),
    ...(tenant !== null && { tenant }),
    sources,
  };
}
