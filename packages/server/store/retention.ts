import type { Store } from "./store.js";

/** Only the given sources: another app on the same store may keep its own for longer. */
export function deleteHistoryBefore(
  store: Store,
  ids: readonly string[],
  cutoffMs: number,
): Promise<void> {
  return store.transact([
    `DELETE FROM freshness_history
    WHERE source IN ${store.tuple(ids)} AND from_ms < ${cutoffMs} AND until_ms < ${cutoffMs}`,
    `DELETE FROM freshness_incidents WHERE source IN ${store.tuple(ids)} AND ended_at_ms < ${cutoffMs}`,
  ]);
}
