import { Counter, Gauge, register, type Registry, type RegistryContentType } from "prom-client";
import { ConfigError, fix } from "../server/config/options.js";
import type { Freshness } from "../server/index.js";
import { isFailure, observe, type DeliveryHealth, type Observer } from "../server/observer.js";
import { waitFor } from "../server/timers.js";
import { PER_SLA, PER_SOURCE, rowsOf, type MetricSample } from "./samples.js";

type Scrape = ReturnType<typeof rowsOf>;

/** What this process's own checks of a source have come to. */
interface Totals {
  lastDurationMs: number | null;
  costMs: number;
  failures: number;
}

const NO_CHECKS: Totals = { lastDurationMs: null, costMs: 0, failures: 0 };

const PER_NOTIFIER: [name: string, help: string, (health: DeliveryHealth) => number | null][] = [
  ["delivery_failing", "1 while a notifier's alerts do not arrive", (one) => Number(one.isFailing)],
  ["deliveries_waiting", "Alerts that wait for a notifier", (one) => one.waiting],
  [
    "delivery_wait_seconds",
    "How long the oldest alert has waited for a notifier",
    ({ oldestWaitingMs }) => (oldestWaitingMs === null ? null : oldestWaitingMs / 1000),
  ],
  ["delivery_failures_total", "Deliveries by this process that failed", (one) => one.failures],
];

/** A tenant that nobody looks at is checked too, or its last reading would turn late unseen. */
async function scrapeOf(observer: Observer): Promise<Scrape> {
  const nowMs = observer.now();
  const entries = [...observer.sources.values()].flatMap((source) => observer.entriesOf(source));
  await waitFor(observer.refreshAll(entries, nowMs) ?? Promise.resolve(), observer.waitMs);
  return rowsOf(observer, observer.now());
}

function countChecks(observer: Observer): (id: string) => Totals {
  const totals = new Map<string, Totals>();
  const totalsOf = (id: string): Totals => totals.get(id) ?? NO_CHECKS;
  observer.subscribe((change) => {
    if (change.kind === "defined") for (const { id } of change.removed) totals.delete(id);
    if (change.kind !== "check") return;
    const { id } = change.entry.source;
    const { costMs, failures } = totalsOf(id);
    totals.set(id, {
      lastDurationMs: change.durationMs,
      costMs: costMs + change.costMs,
      failures: failures + Number(isFailure(change.problem)),
    });
  });
  return totalsOf;
}

/**
 * Adds every source's age, deadlines and status to a prom-client registry (default: the global one).
 * A scrape goes through the cache, and waits for checks no longer than a page does. Tenants are
 * counted by status; no label holds a tenant or a group.
 *
 * @example registerMetrics(freshness, register);
 */
export function registerMetrics(
  freshness: Freshness,
  registry: Registry<RegistryContentType> = register,
): void {
  const observer = observe(freshness);
  if (typeof registry?.registerMetric !== "function") {
    const advice = fix("pass a prom-client Registry, such as its register");
    throw new ConfigError(["registry"], advice({ input: registry }));
  }

  // The registry collects all metrics in one tick, so they share one round of checks and one moment.
  let scrape: Promise<Scrape> | undefined;
  function scraped(): Promise<Scrape> {
    if (!scrape) queueMicrotask(() => (scrape = undefined));
    return (scrape ??= scrapeOf(observer));
  }

  /** Each scrape starts from nothing, so that a source that was removed leaves no series behind. */
  function add(
    name: string,
    help: string,
    labelNames: string[],
    sample: (s: Scrape) => MetricSample[],
  ): void {
    async function collect(): Promise<void> {
      const samples = sample(await scraped());
      metric.reset();
      for (const [labels, value] of samples) metric.inc(labels, value);
    }
    const options = { name: `freshness_${name}`, help: `${help}.`, labelNames, collect };
    const metric = name.endsWith("_total")
      ? new Counter({ ...options, registers: [registry] })
      : new Gauge({ ...options, registers: [registry], aggregator: "max" });
  }

  for (const [name, help, labels, sample] of [...PER_SOURCE, ...PER_SLA]) {
    add(name, help, ["source", ...labels], ({ own }) => own.flatMap(sample));
  }
  for (const [name, help, labels, sample] of PER_SLA) {
    add(
      `dashboard_${name}`,
      `${help}, for a dashboard with its own SLA`,
      ["source", "dashboard", ...labels],
      ({ overrides }) => overrides.flatMap(sample),
    );
  }

  const totalsOf = countChecks(observer);
  function addOfChecks(name: string, help: string, valueOf: (of: Totals) => number | null): void {
    add(name, help, ["source"], ({ own }) =>
      own.flatMap(({ labels, source }) => sampleIfKnown(labels, valueOf(totalsOf(source.id)))),
    );
  }
  addOfChecks("check_duration_seconds", "How long this process's latest check took", (of) =>
    of.lastDurationMs === null ? null : of.lastDurationMs / 1000,
  );
  // Counters are there from zero, or increase() would miss their first step.
  addOfChecks("check_failures_total", "Checks by this process that failed", (of) => of.failures);
  addOfChecks(
    "check_busy_seconds_total",
    "How long this process's checks have held connections",
    (of) => of.costMs / 1000,
  );

  for (const [name, help, valueOf] of PER_NOTIFIER) {
    add(name, help, ["notifier"], () =>
      observer
        .deliveries()
        .flatMap((health) => sampleIfKnown({ notifier: health.notifier }, valueOf(health))),
    );
  }
}

function sampleIfKnown(labels: MetricSample[0], value: number | null): MetricSample[] {
  return value === null ? [] : [[labels, value]];
}
