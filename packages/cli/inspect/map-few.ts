/** Maps with a few calls under way at once, so that none waits out its time limit in a queue. */
export async function mapFew<T, R>(
  items: readonly T[],
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  async function take(): Promise<void> {
    for (const [at, item] of queue) results[at] = await work(item);
  }
  await Promise.all([take(), take()]);
  return results;
}
