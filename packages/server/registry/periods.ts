import type { LateUpstream } from "./reading.js";
import type { Times } from "./times.js";

/** A stretch of time in which a reading shows that its source was in time, late, or short of rows. */
export interface Period {
  fromMs: number;
  toMs: number;
  /** When a check first showed it. */
  seenAtMs: number;
  late: LateUpstream | null;
  isLacking?: true;
}

/** A present or past reading of an upstream source, under its own SLA. */
export interface UpstreamReading extends Pick<
  Times,
  "asOfMs" | "syncedAtMs" | "lastLoadedAtMs" | "warnAtMs" | "staleAtMs"
> {
  /** The first check that found these facts. */
  seenAtMs: number;
  /** The last. */
  measuredAtMs: number | null;
  hasProblem: boolean;
  /** The root cause, where it was itself built from late data. */
  upstreamId: string | null;
  /** From the first to the last check in a row that found rows missing. */
  lacking: Pick<Period, "fromMs" | "toMs"> | null;
}

/** Each is a change between in time and late, so this is days even for a source that hovers. */
const MAX_PERIODS = 50;

const isTrouble = ({ late, isLacking }: Period): boolean => Boolean(late ?? isLacking);

/** In time from its load or sync until its `warnAt`, and late from then until it was taken. */
export function periodsOf(id: string, reading: UpstreamReading): Period[] {
  const { syncedAtMs, warnAtMs, staleAtMs, seenAtMs, measuredAtMs, upstreamId } = reading;
  const lacking: Period[] = reading.lacking
    ? [{ ...reading.lacking, seenAtMs, late: null, isLacking: true }]
    : [];
  const asOfMs = syncedAtMs ?? reading.asOfMs;
  if (asOfMs === null || warnAtMs === null) return lacking;
  const loadMs = Math.max(reading.lastLoadedAtMs ?? asOfMs, syncedAtMs ?? -Infinity);
  const late = { id: upstreamId ?? id, asOfMs, warnAtMs, staleAtMs };
  // Lateness that came with a build says nothing of the build before.
  const lateFromMs = Math.max(warnAtMs + 1, upstreamId === null ? -Infinity : loadMs);
  return [
    { fromMs: loadMs, toMs: reading.hasProblem ? -Infinity : warnAtMs, seenAtMs, late: null },
    { fromMs: lateFromMs, toMs: measuredAtMs ?? -Infinity, seenAtMs, late },
    ...lacking,
  ].filter(({ fromMs, toMs }) => fromMs <= toMs);
}

/** Whether a period shows the source in time again after some trouble. */
function ends(trouble: Period, period: Period): boolean {
  return !isTrouble(period) && Math.min(period.seenAtMs, period.toMs) > trouble.toMs;
}

/** Joins periods that overlap and say the same, but not across trouble, and forgets the oldest. */
export function withPeriods(known: readonly Period[], added: readonly Period[]): Period[] {
  const periods = [...known];
  const trouble = known.findLast(isTrouble);
  for (const period of added) {
    const at = periods.findLastIndex(
      (other) =>
        other.isLacking === period.isLacking &&
        other.late?.warnAtMs === period.late?.warnAtMs &&
        other.fromMs <= period.toMs &&
        period.fromMs <= other.toMs &&
        (!trouble || ends(trouble, other) === ends(trouble, period)),
    );
    const { fromMs, toMs, seenAtMs } = periods[at] ?? period;
    periods[at < 0 ? periods.length : at] = {
      ...period,
      fromMs: Math.min(fromMs, period.fromMs),
      toMs: Math.max(toMs, period.toMs),
      seenAtMs,
    };
  }
  return periods.slice(-MAX_PERIODS);
}

/**
 * Rows that are dated before a check that did not find them say nothing of when they came. The
 * trouble that this check saw then lasts until they were seen:
 *
 *     11:50 the rows' date ── 11:59 seen late ── 12:00 the build ── 12:01 the rows are seen
 */
function troubleUntilSeen(periods: readonly Period[], atMs: number): Period | undefined {
  const before = periods.filter((period) => isTrouble(period) && period.toMs < atMs);
  const [trouble] = before.sort((a, b) => b.toMs - a.toMs);
  if (!trouble) return undefined;
  const after = periods.filter((period) => ends(trouble, period));
  const [recovery] = after.sort((a, b) => a.seenAtMs - b.seenAtMs);
  const isBackDated = recovery && recovery.fromMs < trouble.toMs;
  return isBackDated && atMs < recovery.seenAtMs ? trouble : undefined;
}

/** A backfill can make a later reading claim a time that an earlier one saw in trouble, so that wins. */
export function periodAt(periods: readonly Period[], atMs: number): Period | undefined {
  const covering = periods.filter(({ fromMs, toMs }) => fromMs <= atMs && atMs <= toMs);
  return (
    covering.find(({ late }) => late) ??
    covering.find(({ isLacking }) => isLacking) ??
    troubleUntilSeen(periods, atMs) ??
    covering[0]
  );
}
