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
export function parsePlainSla(sla: PlainSla, advise: (text: unknown) => string): Limits | null {
  if (sla === "none") return null;
  const refuse = (text?: Duration): never => {
    throw new Error(`sla: cannot use ${JSON.stringify(sla)}; ${advise(text)}`);
  };
  const parse = <Unset extends null | undefined>(text: Duration | Unset) =>
    text == null ? text : parseDuration(text) || refuse(text);
  const { warnAfter, staleAfter } = typeof sla === "object" ? sla : { warnAfter: sla };
  return completeLimits(parse(warnAfter), parse(staleAfter)) ?? refuse();
}
