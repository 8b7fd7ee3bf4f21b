import { MINUTE_MS } from "../core/shared.js";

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

/** The best estimate of the server's clock. */
export interface Clock {
  /** What is added to the stopwatch. Until the server has told its time, the viewer's is used. */
  offsetMs?: number;
  /** An answer is live only if its `now` is this or later. */
  liveMs: number;
  /** The last answer, if it was not live: its `now`, and when it was asked for on the stopwatch. */
  replayed?: [serverMs: number, sentMs: number];
}

export function timeOn({ offsetMs }: Clock): number {
  return offsetMs === undefined ? Date.now() : stopwatchMs() + offsetMs;
}

/** HTML can be hours old and the viewer's clock hours slow: the later of the two is safer. */
export function clockAfterPage(clock: Clock, serverMs: number): Clock {
  return {
    offsetMs: Math.max(serverMs, timeOn(clock)) - stopwatchMs(),
    liveMs: Math.max(serverMs, clock.liveMs),
  };
}

/**
 * An answer from before the last one was replayed by a cache, or comes from a server whose clock
 * had jumped ahead and was corrected. It is the second only if that clock is seen to run, and
 * agrees with the viewer's.
 */
export function clockAfterAnswer(clock: Clock, serverMs: number, sentMs: number): Clock {
  const { replayed, liveMs } = clock;
  const pace = replayed ? (serverMs - replayed[0]) / (sentMs - replayed[1]) : 0;
  const isCorrected = pace > 0.5 && pace < 2 && Math.abs(serverMs - Date.now()) < MINUTE_MS;
  if (serverMs >= liveMs || isCorrected) {
    return { offsetMs: serverMs - sentMs, liveMs: serverMs + 1 };
  }
  // The answer that set the clock may have been replayed too.
  return { ...clockAfterPage(clock, Date.now()), liveMs, replayed: [serverMs, sentMs] };
}
