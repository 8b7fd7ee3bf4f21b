import { MINUTE_MS } from "../core/shared.js";
import {
  describeError,
  inForeground,
  runtimeOf,
  waitFor,
  type Check,
  type Freshness,
  type Schedule,
} from "../server/shared.js";
import { createAlarm } from "./alarm.js";
import type { Alert, AlertIncident } from "./alert.js";
import { describeIncident } from "./compose.js";
import { createCourier } from "./courier.js";
import { decide, type Rules } from "./decide.js";
import { keepMemory } from "./handover.js";
import { createLedger } from "./ledger.js";
import { parseMonitorOptions, type MonitorOptions } from "./options.js";
import { createOutbox } from "./outbox.js";
import type { Receiver } from "./receivers.js";
import { sight, type Sighting } from "./sighting.js";
import { createStoreLink } from "./store-link.js";
import { subjectsOf, type Subject } from "./subject.js";
import { openIncidentOf } from "./watch.js";

export interface PassResult {
  /** The alerts that this pass raised. */
  alerts: Alert[];
  /** Deliveries, of this pass or an earlier one, that still wait. */
  undelivered: number;
}

export interface Monitor {
  /** Checks now and then on schedule, and keeps the process alive until `stop`. */
  start(): void;
  /** Resolves when nothing of the monitor runs any more. Deliveries get 5 seconds to finish. */
  stop(): Promise<void>;
  /** Checks every source and delivers what is due. Never rejects for a database or a receiver. */
  runOnce(): Promise<PassResult>;
}

/** How long the sources that have answered wait for the rest. */
const WAVE_MS = 1000;

/** The shortest pause between the next checks: a cron's nights and weekends are not observed. */
function intervalOf(nextCheck: Schedule, nowMs: number): number {
  const [first, second, third] = checksAfter(nextCheck, nowMs);
  return Math.min(second - first, third - second) || MINUTE_MS;
}

function checksAfter(nextCheck: Schedule, nowMs: number): [number, number, number] {
  let atMs = nowMs;
  const next = (): number => (atMs = nextCheck(atMs) ?? atMs);
  return [next(), next(), next()];
}

/**
 * Checks every source on a schedule, and tells owners when an incident opens, turns stale and ends.
 *
 * @example createMonitor(freshness, { owners: { "data-eng": slack(url) } }).start();
 */
export function createMonitor<SourceId extends string, DashboardId extends string>(
  freshness: Freshness<SourceId, DashboardId>,
  options: MonitorOptions<NoInfer<SourceId>> = {},
): Monitor {
  const runtime = runtimeOf(freshness);
  const { cache, sharing, report } = runtime;
  const { now } = runtime.config;
  const subjects = subjectsOf(runtime);
  const config = parseMonitorOptions(options, runtime, subjects);
  const { nextCheck, receivers } = config;
  if (sharing) sharing.checkEveryMs = intervalOf(nextCheck, now());

  const link = createStoreLink(runtime);
  const hasStore = runtime.store !== undefined;
  const recipientsOf = (alert: Alert): string[] => receivers.ofAlert(alert).map(({ key }) => key);
  const outbox = createOutbox(link, recipientsOf, hasStore);
  const ledger = createLedger(link, outbox, hasStore);
  const checkAlarm = createAlarm(now, tick);
  const retryAlarm = createAlarm(now, () => inBackground(courier.deliver("retry")));
  const courier = createCourier({
    runtime,
    outbox,
    receivers,
    openIncidents,
    onFault,
    validForMs: () => validForMs,
    wakeAt: (dueMs) => isStarted && retryAlarm.setFor(dueMs),
  });
  const running = new Set<Promise<unknown>>();
  /** Each ends one pass's wait for its slow sources. */
  const interrupts = new Set<() => void>();
  let updating: Promise<unknown> = Promise.resolve();
  let validForMs = 0;
  let isStarted = false;
  let wasStarted = false;

  function openIncidents(receiver: Receiver): AlertIncident[] {
    return [...ledger.watches].flatMap(([id, watch]) => {
      const [subject, incident] = [subjects.get(id), openIncidentOf(watch)];
      if (!subject || !incident?.told) return [];
      if (!receivers.ofOwner(subject.slot.source.owner).includes(receiver)) return [];
      const seen = sight(subject, now(), false);
      return seen ? describeIncident({ seen, incident, previous: incident.told }) : [];
    });
  }

  /** A single run that cannot read its store would forget an outage before it could confirm it. */
  function rules(): Rules {
    const isForgetful = hasStore && !wasStarted && !ledger.hasReadStore();
    return isForgetful ? { ...config, confirmAfterMs: 0 } : config;
  }

  function update(passMs: number, checks: Map<Subject, Check>): Promise<Alert[]> {
    function* sightings(): Iterable<Sighting> {
      for (const subject of subjects.values()) {
        const seen = sight(subject, passMs, checks.get(subject)?.isOver === false);
        if (seen) yield seen;
      }
    }
    const next = updating.then(() =>
      ledger.update(() => decide(sightings(), ledger.watches, rules(), now())),
    );
    updating = next.catch(() => {});
    return next;
  }

  /** Acts on sources in waves, as their checks end, so that a locked table holds up no other. */
  async function pass(): Promise<PassResult> {
    const passMs = now();
    validForMs = checksAfter(nextCheck, passMs)[1] - passMs + 5 * MINUTE_MS;
    link.retry();
    const checks = new Map<Subject, Check>();
    for (const subject of subjects.values()) {
      const { slot, isRemoved } = subject;
      if (!isRemoved && !slot.isCurrent(passMs)) checks.set(subject, cache.refresh(slot));
    }
    let interrupt!: () => void;
    const ended = new Promise<true>((resolve) => (interrupt = () => resolve(true)));
    interrupts.add(interrupt);
    void Promise.all(Array.from(checks.values(), (check) => check.settled)).then(interrupt);

    const alerts: Alert[][] = [];
    let delivering = Promise.resolve(0);
    for (let isLast = false, unanswered = Infinity; !isLast;) {
      isLast = (await waitFor(ended, WAVE_MS)) ?? false;
      for (const [subject, check] of checks) if (check.isOver) checks.delete(subject);
      if (checks.size === unanswered) continue;
      unanswered = checks.size;
      alerts.push(await update(passMs, checks));
      delivering = courier.deliver("check");
    }
    interrupts.delete(interrupt);
    const [undelivered] = await Promise.all([delivering, sharing?.flushed()]);
    return { alerts: alerts.flat(), undelivered };
  }

  function tracked<T>(work: Promise<T>): Promise<T> {
    running.add(work);
    return work.finally(() => running.delete(work));
  }

  function inBackground(work: Promise<unknown>): void {
    tracked(work).catch(onFault);
  }

  function onFault(error: unknown): void {
    report(`The monitor failed: ${describeError(error)}`);
  }

  function tick(): void {
    checkAlarm.setFor(nextCheck(now()) ?? Infinity);
    inBackground(pass());
  }

  const monitor: Monitor = {
    runOnce: () => inForeground(tracked(pass())),

    start() {
      if (isStarted) return;
      isStarted = wasStarted = true;
      tick();
    },

    async stop() {
      isStarted = false;
      checkAlarm.clear();
      retryAlarm.clear();
      for (const interrupt of interrupts) interrupt();
      await inForeground(courier.settle(Promise.allSettled(running)));
    },
  };
  keepMemory(monitor, { subjects, ledger, outbox });
  return monitor;
}
