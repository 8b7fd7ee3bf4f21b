import type { MonitorStore, Sql } from "../server/store/shared.js";

/** The monitor's use of the store, which may be missing, down or hanging. */
export interface StoreLink {
  hasStore: boolean;
  /** Runs work when all earlier work is over. Undefined if the store could not do it. */
  run<T>(work: (sql: Sql) => Promise<T>): Promise<T | undefined>;
}

export function createStoreLink(store: MonitorStore | undefined): StoreLink {
  let queue: Promise<unknown> = Promise.resolve();
  let isRunning = false;

  async function runNow<T>(work: (sql: Sql) => Promise<T>): Promise<T | undefined> {
    // Work that was given up on may still land, and nothing may overtake it.
    if (!store || isRunning) return undefined;
    const outcome = await store.patiently(() => {
      isRunning = true;
      return work(store.sql).finally(() => (isRunning = false));
    });
    return outcome?.value;
  }

  return {
    hasStore: store !== undefined,
    run(work) {
      const result = queue.then(() => runNow(work));
      queue = result;
      return result;
    },
  };
}
