import { isCalm } from "../../core/shared.js";
import { NO_DEADLINES, type Deadlines } from "../sla/sla.js";
import type { Reading } from "./reading.js";

/** A reading's instants under one SLA, with what it takes from a late upstream source. */
export interface Times extends Deadlines {
  asOfMs: number | null;
  asOfDay: string | null;
  lastLoadedAtMs: number | null;
}

export const NO_TIMES: Times = {
  ...NO_DEADLINES,
  asOfMs: null,
  asOfDay: null,
  lastLoadedAtMs: null,
};

export function earlier(aMs: number | null, bMs: number | null): number | null {
  return aMs === null || bMs === null ? (aMs ?? bMs) : Math.min(aMs, bMs);
}

/** `own` are the deadlines of the reading's own `asOf`. */
export function timesOf(reading: Reading, own: Deadlines): Times {
  const { asOfMs, asOfDay, lastLoadedAtMs, lineage, problem } = reading;
  const { dueAtMs, warnAtMs, staleAtMs } = isCalm(problem) ? NO_DEADLINES : own;
  if (!lineage?.late || asOfMs === null)
    return { asOfMs, asOfDay, lastLoadedAtMs, dueAtMs, warnAtMs, staleAtMs };
  const { late, builtAtMs } = lineage;
  const hasLimit = warnAtMs !== null;
  return {
    asOfMs: Math.min(asOfMs, late.asOfMs),
    asOfDay: asOfMs <= late.asOfMs ? asOfDay : null,
    lastLoadedAtMs: builtAtMs,
    dueAtMs,
    warnAtMs: hasLimit ? earlier(warnAtMs, late.warnAtMs) : null,
    staleAtMs: hasLimit ? earlier(staleAtMs, late.staleAtMs) : null,
  };
}
