import { Counter, Gauge, register, type Registry, type RegistryContentType } from "prom-client";
import type { Status } from "../core/shared.js";
import {
  ConfigError,
  fix,
  isFailure,
  runtimeOf,
  type Freshness,
  type Slot,
  type View,
} from "../server/shared.js";
import { subjectsOf } from "../monitor/subject.js";

type Labels = Record<string, string>;

interface Sample {
  labels: Labels;
  value: number;
}

/** A source under one SLA, with the labels that name the pair. */
interface Row {
  labels: Labels;
  slot: Slot;
  view: View;
}

type Sampler = (row: Row, nowMs: number) => Sample[];

const STATUSES: Status[] = ["fresh", "warning", "stale", "unknown"];

/** A value that is not known has no series, so that nothing can take it for zero. */
function seconds(read: (row: Row, nowMs: number) => number | null | undefined): Sampler {
  return (row, nowMs) => {
    const valueMs = read(row, nowMs);
    return valueMs == null ? [] : [{ labels: row.labels, value: valueMs / 1000 }];
  };
}

/**
 * A slow check may outlast the scrape. The last reading then stands, so a late source stays late.
 * Only one that has left `fresh` since then is unknown: newer rows may be there.
 */
function statusOf({ slot, view }: Row, nowMs: number): Status {
  const { status } = view.at(nowMs);
  if (status !== "warning" || slot.isCurrent(nowMs)) return status;
  return slot.reading!.checkedAtMs > view.deadlines.warnAtMs! ? status : "unknown";
}

const PER_SLA: [name: string, help: string, Sampler][] = [
  [
    "status",
    "1 for the current status and 0 for the others",
    (row, nowMs) => {
      const current = statusOf(row, nowMs);
      return STATUSES.map((status) => ({
        labels: { ...row.labels, status },
        value: Number(status === current),
      }));
    },
  ],
  [
    "due_timestamp_seconds",
    "The scheduled load that is awaited, under a cron SLA",
    seconds(({ view }) => view.deadlines.dueAtMs),
  ],
  [
    "warn_timestamp_seconds",
    "When the source turns late",
    seconds(({ view }) => view.deadlines.warnAtMs),
  ],
  [
    "stale_timestamp_seconds",
    "When the source turns stale",
    seconds(({ view }) => view.deadlines.staleAtMs),
  ],
];

const PER_SOURCE: typeof PER_SLA = [
  [
    "source_info",
    "Always 1; carries the owner, and whether the source has an SLA of its own",
    ({ labels, slot: { source } }) => {
      const has_sla = String(source.sla.limits !== null);
      return [{ labels: { ...labels, owner: source.owner ?? "", has_sla }, value: 1 }];
    },
  ],
  [
    "newest_record_timestamp_seconds",
    "The time of the newest record",
    seconds(({ slot }) => slot.reading?.asOfMs),
  ],
  [
    "age_seconds",
    "The age of the newest record",
    seconds(({ slot: { reading } }, nowMs) =>
      reading?.asOfMs == null ? null : Math.max(0, nowMs - reading.asOfMs),
    ),
  ],
  [
    "problem",
    "1 while a source has no current reading, with the reason",
    ({ labels, slot: { reading } }) => {
      const reason = reading ? reading.problem?.reason : "checking";
      return reason ? [{ labels: { ...labels, reason }, value: 1 }] : [];
    },
  ],
];

/**
 * Adds every source's age, deadlines and status to a prom-client registry (default: the global one).
 * A scrape goes through the cache, and waits for checks no longer than a page does.
 *
 * @example registerMetrics(freshness, register);
 */
export function registerMetrics(
  freshness: Freshness,
  registry: Registry<RegistryContentType> = register,
): void {
  const runtime = runtimeOf(freshness);
  if (typeof registry?.registerMetric !== "function") {
    const advice = fix("pass a prom-client Registry, such as its register");
    throw new ConfigError(["registry"], advice({ input: registry }));
  }
  const own: Row[] = [];
  const overrides: Row[] = [];
  for (const [source, { slot, dashboards }] of subjectsOf(runtime)) {
    own.push({ labels: { source }, slot, view: slot.views[0] });
    for (const [dashboard, view] of dashboards) {
      if (view === slot.views[0] || !view.sla?.limits) continue;
      overrides.push({ labels: { source, dashboard }, slot, view });
    }
  }

  // The registry collects all metrics in one tick, so they share one load and one moment.
  let scrape: Promise<number> | undefined;
  const loaded = (): Promise<number> =>
    (scrape ??= freshness.load().then(({ now }) => {
      scrape = undefined;
      return Date.parse(now);
    }));

  /** Samples are made for each scrape and not kept: with thousands of sources, that is most of the memory. */
  function addGauge(name: string, help: string, rows: Row[], sample: Sampler): void {
    const gauge = new Gauge({ name, help, registers: [registry], aggregator: "max" });
    const describe = gauge.get.bind(gauge);
    gauge.get = async () => {
      const [nowMs, metric] = await Promise.all([loaded(), describe()]);
      return { ...metric, values: rows.flatMap((row) => sample(row, nowMs)) };
    };
  }

  for (const [name, help, sample] of [...PER_SOURCE, ...PER_SLA]) {
    addGauge(`freshness_${name}`, `${help}.`, own, sample);
  }
  for (const [name, help, sample] of PER_SLA) {
    addGauge(
      `freshness_dashboard_${name}`,
      `${help}, for a dashboard with its own SLA.`,
      overrides,
      sample,
    );
  }

  const durationsMs = new Map<string, number>();
  addGauge(
    "freshness_check_duration_seconds",
    "How long this process's latest check took.",
    own,
    seconds(({ slot }) => durationsMs.get(slot.source.id)),
  );
  const failures = new Counter({
    name: "freshness_check_failures_total",
    help: "Checks by this process that failed.",
    labelNames: ["source"],
    registers: [registry],
    collect: () => loaded().then(() => {}),
  });
  // From zero, or increase() would miss a source's first failure.
  for (const { slot } of own) failures.inc({ source: slot.source.id }, 0);
  runtime.cache.listeners.add(({ source, durationMs, problem }) => {
    durationsMs.set(source, durationMs);
    if (isFailure(problem)) failures.inc({ source });
  });
}
