import { failureOf } from "../probe/gate.js";
import { createPulse, waitFor, type Pulse } from "../timers.js";
import type { StoreParts } from "./parts.js";
import { describeStoreError, type Sql } from "./sql.js";

/** Keeps a store that is down or hangs from harming a page. Nothing here rejects. */
export interface Guard {
  /** How long a page waits for one round trip. */
  patienceMs: number;
  /** Undefined if the work fails, which is reported when it begins. */
  attempt<T>(work: Promise<T>): Promise<{ value: T } | undefined>;
  /** Also undefined if it is slow. The store is then left alone until that call is over. */
  briefly<T>(work: () => Promise<T>, patienceMs?: number): Promise<{ value: T } | undefined>;
  isAvoided(): boolean;
  /** Ends the pause that follows a failure, once its cause is known to be gone. */
  resume(): void;
}

const RETRY_AFTER_MS = 5000;

export function createGuard(sql: Sql, { settings, report }: StoreParts): Guard {
  // A few round trips to the store must leave most of `wait` to the source.
  const pagePatienceMs = Math.max(settings.waitMs / 5, 50);
  const overdue = new Set<Pulse>();
  let failedAtMs: number | undefined;

  async function attempt<T>(work: Promise<T>): Promise<{ value: T } | undefined> {
    try {
      const value = await work;
      failedAtMs = undefined;
      return { value };
    } catch (error) {
      // Whoever only reads cannot set the store up, and has no need to.
      const isEmpty =
        settings.storeUse === "read-only" && failureOf(sql.database, error) === "not-found";
      if (failedAtMs === undefined && !isEmpty)
        report(`The store failed: ${describeStoreError(sql, error)}`);
      failedAtMs = performance.now();
      return undefined;
    }
  }

  function forget(pulse: Pulse): void {
    overdue.delete(pulse);
    pulse.stop();
  }

  function isAvoided(): boolean {
    for (const pulse of overdue) if (pulse.isBroken()) overdue.delete(pulse);
    return overdue.size > 0 || performance.now() - (failedAtMs ?? -Infinity) < RETRY_AFTER_MS;
  }

  return {
    patienceMs: pagePatienceMs,
    attempt,
    isAvoided,
    resume: () => (failedAtMs = undefined),

    async briefly(work, patienceMs = pagePatienceMs) {
      if (isAvoided()) return undefined;
      const running = attempt(work()).then((result) => ({ result }));
      const ended = await waitFor(running, patienceMs);
      if (ended) return ended.result;
      const pulse = createPulse();
      overdue.add(pulse);
      void running.then(() => forget(pulse));
      return undefined;
    },
  };
}
