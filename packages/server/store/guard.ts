import type { Settings } from "../config/config.js";
import type { Report } from "../errors.js";
import { failureOf } from "../probe/gate.js";
import { createPulse, waitFor, type Pulse } from "../timers.js";
import { describeStoreError, type Sql } from "./sql.js";

/** What work on the store gave. Undefined if it failed, was too slow or was not tried. */
type Outcome<T> = Promise<{ value: T } | undefined>;

/** Keeps a store that is down or hangs from holding up a page or an alert. Nothing here rejects. */
export interface Guard {
  /** How long a page waits for one round trip. */
  patienceMs: number;
  /** Waits for as long as it takes. A failure is reported when it begins. */
  attempt<T>(work: Promise<T>): Outcome<T>;
  /** For a page. After a slow call, pages leave the store alone until that call is over. */
  briefly<T>(work: () => Promise<T>, patienceMs?: number): Outcome<T>;
  /** For work that costs a verdict or an alert if it is left out. Only a failure of such work pauses it. */
  patiently: <T>(work: () => Promise<T>) => Outcome<T>;
  isAvoided(): boolean;
  /** Ends the pause that follows a failure. */
  resume(): void;
}

const PAUSE_MS = 5000;
const MAX_PATIENCE_MS = 10_000;

export function createGuard(sql: Sql, settings: Settings, report: Report): Guard {
  // A few round trips to the store must leave most of `wait` to the source.
  const pagePatienceMs = Math.max(settings.waitMs / 5, 50);
  const overdue = new Set<Pulse>();
  let pausedUntilMs = 0;
  let isFailing = false;
  let hasFailedPatient = false;

  function fail(error: unknown): undefined {
    // Whoever only reads cannot set the store up, and has no need to.
    const isEmpty =
      settings.storeUse === "read-only" && failureOf(sql.database, error) === "not-found";
    if (!isFailing && !isEmpty) {
      report(`The store failed, so work goes on from memory: ${describeStoreError(sql, error)}`);
    }
    isFailing = true;
    pausedUntilMs = performance.now() + PAUSE_MS;
  }

  function attempt<T>(work: Promise<T>): Outcome<T> {
    return work.then((value) => {
      isFailing = false;
      pausedUntilMs = 0;
      return { value };
    }, fail);
  }

  /** Undefined if the work is still going on after `patienceMs`. */
  function within<T>(running: Outcome<T>, patienceMs: number) {
    const ended = running.then((outcome) => ({ outcome }));
    return waitFor(ended, patienceMs);
  }

  function isAvoided(): boolean {
    for (const pulse of overdue) if (pulse.isBroken()) overdue.delete(pulse);
    return overdue.size > 0 || performance.now() < pausedUntilMs;
  }

  return {
    patienceMs: pagePatienceMs,
    attempt,
    isAvoided,
    resume: () => void (pausedUntilMs = 0),

    async briefly(work, patienceMs = pagePatienceMs) {
      if (isAvoided()) return undefined;
      const running = attempt(work());
      const ended = await within(running, patienceMs);
      if (ended) return ended.outcome;
      const pulse = createPulse();
      overdue.add(pulse);
      void running.then(() => {
        overdue.delete(pulse);
        pulse.stop();
      });
      return undefined;
    },

    async patiently(work) {
      if (hasFailedPatient && performance.now() < pausedUntilMs) return undefined;
      const ended = await within(attempt(work()), MAX_PATIENCE_MS);
      hasFailedPatient = !ended?.outcome;
      return ended ? ended.outcome : fail(`no answer within ${MAX_PATIENCE_MS} ms`);
    },
  };
}
