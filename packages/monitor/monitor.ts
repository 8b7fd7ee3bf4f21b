import { append, HOUR_MS, MINUTE_MS } from "../core/shared.js";
import { describeError } from "../server/errors.js";
import type { Freshness } from "../server/index.js";
import { observe, type Entry, type Observer } from "../server/observer.js";
import { inForeground, waitFor } from "../server/timers.js";
import type { Schedule } from "../server/values.js";
import { createAlarm } from "./alarm.js";
import type { Alert } from "./alert.js";
import { expiredOf, type Delivery } from "./delivery/delivery.js";
import { Lane, type Occasion } from "./delivery/lane.js";
import { LOG_KEY, type Route } from "./delivery/routes.js";
import { sendTestAlerts, type TestResult } from "./delivery/test-alert.js";
import { describeOpen } from "./incidents/compose.js";
import { decide } from "./incidents/decide.js";
import { heldAlertOf, type HeldAlert } from "./incidents/held.js";
import type { Case } from "./incidents/verdict.js";
import { addressOf } from "./incidents/state.js";
import { Memory } from "./memory.js";
import { parseMonitorOptions, type MonitorConfig, type MonitorOptions } from "./options.js";
import { createTenantList } from "./tenants.js";
import { checkInWaves } from "./waves.js";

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
  /** Checks every source and delivers what is due. Never rejects for a database or a notifier. */
  runOnce(): Promise<PassResult>;
  /** What the last pass held back, and why. */
  held(): HeldAlert[];
  /** Sends an alert of the kind `test` to each notifier, once, and says how each took it. */
  sendTest(): Promise<TestResult[]>;
}

const STOP_GRACE_MS = 5000;

function checksAfter(nextCheck: Schedule, nowMs: number): [number, number, number] {
  let atMs = nowMs;
  const next = (): number => (atMs = nextCheck(atMs) ?? atMs);
  return [next(), next(), next()];
}

