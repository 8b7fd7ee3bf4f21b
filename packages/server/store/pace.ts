const MAX_BUSY_MS = 25;

/**
 * SQLite and PGlite answer without a turn of the event loop, so a long run of statements would stop
 * every request. Awaited between statements, this gives such a turn when one is overdue.
 */
export function createPace(): () => Promise<void> {
  let turnAtMs = performance.now();
  return async () => {
    if (performance.now() - turnAtMs < MAX_BUSY_MS) return;
    await new Promise((resolve) => setTimeout(resolve));
    turnAtMs = performance.now();
  };
}
