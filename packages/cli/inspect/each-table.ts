import pMap from "p-map";

/** So few that none waits out its time limit in a queue. */
const TABLES_AT_ONCE = 2;

export function inspectEach<T, R>(
  items: readonly T[],
  inspect: (item: T) => Promise<R>,
): Promise<R[]> {
  return pMap(items, (item) => inspect(item), { concurrency: TABLES_AT_ONCE });
}
