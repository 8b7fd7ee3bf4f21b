import type { Query, QueryClient } from "@tanstack/react-query";
import { isNewer, type Reading } from "./reading.js";
import type { Store } from "./store.js";

const tagsOf = (query: Query) => [query.meta?.freshnessSources].flat();

/** Gives the function that brings the page's data up to date after each answer. */
export function createCatchUp(store: Store, client: QueryClient): () => Promise<void> {
  let isRunning = false;

  return async () => {
    const { onPage, latest, options } = store;
    const advanced = new Map<unknown, Reading>();
    for (const [id, reading] of latest!) {
      const known = onPage.get(id);
      if (known && isNewer(reading, known)) advanced.set(id, reading);
      // The first real reading is the baseline. Later ones of the same data can bring a new SLA.
      if (!known?.asOfMs || known.asOfMs === reading.asOfMs) onPage.set(id, reading);
    }
    // A refetch that outlasts a poll would otherwise be restarted for ever.
    if (!advanced.size || isRunning) return;

    isRunning = true;
    const predicate = (query: Query) => tagsOf(query).some((id) => advanced.has(id));
    try {
      await Promise.all([
        client.invalidateQueries({ predicate }),
        options.onNewData?.([...advanced.keys()] as string[]),
      ]);
      // The promise also resolves for a refetch that failed or is paused offline; the state tells.
      const refetched = client.getQueryCache().findAll({ predicate, type: "active" });
      for (const [id, reading] of advanced) {
        const own = refetched.filter((query) => tagsOf(query).includes(id));
        if ((options.onNewData || own.length) && !own.some((query) => query.state.isInvalidated)) {
          onPage.set(id as string, reading);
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
