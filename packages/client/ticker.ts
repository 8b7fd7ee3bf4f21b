import type { Tools } from "./tools.js";

/** Age text changes on shared ticks. Status does not wait for one: it changes at its deadline. */
const TICK_MS = 15_000;

export interface Ticker {
  subscribe: (listener: () => void) => () => void;
  /** Tells the listeners, and sets the timer for the next tick or, if sooner, a deadline. */
  notify: (deadlineMs: number) => void;
  /** Brings the next tick forward to just after a deadline. */
  wakeAfter: (deadlineMs: number) => void;
}

/** A client's one timer. It runs only while something listens and the tab shows. */
export function createTicker(tools: Tools, nowMs: () => number, tick: () => void): Ticker {
  const listeners = new Set<() => void>();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let stopWaking: (() => void) | undefined;
  let dueMs = Infinity;

  function wakeAt(atMs: number) {
    clearTimeout(timer);
    dueMs = atMs;
    if (listeners.size && !tools.isHidden()) timer = setTimeout(tick, dueMs - nowMs());
  }

  return {
    subscribe(listener) {
      if (listeners.add(listener).size === 1) {
        // Timers stand still during sleep, and nothing has ticked while nobody listened.
        stopWaking = tools.onWake(tick);
        tick();
      }
      return () => {
        listeners.delete(listener);
        if (listeners.size) return;
        clearTimeout(timer);
        stopWaking?.();
      };
    },
    notify(deadlineMs) {
      wakeAt(Math.min(deadlineMs + 1, nowMs() + TICK_MS));
      for (const listener of listeners) listener();
    },
    wakeAfter(deadlineMs) {
      if (deadlineMs < dueMs) wakeAt(deadlineMs + 1);
    },
  };
}
