/** Gives a function whose arguments of one tick are handed to `flush` together. */
export function gather<T>(flush: (items: T[]) => void): (item: T) => void {
  const items: T[] = [];
  return (item) => {
    if (items.push(item) === 1) queueMicrotask(() => flush(items.splice(0)));
  };
}

/** Lists that keep the order of their first items. */
export function groupBy<T>(items: readonly T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<unknown, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}
