import { nextDeadlineMs, type ParsedReading } from "./reading.js";
import type { Tab } from "./tools.js";

/** Age text changes on shared ticks. Status does not wait for one: it changes at its deadline. */
const TICK_MS = 15_000;

export interface Ticker {
  subscribe: (listener: () => void) => () => void;
  /** Tells the listeners of a page, and sets the timer for the next tick or, if sooner, a deadline. */
  notify: (pageMs: number, readings?: ParsedReading[]) => void;
  /** Ticks at the deadlines of a lone badge too, until the result is called. */
  addDeadlines: (reading: ParsedReading) => () => void;
}

/** A feed's one timer. It runs only while something listens and the tab shows. */
export function createTicker(tab: Tab, nowMs: () => number, tick: () => void): Ticker {
  const listeners = new Set<() => void>();
  const added = new Set<ParsedReading>();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let stopWaking: (() => void) | undefined;
  let lastPageMs = 0;
  let dueMs = Infinity;

  function wakeAt(atMs: number) {
    clearTimeout(timer);
    dueMs = atMs;
    if (listeners.size && !tab.isHidden()) timer = setTimeout(tick, dueMs - nowMs());
  }

  return {
    subscribe(listener) {
      if (listeners.add(listener).size === 1) {
        // Timers stand still during sleep, and nothing has ticked while nobody listened.
        stopWaking = tab.onWake(tick);
        tick();
      }
      return () => {
        listeners.delete(listener);
        if (listeners.size) return;
        clearTimeout(timer);
        stopWaking?.();
      };
    },
    notify(pageMs, readings = []) {
      lastPageMs = pageMs;
      wakeAt(Math.min(nextDeadlineMs([...readings, ...added], pageMs) + 1, nowMs() + TICK_MS));
      for (const listener of listeners) listener();
    },
    addDeadlines(reading) {
      added.add(reading);
      const deadlineMs = nextDeadlineMs([reading], lastPageMs);
      if (deadlineMs < dueMs) wakeAt(deadlineMs + 1);
      return () => void added.delete(reading);
    },
  };
}
