import { parseDuration, type Duration } from "./duration.js";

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

/** The limits of an SLA given outside the server's options, or null for `"none"`. */
export function parsePlainSla(sla: PlainSla): Limits | null {
  if (sla === "none") return null;
  const { warnAfter, staleAfter, ...rest } = typeof sla === "object" ? sla : { warnAfter: sla };
  const warnMs = parseDuration(warnAfter) ?? undefined;
  const limits = completeLimits(
    warnMs,
    staleAfter == null ? staleAfter : parseDuration(staleAfter),
  );
  if (
    !limits ||
    (warnAfter != null && !warnMs) ||
    (staleAfter != null && limits.warnAfterMs > (limits.staleAfterMs ?? 0)) ||
    Object.keys(rest).length
  ) {
    throw new Error(`sla: cannot read ${JSON.stringify(sla)}; try "5m" or "2h"`);
  }
  return limits;
}
