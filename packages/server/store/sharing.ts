import { HOUR_MS, MINUTE_MS } from "../../core/shared.js";
import type { Config } from "../config/config.js";
import type { Report } from "../errors.js";
import { chunk } from "../chunk.js";
import { isFailure } from "../problems.js";
import type { Slot } from "../registry/slot.js";
import { pause, waitFor } from "../timers.js";
import { claimChecks, saveReadings, selectReadings, type StoredRow } from "./readings.js";
import { deleteHistoryBefore } from "./retention.js";
import { describeStoreError, type Store } from "./store.js";

/** The cache's use of the store. Nothing here rejects: without its store, an instance checks alone. */
export interface Sharing {
  /** Brings newer stored readings into the slots. */
  pull(slots: readonly Slot[], patienceMs?: number): Promise<unknown>;
  /** Decides for each due slot whether this instance checks it or takes another's reading. */
  divide(
    slots: readonly Slot[],
    outcomes: { check: (slots: readonly Slot[]) => void; skip: (slot: Slot) => void },
  ): Promise<void>;
  /** Resolves when the reading is stored, or when that takes too long for a page to wait on. */
  save(slot: Slot): Promise<void>;
  /** Resolves when every reading so far is stored, has failed to be, or has kept a pipeline waiting. */
  flushed(): Promise<void>;
  /** Ends the pause that follows a failure, once its cause is known to be gone. */
  resume(): void;
  /** How often checks are expected. History counts a gap of twice this as unobserved. */
  checkEveryMs: number;
}

/** How long one instance's claim keeps the others from checking; also the cost of its crash. */
const LEASE_MS = 5000;
const RETRY_AFTER_MS = 5000;
const PIPELINE_PATIENCE_MS = 5000;
const ROWS_PER_SAVE = 500;

export function createSharing(store: Store, config: Config, report: Report): Sharing {
  const { now } = config;
  // Two round trips to the store must leave most of `wait` to the source.
  const pagePatienceMs = Math.max(config.waitMs / 5, 50);
  const leaseMs = Math.min(LEASE_MS, config.timeoutMs / 2);
  const unsaved = new Set<Slot>();
  let flushing: Promise<void> = Promise.resolve();
  let nextFlush: Promise<void> | undefined;
  let prunedAtMs = -Infinity;
  let failedAtMs: number | undefined;
  let overdue = 0;

  async function guarded<T>(work: Promise<T>): Promise<T | undefined> {
    try {
      const result = await work;
      failedAtMs = undefined;
      return result;
    } catch (error) {
      if (failedAtMs === undefined) report(`The store failed: ${describeStoreError(store, error)}`);
      failedAtMs = performance.now();
      return undefined;
    }
  }

  function isAvoided(): boolean {
    return overdue > 0 || performance.now() - (failedAtMs ?? -Infinity) < RETRY_AFTER_MS;
  }

  /** A store that hangs costs one wait; it is then left alone until that call is over. */
  async function briefly<T>(
    work: () => Promise<T>,
    patienceMs = pagePatienceMs,
  ): Promise<T | undefined> {
    if (isAvoided()) return undefined;
    const running = guarded(work()).then((value) => ({ value }));
    const result = await waitFor(running, patienceMs);
    if (!result) {
      overdue++;
      void running.then(() => overdue--);
    }
    return result?.value;
  }

  async function adoptStored(slots: readonly Slot[]): Promise<Map<Slot, StoredRow>> {
    const stored = await selectReadings(store, slots);
    for (const [slot, { turn, reading }] of stored) {
      slot.follow(turn);
      // Another instance's failure may be its own, such as a wrong password.
      if (reading && slot.accept(reading) && isFailure(reading.problem)) slot.expire();
    }
    return stored;
  }

  async function flush(): Promise<void> {
    nextFlush = undefined;
    const slots = [...unsaved];
    unsaved.clear();
    for (const part of chunk(slots, ROWS_PER_SAVE)) {
      await guarded(saveReadings(store, part, 2 * sharing.checkEveryMs));
      if (failedAtMs !== undefined) return slots.forEach((slot) => unsaved.add(slot));
    }
    if (Math.abs(now() - prunedAtMs) < HOUR_MS) return;
    prunedAtMs = now();
    await guarded(
      deleteHistoryBefore(store, [...config.sources.keys()], now() - config.retentionMs),
    );
  }

  const sharing: Sharing = {
    checkEveryMs: MINUTE_MS,
    pull: (slots, patienceMs) => briefly(() => adoptStored(slots), patienceMs),
    flushed: () => waitFor(flushing, PIPELINE_PATIENCE_MS),
    resume: () => (failedAtMs = undefined),

    save(slot) {
      unsaved.add(slot);
      if (!nextFlush) {
        // One write at a time, which takes all the readings that arrived during the last.
        flushing = flushing.then(flush);
        nextFlush = isAvoided() ? Promise.resolve() : waitFor(flushing, pagePatienceMs);
      }
      return nextFlush;
    },

    async divide(slots, { check, skip }) {
      const givesUpAtMs = performance.now() + 2 * leaseMs;
      let waiting = slots;
      for (
        let pauseMs = 20;
        performance.now() < givesUpAtMs;
        pauseMs = Math.min(1.5 * pauseMs, 250)
      ) {
        const seen = await briefly(() => adoptStored(waiting));
        if (!seen) break;
        const nowMs = now();
        for (const slot of waiting) if (slot.isCurrent(nowMs)) skip(slot);
        waiting = waiting.filter((slot) => !slot.isCurrent(nowMs));
        if (waiting.length === 0) return;

        const claimed = await briefly(() => claimChecks(store, waiting, seen, { nowMs, leaseMs }));
        if (!claimed) break;
        if (claimed.size > 0) check(waiting.filter((slot) => claimed.has(slot.source.id)));
        waiting = waiting.filter((slot) => !claimed.has(slot.source.id));
        if (waiting.length === 0) return;
        await pause(pauseMs);
      }
      check(waiting);
    },
  };
  return sharing;
}
