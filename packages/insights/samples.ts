import type { Entry, Observer, Sla, Source } from "../server/observer.js";
import { conditionOf, type Condition } from "./condition.js";

export type MetricSample = [labels: Record<string, string>, value: number];

/** A source under one SLA at the moment of a scrape, with the labels that name the pair. */
export interface Row {
  labels: Record<string, string>;
  source: Source;
  sla: Sla;
  /** One, or for a per-tenant source, one for each tenant in use. */
  entries: readonly Entry[];
  counts: Record<Condition, number>;
  isMuted: boolean;
  nowMs: number;
}

/** A gauge's name after its prefix, its help, its labels beside the row's, and its samples. */
export type GaugeSpec = [
  name: string,
  help: string,
  labels: string[],
  (row: Row) => MetricSample[],
];

const WORST_FIRST: Condition[] = ["stale", "unknown", "warning", "calm", "fresh"];

function rowOf(observer: Observer, row: Omit<Row, "counts">): Row {
  const counts = { fresh: 0, warning: 0, stale: 0, unknown: 0, calm: 0 };
  for (const entry of row.entries) {
    const status = observer.statusOf(entry, row.sla, row.nowMs);
    counts[
      status === "unknown" ? conditionOf(observer.assess(entry, row.sla, row.nowMs)) : status
    ]++;
  }
  return { ...row, counts };
}

/** Each source under its own SLA, and under each that a dashboard puts in its place. */
export function rowsOf(observer: Observer, nowMs: number): { own: Row[]; overrides: Row[] } {
  const own: Row[] = [];
  const overrides: Row[] = [];
  for (const source of observer.sources.values()) {
    const labels = { source: source.id };
    const entries = observer.entriesOf(source);
    const isMuted = observer.store?.notices.isMuted({ source, tenant: null }, nowMs) ?? false;
    const row = { source, entries, isMuted, nowMs };
    own.push(rowOf(observer, { ...row, labels, sla: source.sla }));
    for (const [dashboard, sla] of source.dashboards) {
      if (sla === source.sla || !sla.limits) continue;
      overrides.push(rowOf(observer, { ...row, labels: { ...labels, dashboard }, sla }));
    }
  }
  return { own, overrides };
}

type MsOf = (entry: Entry, row: Row) => number | null | undefined;

/** A value that is not known has no series, so that nothing can take it for zero. */
function meanSeconds(msOf: MsOf): GaugeSpec[3] {
  return (row) => {
    const valuesMs = row.entries
      .map((entry) => msOf(entry, row))
      .filter((valueMs): valueMs is number => Number.isFinite(valueMs));
    if (valuesMs.length === 0) return [];
    return [[row.labels, valuesMs.reduce((a, b) => a + b) / valuesMs.length / 1000]];
  };
}

/** Each tenant has times of its own, so only a shared source has these. */
function seconds(msOf: MsOf): GaugeSpec[3] {
  const sample = meanSeconds(msOf);
  return (row) => (row.source.isPerTenant ? [] : sample(row));
}

/** The newest record, or the sync that speaks for it. */
function judgedAtMs(entry: Entry, { sla }: Row): number {
  const { syncedAtMs, asOfMs } = entry.timesUnder(sla);
  return syncedAtMs ?? asOfMs ?? NaN;
}

export const PER_SLA: GaugeSpec[] = [
  [
    "status",
    "1 for the current status and 0 for the others; of a per-tenant source, its worst tenant's",
    ["status"],
    ({ labels, counts }) => {
      const current = WORST_FIRST.find((state) => counts[state] > 0);
      if (!current) return [];
      const states = WORST_FIRST.filter((state) => state !== "calm" || state === current);
      return states.map((status) => [{ ...labels, status }, Number(status === current)]);
    },
  ],
  [
    "tenants",
    "How many of the tenants in use have each status",
    ["status"],
    ({ labels, counts, source }) =>
      source.isPerTenant
        ? WORST_FIRST.map((status) => [{ ...labels, status }, counts[status]])
        : [],
  ],
  [
    "due_timestamp_seconds",
    "The scheduled load that is awaited, under a cron SLA",
    [],
    seconds((entry, { sla }) => entry.timesUnder(sla).dueAtMs),
  ],
  [
    "warn_timestamp_seconds",
    "When the source turns late",
    [],
    seconds((entry, { sla }) => entry.timesUnder(sla).warnAtMs),
  ],
  [
    "stale_timestamp_seconds",
    "When the source turns stale",
    [],
    seconds((entry, { sla }) => entry.timesUnder(sla).staleAtMs),
  ],
];

export const PER_SOURCE: GaugeSpec[] = [
  [
    "source_info",
    "Always 1; carries the owner, and whether the source has an SLA of its own",
    ["owner", "has_sla"],
    ({ labels, source: { owner, sla } }) => [
      [{ ...labels, owner: owner ?? "", has_sla: String(sla.limits !== null) }, 1],
    ],
  ],
  [
    "newest_record_timestamp_seconds",
    "The time of the newest record",
    [],
    seconds((entry, { sla }) => entry.timesUnder(sla).asOfMs),
  ],
  [
    "judged_timestamp_seconds",
    "The time that limits count from: the newest record, or a later sync",
    [],
    seconds(judgedAtMs),
  ],
  [
    "age_seconds",
    "The age of the newest record, or of a later sync",
    [],
    seconds((entry, row) => Math.max(0, row.nowMs - judgedAtMs(entry, row))),
  ],
  [
    "sync_timestamp_seconds",
    "The last good sync of a source with quietFor",
    [],
    seconds(({ reading }) => reading?.lastSyncMs),
  ],
  [
    "sync_info",
    "1 for a source with syncedBy; carries the id of its sync",
    ["sync"],
    ({ labels, source: { sync } }) => (sync?.by ? [[{ ...labels, sync: sync.by }, 1]] : []),
  ],
  [
    "run_failed",
    "1 while the last run has failed; of a per-tenant source, for how many tenants",
    [],
    ({ labels, entries }) => {
      const count = entries.filter(({ reading }) => reading?.failedAtMs !== undefined).length;
      return count > 0 ? [[labels, count]] : [];
    },
  ],
  [
    "problem",
    "1 while a source, or any of its tenants, has no current reading, with the reason",
    ["reason"],
    ({ labels, entries }) => {
      const reasons = entries.map(({ reading }) =>
        reading ? reading.problem?.reason : "checking",
      );
      return [...new Set(reasons)].flatMap((reason): MetricSample[] =>
        reason ? [[{ ...labels, reason }, 1]] : [],
      );
    },
  ],
  [
    "muted",
    "1 while a notice holds back all of a source's alerts",
    [],
    ({ labels, isMuted }) => (isMuted ? [[labels, 1]] : []),
  ],
  [
    "check_cost_seconds",
    "How long the latest check held a connection; of a per-tenant source, the mean",
    [],
    meanSeconds(({ reading }) => reading?.costMs),
  ],
  [
    "check_interval_seconds",
    "How long the latest reading is reused; of a per-tenant source, the mean",
    [],
    meanSeconds(({ reading, nextCheckAtMs }) => reading && nextCheckAtMs - reading.checkedAtMs),
  ],
];
