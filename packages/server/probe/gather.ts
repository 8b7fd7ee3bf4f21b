/** Gives a function whose arguments of one tick are handed to `flush` together. */
export function gather<T>(flush: (items: T[]) => void): (item: T) => void {
  const items: T[] = [];
  return (item) => {
    if (items.push(item) === 1) queueMicrotask(() => flush(items.splice(0)));
  };
}
