/** Age text changes on shared ticks. Status does not wait for one: see `wakeIn`. */
const TICK_MS = 15_000;

export interface Ticker {
  subscribe: (listener: () => void) => () => void;
  /** Runs `onTick`, then tells the listeners. */
  tick: () => void;
  /** Brings the next tick forward. */
  wakeIn: (delayMs: number) => void;
}

/** One timer for any number of listeners. It runs only while there are some and the tab shows. */
export function createTicker(onTick: () => void): Ticker {
  const listeners = new Set<() => void>();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let dueMs = Infinity;

  function wakeIn(delayMs: number) {
    if (!listeners.size || document.hidden) return;
    const wantedMs = performance.now() + delayMs;
    if (wantedMs >= dueMs) return;
    dueMs = wantedMs;
    clearTimeout(timer);
    timer = setTimeout(tick, Math.min(delayMs, TICK_MS));
  }

  function tick() {
    clearTimeout(timer);
    dueMs = Infinity;
    wakeIn(TICK_MS);
    onTick();
    for (const listener of listeners) listener();
  }

  // Timers stand still during sleep; these are the first signs of waking.
  function listen(method: "addEventListener" | "removeEventListener") {
    document[method]("visibilitychange", tick);
    window[method]("focus", tick);
    tick();
  }

  return {
    tick,
    wakeIn,
    subscribe(listener) {
      if (listeners.add(listener).size === 1) listen("addEventListener");
      return () => {
        listeners.delete(listener);
        if (!listeners.size) listen("removeEventListener");
      };
    },
  };
}
