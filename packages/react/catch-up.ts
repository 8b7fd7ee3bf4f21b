import type { Query, QueryClient } from "@tanstack/react-query";
import { isNewer, type Reading } from "./reading.js";
import type { Store } from "./store.js";

/** Called with the ids of the sources that advanced. */
export type OnNewData = (sources: string[]) => unknown;

const tagsOf = (query: Query) => [query.meta?.freshnessSources].flat();

/** Gives the function that brings the page's data up to date after each answer. */
export function createCatchUp(
  store: Store,
  client: QueryClient,
): (onNewData?: OnNewData) => Promise<void> {
  let isRunning = false;

  return async (onNewData) => {
    // A copy, since frames that were already drawn hold the old map.
    const onPage = (store.onPage = new Map(store.onPage));
    const advanced = new Map<unknown, Reading>();
    for (const [id, reading] of store.latest ?? []) {
      const known = onPage.get(id);
      if (known && isNewer(reading, known)) advanced.set(id, reading);
      // The first real reading is the baseline. Later ones of the same data can bring a new SLA.
      if (!known?.asOfMs || known.asOfMs === reading.asOfMs) onPage.set(id, reading);
    }
    // A refetch that outlasts a poll would otherwise be restarted for ever.
    if (!advanced.size || isRunning) return;

    isRunning = true;
    const predicate = (query: Query) => tagsOf(query).some((id) => advanced.has(id));
    const [, handler] = await Promise.allSettled([
      client.invalidateQueries({ predicate }),
      (async () => onNewData?.([...advanced.keys()] as string[]))(),
    ]);
    isRunning = false;
    if (handler.status === "rejected") return;

    // The promise also resolves for a refetch that failed or is paused offline; the state tells.
    const queries = client.getQueryCache().findAll({ predicate, type: "active" });
    const tagged = new Set(queries.flatMap(tagsOf));
    const failed = new Set(queries.filter((query) => query.state.isInvalidated).flatMap(tagsOf));
    store.onPage = new Map(store.onPage);
    for (const [id, reading] of advanced) {
      const known = store.onPage.get(id as string);
      if ((onNewData || tagged.has(id)) && !failed.has(id) && known && isNewer(reading, known)) {
        store.onPage.set(id as string, reading);
      }
    }
    store.tick();
  };
}
