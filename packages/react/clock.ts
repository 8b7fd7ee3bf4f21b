let sleptMs = 0;
let lastGapMs: number | undefined;

/**
 * Milliseconds on a stopwatch that never runs backwards and keeps counting through sleep.
 *
 * `performance.now()` stops while a laptop sleeps, and `Date.now()` can be set to anything. So a
 * forward jump of the date counts as sleep, and a backward one is ignored: both err towards older.
 */
export function stopwatchMs(): number {
  const steadyMs = performance.now();
  const gapMs = Date.now() - steadyMs;
  const jumpMs = gapMs - (lastGapMs ??= gapMs);
  // The two clocks round differently, which is no jump.
  if (Math.abs(jumpMs) > 500) {
    sleptMs += Math.max(jumpMs, 0);
    lastGapMs = gapMs;
  }
  return Math.round(steadyMs + sleptMs);
}
