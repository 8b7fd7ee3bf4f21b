/** Maps with a few calls under way at once. After one has failed, no other begins. */
export async function mapFew<T, R>(
  items: readonly T[],
  atOnce: number,
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  let hasFailed = false;
  async function take(): Promise<void> {
    for (const [at, item] of queue) {
      if (hasFailed) return;
      results[at] = await work(item);
    }
  }
  try {
    await Promise.all(Array.from({ length: atOnce }, take));
  } catch (error) {
    hasFailed = true;
    throw error;
  }
  return results;
}
