import type { LateUpstream } from "./reading.js";
import type { Times } from "./times.js";

/** A stretch of time in which a reading shows that its source was in time, late, or short of rows. */
export interface Period {
  fromMs: number;
  toMs: number;
  late: LateUpstream | null;
  isLacking?: true;
}

/** A present or past reading of an upstream source, under its own SLA. */
export interface UpstreamReading extends Pick<
  Times,
  "asOfMs" | "lastLoadedAtMs" | "warnAtMs" | "staleAtMs"
> {
  measuredAtMs: number | null;
  hasProblem: boolean;
  /** The root cause, where it was itself built from late data. */
  upstreamId: string | null;
  /** From the first to the last check in a row that found rows missing. */
  lacking: Pick<Period, "fromMs" | "toMs"> | null;
}

/** Each is a change between in time and late, so this is days even for a source that hovers. */
const MAX_PERIODS = 50;

/** In time from its load until its `warnAt`, and late from then until it was taken. */
export function periodsOf(id: string, reading: UpstreamReading): Period[] {
  const { asOfMs, warnAtMs, staleAtMs, measuredAtMs, upstreamId } = reading;
  const lacking: Period[] = reading.lacking
    ? [{ ...reading.lacking, late: null, isLacking: true }]
    : [];
  if (asOfMs === null || warnAtMs === null) return lacking;
  const loadMs = reading.lastLoadedAtMs ?? asOfMs;
  const late = { id: upstreamId ?? id, asOfMs, warnAtMs, staleAtMs };
  // Lateness that came with a build says nothing of the build before.
  const lateFromMs = Math.max(warnAtMs + 1, upstreamId === null ? -Infinity : loadMs);
  return [
    { fromMs: loadMs, toMs: reading.hasProblem ? -Infinity : warnAtMs, late: null },
    { fromMs: lateFromMs, toMs: measuredAtMs ?? -Infinity, late },
    ...lacking,
  ].filter(({ fromMs, toMs }) => fromMs <= toMs);
}

/** Joins periods that overlap and say the same, and forgets the oldest. */
export function withPeriods(known: readonly Period[], added: readonly Period[]): Period[] {
  const periods = [...known];
  for (const period of added) {
    const at = periods.findLastIndex(
      ({ fromMs, toMs, late, isLacking }) =>
        isLacking === period.isLacking &&
        late?.warnAtMs === period.late?.warnAtMs &&
        fromMs <= period.toMs &&
        period.fromMs <= toMs,
    );
    const { fromMs, toMs } = periods[at] ?? period;
    const joined = { fromMs: Math.min(fromMs, period.fromMs), toMs: Math.max(toMs, period.toMs) };
    periods[at < 0 ? periods.length : at] = { ...period, ...joined };
  }
  return periods.slice(-MAX_PERIODS);
}

/** A backfill can make a later reading claim a time that an earlier one saw in trouble, so that wins. */
export function periodAt(periods: readonly Period[], atMs: number): Period | undefined {
  const covering = periods.filter(({ fromMs, toMs }) => fromMs <= atMs && atMs <= toMs);
  return (
    covering.find(({ late }) => late) ?? covering.find(({ isLacking }) => isLacking) ?? covering[0]
  );
}
