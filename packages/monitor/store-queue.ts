import type { Sql, Store } from "../server/store/shared.js";

/**
 * Runs `work` when all earlier work is over. Where the store is missing, down or hanging, or where
 * `work` gives nothing, `alone` runs in its turn.
 */
export type StoreQueue = <T>(work: (sql: Sql) => Promise<T | void>, alone: () => T) => Promise<T>;

export function createStoreQueue(store: Store | undefined): StoreQueue {
  let queue: Promise<unknown> = Promise.resolve();
  let isRunning = false;

  async function withStore<T>(work: (sql: Sql) => Promise<T>): Promise<T | undefined> {
    // Work that was given up on may still land, and nothing may overtake it.
    if (!store || isRunning) return undefined;
    const outcome = await store.guard.patiently(() => {
      isRunning = true;
      return work(store.sql).finally(() => (isRunning = false));
    });
    return outcome?.value;
  }

  return (work, alone) => {
    const result = queue.then(async () => (await withStore(work)) ?? alone());
    queue = result.catch(() => {});
    return result;
  };
}