export function monitorOf(observer: Observer, config: MonitorConfig): Monitor {
  const { now, report, store } = observer;
  const { nextCheck, routes, statusUrl } = config;
  const memory = new Memory(store, now);
  const listTenants = createTenantList(config.tenants, observer, memory.states);
  const checkAlarm = createAlarm(now, tick);
  const retryAlarm = createAlarm(now, () => inBackground(retry()));
  const lanes = Array.from(routes.byKey.values(), laneOf);
  observer.offerDeliveries(() =>
    lanes.filter(({ route }) => route.key !== LOG_KEY).map((lane) => lane.health()),
  );
  const running = new Set<Promise<unknown>>();
  /** One for each pass under way. */
  const stops = new Set<() => void>();
  /** Of the last decision. */
  let cases: Case[] = [];
  let validForMs = 0;
  let isStarted = false;
  let hasRun = false;

  function laneOf(route: Route): Lane {
    return new Lane(route, {
      now,
      report,
      memory,
      onFault,
      validForMs: () => validForMs,
      openIncidents: () => describeOpen(cases, route.key, statusUrl),
      wakeAt: (dueMs) => isStarted && retryAlarm.setFor(dueMs),
    });
  }

  async function begin(passMs: number): Promise<void> {
    const [first, second, third] = checksAfter(nextCheck, passMs);
    validForMs = second - passMs + 5 * MINUTE_MS;
    // The shortest pause: a cron's nights and weekends are not observed.
    const everyMs = Math.min(second - first, third - second) || MINUTE_MS;
    store?.beginPass(everyMs);
    // They may mute this pass.
    await memory.tryStore(async () => store?.notices.reload());
    if (!memory.hasReadStore) await memory.catchUp();
  }

  /** The app's last pass, if its monitors have missed two since. A job may run less often than `every` says. */
  function passBeforeBreak(passMs: number): number | null {
    const lastMs = memory.passedAtMs;
    if (lastMs === null) return null;
    const [, secondMs] = checksAfter(nextCheck, lastMs);
    return passMs > secondMs + (isStarted ? 5 * MINUTE_MS : 2 * HOUR_MS) ? lastMs : null;
  }

  /** A reading can be kept for longer than `confirmAfter`, and must not be its own confirmation. */
  function needsSecondLook({ source, tenant, reading }: Entry, passMs: number): boolean {
    const state = memory.states.get(addressOf({ source, tenant }));
    const confirmsAtMs = (state?.unconfirmedSinceMs ?? Infinity) + config.confirmAfterMs;
    return reading !== null && reading.checkedAtMs < confirmsAtMs && confirmsAtMs <= passMs;
  }

  async function pass(): Promise<PassResult> {
    const passMs = now();
    const isOnlyPass = !isStarted && !hasRun;
    hasRun = true;
    let stop = (): void => {};
    const stopped = new Promise<void>((resolve) => stops.add((stop = resolve)));
    await begin(passMs);
    const waves = checkInWaves(observer, {
      listTenants,
      needsSecondLook: (entry) => needsSecondLook(entry, passMs),
      stopped,
    });
    const alerts: Alert[] = [];
    let delivering = Promise.resolve(0);
    for await (const wave of waves) {
      const decision = await memory.update(() =>
        decide(memory, {
          ...wave,
          observer,
          config,
          passMs,
          nowMs: now(),
          brokeAtMs: passBeforeBreak(passMs),
          isForgetful: isOnlyPass && !memory.hasReadStore,
        }),
      );
      cases = decision.cases;
      alerts.push(...decision.alerts);
      if (wave.isLast) await dropExpired();
      delivering = tracked(deliver("check"));
    }
    stops.delete(stop);
    await memory.notePass(now());
    if (store?.notices.awaitsRecovery()) await memory.tryStore(() => store.notices.endRecovered());
    const [undelivered] = await Promise.all([delivering, store?.readings.flushed()]);
    return { alerts, undelivered };
  }

  async function dropExpired(): Promise<void> {
    // A monitor without notifiers cannot tell that one is gone.
    if (routes.notifiers.length === 0) return;
    await memory.countWaits();
    for (const delivery of expiredOf([...memory.deliveries.values()], routes, now())) {
      const { alert, to, isReplaced } = delivery;
      const cause = routes.byKey.has(to) ? "never took it" : "is gone";
      if (!isReplaced && to !== LOG_KEY) {
        report(`The alert "${alert.title}" was dropped: its notifier ${cause}.`);
      }
      await memory.finish(delivery);
    }
  }

  /** Tries every delivery of this monitor's notifiers that is due, and gives the number that still wait. */
  async function deliver(occasion: Occasion): Promise<number> {
    const ours = [...memory.deliveries.values()].filter(({ to }) => routes.byKey.has(to));
    const byKey = new Map<string, Delivery[]>();
    for (const delivery of ours) append(byKey, delivery.to, delivery);
    await Promise.all(lanes.map((lane) => lane.deliver(byKey.get(lane.route.key) ?? [], occasion)));
    return ours.filter(({ id }) => memory.deliveries.has(id)).length;
  }

  async function retry(): Promise<void> {
    await memory.catchUp();
    await deliver("retry");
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

  return {
    runOnce: () => inForeground(tracked(pass())),
    held: () => cases.flatMap((one) => heldAlertOf(one, config) ?? []),
    sendTest: () => inForeground(sendTestAlerts(routes.notifiers, statusUrl, now())),

    start() {
      if (isStarted) return;
      isStarted = true;
      tick();
    },

    async stop() {
      isStarted = false;
      checkAlarm.clear();
      retryAlarm.clear();
      for (const stop of stops) stop();
      const work = inForeground(Promise.allSettled(running));
      await waitFor(work, STOP_GRACE_MS);
      await Promise.all(lanes.map((lane) => lane.breakOffUntil(work)));
    },
  };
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
  const observer = observe(freshness);
  return monitorOf(observer, parseMonitorOptions(options, observer, false));
}
