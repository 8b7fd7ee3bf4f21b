import { HOUR_MS, MINUTE_MS } from "../core/shared.js";
import { describeError } from "../server/errors.js";
import type { Freshness } from "../server/index.js";
import { observe, type Entry, type Observer } from "../server/observer.js";
import { inForeground } from "../server/timers.js";
import type { Schedule } from "../server/values.js";
import { createAlarm } from "./alarm.js";
import type { Alert, AlertIncident } from "./alert.js";
import { Outbox } from "./delivery/outbox.js";
import type { Route } from "./delivery/routes.js";
import { Sender } from "./delivery/sender.js";
import { sendTestAlerts, type TestResult } from "./delivery/test-alert.js";
import { describeIncidents } from "./incidents/compose.js";
import { decide } from "./incidents/decide.js";
import { heldAlertOf, type HeldAlert } from "./incidents/held.js";
import { addressOf, isQuiet, openIncidentOf } from "./incidents/state.js";
import type { EntryVerdict } from "./incidents/verdict.js";
import { Memory } from "./memory.js";
import { parseMonitorOptions, type MonitorConfig, type MonitorOptions } from "./options.js";
import { createStoreLink } from "./store-link.js";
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

/** Far more than an alert lists, since one that was listed and is not renewed seems to have ended. */
const MAX_RENEWED_TENANTS = 5000;

function checksAfter(nextCheck: Schedule, nowMs: number): [number, number, number] {
  let atMs = nowMs;
  const next = (): number => (atMs = nextCheck(atMs) ?? atMs);
  return [next(), next(), next()];
}

export function monitorOf(observer: Observer, config: MonitorConfig): Monitor {
  const { now, report, store } = observer;
  const { nextCheck, routes, statusUrl } = config;
  const link = createStoreLink(store?.monitor);
  const outbox = new Outbox(link);
  const memory = new Memory(link, outbox, now);
  const listTenants = createTenantList(config.tenants, observer);
  const checkAlarm = createAlarm(now, tick);
  const retryAlarm = createAlarm(now, () => inBackground(retry()));
  const sender = new Sender(routes, {
    observer,
    outbox,
    openIncidents,
    onFault,
    validForMs: () => validForMs,
    wakeAt: (dueMs) => isStarted && retryAlarm.setFor(dueMs),
  });
  observer.offerDeliveries(() => sender.health());
  const running = new Set<Promise<unknown>>();
  /** One for each pass under way. */
  const stops = new Set<AbortController>();
  let verdicts: EntryVerdict[] = [];
  let validForMs = 0;
  let isStarted = false;
  let hasRun = false;

  function tenantsInTrouble(): string[] {
    const troubled = [...memory.states.values()].filter((state) => !isQuiet(state));
    return troubled.flatMap(({ tenant }) => tenant ?? []);
  }

  function openIncidents({ key }: Route): AlertIncident[] {
    const news = verdicts.flatMap((verdict) => {
      const incident = openIncidentOf(memory.states.get(addressOf(verdict)));
      const severity = incident?.heard[key]?.severity;
      return incident && severity ? [{ verdict, incident, severity, previous: severity }] : [];
    });
    return describeIncidents(news, statusUrl, MAX_RENEWED_TENANTS);
  }

  /** Reads the notices that may mute this pass. */
  function begin(passMs: number): Promise<unknown> {
    const [first, second, third] = checksAfter(nextCheck, passMs);
    validForMs = second - passMs + 5 * MINUTE_MS;
    // The shortest pause: a cron's nights and weekends are not observed.
    const everyMs = Math.min(second - first, third - second) || MINUTE_MS;
    store?.monitor.beginPass(everyMs);
    return link.run(async () => store?.notices.reload());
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
    const begun = begin(passMs).then(() => memory.readOnce());
    const stop = new AbortController();
    stops.add(stop);
    const alerts: Alert[] = [];
    let delivering = Promise.resolve(0);
    const waves = checkInWaves(observer, {
      listTenants: () => listTenants(() => begun.then(tenantsInTrouble)),
      async unconfirmed(entries) {
        await begun;
        return entries.filter((entry) => needsSecondLook(entry, passMs));
      },
      stop: stop.signal,
    });
    for await (const wave of waves) {
      await begun;
      const decision = await memory.update(() =>
        decide(memory.states, outbox.list(), {
          observer,
          config,
          wave,
          passMs,
          nowMs: now(),
          brokeAtMs: passBeforeBreak(passMs),
          isForgetful: isOnlyPass && !memory.hasReadStore,
        }),
      );
      verdicts = decision.verdicts;
      alerts.push(...decision.alerts);
      delivering = tracked(sender.deliver("check"));
    }
    stops.delete(stop);
    await memory.notePass(now());
    if (store?.notices.awaitsRecovery()) await link.run(() => store.notices.endRecovered());
    const [undelivered] = await Promise.all([delivering, store?.readings.flushed()]);
    return { alerts, undelivered };
  }

  async function retry(): Promise<void> {
    await link.run((sql) => outbox.mirror(sql));
    await sender.deliver("retry");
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
    held: () =>
      verdicts.flatMap((verdict) => {
        const state = memory.states.get(addressOf(verdict));
        return (state && heldAlertOf(state, verdict, config)) ?? [];
      }),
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
      for (const stop of stops) stop.abort();
      await inForeground(sender.settle(Promise.allSettled(running)));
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
