import { DAY_MS, HOUR_MS, MAX_DRIFT_MS } from "../../core/shared.js";
import { isOver, overAtMs, type Definition, type Rhythm } from "./succession.js";

/** A monitor's pass. */
export interface Pass {
  /** The period that it was given. */
  everyMs: number;
  /** Null for a job that something else runs, whose rhythm has to be learnt. */
  nextAtMs: number | null;
}

/** What an instance says of itself when it renews. */
export type Renewal = Pick<
  Definition,
  "key" | "name" | "source" | "kind" | "digest" | "place" | "site" | "retentionMs"
>;

const MISSED_PASSES = 3;
/** A job may be a daily one, until its first passes have shown otherwise. */
const FIRST_PASSES = 2;
const FIRST_PASSES_WAIT_MS = 26 * HOUR_MS;
const MAX_WAIT_MS = 8 * DAY_MS;
/** Instances that share a key may differ in retention, and the longest holds for this long. */
const RETENTION_HOLDS_MS = 30 * DAY_MS;

const NO_RHYTHM: Rhythm = { passes: null, passedAtMs: null, passGapMs: null, awaitedUntilMs: null };

function rhythmAfter(last: Rhythm, { everyMs, nextAtMs }: Pass, nowMs: number): Rhythm {
  const sinceLastMs = Math.min(Math.max(0, nowMs - (last.passedAtMs ?? nowMs)), MAX_WAIT_MS);
  // A long gap, such as a night without runs, is forgotten after seven times its length.
  const learntMs = Math.max(sinceLastMs, (last.passGapMs ?? 0) - sinceLastMs / 7);
  const passGapMs = Math.ceil(nextAtMs === null ? Math.max(everyMs, learntMs) : everyMs);
  const passes = (last.passes ?? 0) + 1;
  const firstMs = passes <= FIRST_PASSES ? FIRST_PASSES_WAIT_MS : 0;
  const leastMs = nextAtMs === null ? firstMs : nextAtMs - nowMs + everyMs;
  const waitMs = Math.max(leastMs, Math.min(MISSED_PASSES * passGapMs, MAX_WAIT_MS));
  return { passes, passedAtMs: nowMs, passGapMs, awaitedUntilMs: Math.ceil(nowMs + waitMs) };
}

function retentionAfter(
  last: Definition | undefined,
  retentionMs: number | null,
  nowMs: number,
): Pick<Definition, "retentionMs" | "retentionAtMs"> {
  if (last?.retentionAtMs == null || (last.retentionMs ?? 0) <= (retentionMs ?? 0)) {
    return { retentionMs, retentionAtMs: nowMs };
  }
  // Only time in use counts, or a jump of the clock would end the longer one.
  const retentionAtMs = isAfterBreak(last, nowMs) ? nowMs : last.retentionAtMs;
  return nowMs - retentionAtMs < RETENTION_HOLDS_MS
    ? { retentionMs: last.retentionMs, retentionAtMs }
    : { retentionMs, retentionAtMs: nowMs };
}

/** A long silence and a clock that jumped look the same. */
function isAfterBreak(last: Definition, nowMs: number): boolean {
  return nowMs > overAtMs(last) + DAY_MS || nowMs < last.renewedAtMs - DAY_MS;
}

/** A definition as it is after an instance has renewed it. */
export function renewed(
  stored: Definition | undefined,
  renewal: Renewal,
  pass: Pass | undefined,
  nowMs: number,
): Definition {
  const last = stored?.kind === "version-1" ? undefined : stored;
  const hasLapsed = last && (isOver(last, nowMs) || last.renewedAtMs > nowMs + MAX_DRIFT_MS);
  const { passes, passedAtMs, passGapMs, awaitedUntilMs } = last ?? NO_RHYTHM;
  const rhythm = { passes, passedAtMs, passGapMs, awaitedUntilMs };
  return {
    ...renewal,
    ...(pass ? rhythmAfter(rhythm, pass, nowMs) : rhythm),
    ...retentionAfter(last, renewal.retentionMs, nowMs),
    place: renewal.place ?? last?.place ?? null,
    site: renewal.site ?? last?.site ?? null,
    sinceMs: last && !isAfterBreak(last, nowMs) ? Math.min(last.sinceMs, nowMs) : nowMs,
    renewedAtMs: nowMs,
    resumedAtMs: hasLapsed ? nowMs : (last?.resumedAtMs ?? null),
  };
}
