import type { Duration } from "./duration.js";

/** Warning after one limit and stale after another; `"2h"` is short for `{ warnAfter: "2h" }`. */
export type PlainSla = Duration | { warnAfter?: Duration; staleAfter?: Duration | null };

export interface Limits {
  warnAfterMs: number;
  /** Null: never stale. */
  staleAfterMs: number | null;
}

/** Fills in the limit that was left out. Null when there is no limit to start from. */
export function completeLimits(warnAfterMs?: number, staleAfterMs?: number | null): Limits | null {
  const firstMs = warnAfterMs ?? staleAfterMs;
  if (!firstMs) return null;
  return {
    warnAfterMs: firstMs,
    staleAfterMs: staleAfterMs === undefined ? Math.round(firstMs * 1.5) : staleAfterMs,
  };
}
