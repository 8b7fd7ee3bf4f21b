import { DAY_MS } from "../core/shared.js";

/** One timer, which keeps the process alive while it is set. */
export interface Alarm {
  /** Rings at this time, unless it is already set for an earlier one. */
  setFor(atMs: number): void;
  clear(): void;
}

export function createAlarm(now: () => number, ring: () => void): Alarm {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let setForMs = Infinity;

  function clear(): void {
    clearTimeout(timer);
    setForMs = Infinity;
  }

  function setFor(atMs: number): void {
    if (atMs >= setForMs && timer) return;
    clear();
    setForMs = atMs;
    const waitMs = atMs - now();
    // A timer overflows after 24 days, which a monthly cron exceeds.
    timer = setTimeout(
      () => {
        timer = undefined;
        if (waitMs > DAY_MS) setFor(atMs);
        else ring();
      },
      Math.min(waitMs, DAY_MS),
    );
  }

  return { setFor, clear };
}
