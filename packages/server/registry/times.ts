import type { Source } from "../config/source.js";
import { NO_DEADLINES, type Deadlines } from "../sla/sla.js";
import type { Reading } from "./reading.js";

/** A reading's instants under one SLA, with what it takes from a late upstream source. */
export interface Times extends Deadlines {
  asOfMs: number | null;
  /** Where a sync is later than `asOf`. The age and the deadlines then go by it. */
  syncedAtMs: number | null;
  lastLoadedAtMs: number | null;
  /** The deadlines of its own newest record or sync, whatever it was built from. */
  own: Deadlines;
}

export const NO_TIMES: Times = {
  ...NO_DEADLINES,
  asOfMs: null,
  syncedAtMs: null,
  lastLoadedAtMs: null,
  own: NO_DEADLINES,
};

export function earlier(aMs: number | null, bMs: number | null): number | null {
  return aMs === null || bMs === null ? (aMs ?? bMs) : Math.min(aMs, bMs);
}

/** The time at which rows are judged: a sync speaks for them for up to `quietFor` after the newest. */
export function judgedAt(
  { sync }: Source,
  asOfMs: number | null,
  lastSyncMs: number | undefined,
): number | null {
  if (asOfMs === null || !sync || lastSyncMs === undefined) return asOfMs;
  return Math.max(asOfMs, Math.min(lastSyncMs, asOfMs + sync.quietForMs));
}

/** `own` are the deadlines of `judgedAtMs`. */
export function timesOf(reading: Reading, judgedAtMs: number | null, own: Deadlines): Times {
  const { asOfMs, lastLoadedAtMs, lineage } = reading;
  const { dueAtMs, warnAtMs, staleAtMs } = own;
  if (!lineage?.late || asOfMs === null || judgedAtMs === null) {
    const syncedAtMs = judgedAtMs === asOfMs ? null : judgedAtMs;
    return { asOfMs, syncedAtMs, lastLoadedAtMs, dueAtMs, warnAtMs, staleAtMs, own };
  }
  const { late, builtAtMs } = lineage;
  const inheritedMs = Math.min(judgedAtMs, late.asOfMs);
  const hasLimit = warnAtMs !== null;
  return {
    asOfMs: Math.min(asOfMs, inheritedMs),
    syncedAtMs: inheritedMs > asOfMs ? inheritedMs : null,
    lastLoadedAtMs: builtAtMs,
    dueAtMs,
    warnAtMs: hasLimit ? earlier(warnAtMs, late.warnAtMs) : null,
    staleAtMs: hasLimit ? earlier(staleAtMs, late.staleAtMs) : null,
    own,
  };
}
