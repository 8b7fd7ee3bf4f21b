const CHECK_EVERY_MS = 5000;

interface Opening {
  _connecting?: boolean;
  connection?: { stream?: { destroy(error: Error): void } };
}

/** pg-pool has no public way to end a connect. Where these fields are missing, nothing is done. */
interface PoolInternals {
  options?: { connectionTimeoutMillis?: number };
  _clients?: Opening[];
  _pendingQueue?: { callback: unknown }[];
}

/**
 * By default pg waits for ever on a server that accepts a socket and says nothing, and that socket
 * keeps its place in the pool. This ends the connect made for `callback` after 5 to 10 seconds.
 * Call it just before `pool.connect(callback)`; it returns the function that stops watching.
 */
export function watchConnect(pool: object, callback: unknown): () => void {
  const internals = pool as PoolInternals;
  if (internals.options?.connectionTimeoutMillis || !internals._clients) return () => {};
  const earlier = [...internals._clients];
  let suspect: Opening | undefined;
  const timer = setInterval(() => {
    if (internals._pendingQueue?.some((waiter) => waiter.callback === callback)) return;
    // The pool opens connections in the order asked, so this one has hung at least as long as ours.
    const opening = internals._clients?.find((one) => one._connecting && !earlier.includes(one));
    if (opening === suspect) {
      opening?.connection?.stream?.destroy(new Error("the server did not answer a new connection"));
    }
    suspect = opening;
  }, CHECK_EVERY_MS);
  timer.unref();
  return () => clearInterval(timer);
}
