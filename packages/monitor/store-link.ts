import type { Observer } from "../server/observer.js";
import type { Store } from "../server/store/shared.js";
import { waitFor } from "../server/timers.js";

/** The monitor's use of the store, which may be missing, down or hanging. */
export interface StoreLink {
  hasStore: boolean;
  /** Runs work when all earlier work is over. Undefined if the store could not do it. */
  attempt<T>(work: (store: Store) => Promise<T>): Promise<T | undefined>;
  /** After a failure the store is left alone until this is called, so that it costs one wait. */
  retry(): void;
}

const PATIENCE_MS = 10_000;

export function createStoreLink({ store, report }: Observer): StoreLink {
  let queue: Promise<unknown> = Promise.resolve();
  let isAvoided = false;
  let isRunning = false;
  let isReported = false;
  let hasFailed = false;

  async function run<T>(work: (store: Store) => Promise<T>): Promise<T | undefined> {
    // Work that was given up on may still land, and nothing may overtake it.
    if (!store || isAvoided || isRunning) return undefined;
    isRunning = true;
    try {
      const running = work(store).finally(() => (isRunning = false));
      const result = await waitFor(
        running.then((value) => ({ value })),
        PATIENCE_MS,
      );
      if (!result) throw new Error(`no answer within ${PATIENCE_MS} ms`);
      return result.value;
    } catch (error) {
      if (!isReported) {
        report(`The store failed, so alerts are sent from memory: ${store.describeError(error)}`);
      }
      isAvoided = isReported = hasFailed = true;
      return undefined;
    }
  }

  return {
    hasStore: store !== undefined,
    attempt(work) {
      const result = queue.then(() => run(work));
      queue = result;
      return result;
    },
    retry() {
      // A whole round without a failure ends the problem.
      if (!hasFailed && !isRunning) isReported = false;
      isAvoided = hasFailed = false;
    },
  };
}
