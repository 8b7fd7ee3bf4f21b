import type { Query, QueryClient } from "@tanstack/react-query";
import { earlierBy, isNewer } from "./reading.js";
import type { Store } from "./store.js";

const isTagged = (query: Query, id: string) => [query.meta?.freshnessSources].flat().includes(id);

/** Gives the function that brings the page's data up to date with the latest readings. */
export function createCatchUp(store: Store, client: QueryClient): () => Promise<void> {
  let isRunning = false;
  let before = store.onPage;

  return async () => {
    const { onPage, latest } = store;
    const advanced: string[] = [];
    const shown = client.getQueryCache().findAll({ type: "active" });
    const tagged = (id: string) => shown.filter((query) => isTagged(query, id));
    for (const [id, reading] of latest!) {
      let known = onPage.get(id) ?? reading;
      for (const query of tagged(id)) {
        // A new `snapshot` prop vouches for the loader's data, and not for this query's.
        if (isNewer(known, before.get(id) ?? known)) known = before.get(id)!;
        // A query from the app's cache cannot hold records that are newer than its fetch.
        const gapMs = known.asOfMs! - (query.state.dataUpdatedAt + store.now() - Date.now());
        if (query.state.dataUpdatedAt && gapMs > 0) known = earlierBy(known.source, gapMs);
      }
      if (isNewer(reading, known)) advanced.push(id);
      // The first real reading is the baseline. Later ones of the same data can bring a new SLA.
      onPage.set(id, !known.asOfMs || known.asOfMs === reading.asOfMs ? reading : known);
    }
    before = onPage;
    // A refetch that outlasts a poll would otherwise be restarted for ever.
    if (!advanced.length || isRunning) return;

    isRunning = true;
    try {
      await Promise.all([
        client.invalidateQueries({
          predicate: (query) => advanced.some((id) => isTagged(query, id)),
        }),
        store.options.onNewData?.(advanced),
      ]);
      // The promise also resolves for a refetch that failed or is paused offline; the state tells.
      for (const id of advanced) {
        const own = tagged(id);
        if (
          (store.options.onNewData || own.length) &&
          !own.some((query) => query.state.isInvalidated)
        ) {
          onPage.set(id, latest!.get(id)!);
        }
      }
      store.tick();
    } catch (error) {
      // The page stays behind, and the next poll tries again.
      console.warn("freshness-kit:", error);
    }
    isRunning = false;
  };
}
