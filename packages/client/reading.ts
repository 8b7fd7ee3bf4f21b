import {
  evidenceOf,
  lacksRows,
  MINUTE_MS,
  toIso,
  type Evidence,
  type FreshnessSnapshot,
  type Problem,
  type SourceFreshness,
} from "../core/shared.js";

/** A source with its instants parsed, once for each answer rather than once for each tick. */
export interface ParsedReading extends Evidence {
  source: SourceFreshness;
  /** It stands for data that was loaded before it, so it is the same as no later reading. */
  isOutdated?: boolean;
}

/** By source id. */
export type ParsedReadings = ReadonlyMap<string, ParsedReading>;

export function readingOf(source: SourceFreshness): ParsedReading {
  return { source, ...evidenceOf(source) };
}

export function readingsOf(snapshot: FreshnessSnapshot): ParsedReadings {
  return new Map(snapshot.sources.map((source) => [source.id, readingOf(source)]));
}

/** A source of which nothing is known. */
export function blankSource(id: string, problem: Problem | null): SourceFreshness {
  return {
    id,
    label: id,
    owner: null,
    status: "unknown",
    asOf: null,
    asOfDay: null,
    lastLoadedAt: null,
    measuredAt: null,
    dueAt: null,
    warnAt: null,
    staleAt: null,
    hasSla: true,
    problem,
  };
}

/** Whether a reading says what the data is, if only that there is none. A failed check does not. */
export function describesData(reading: ParsedReading): boolean {
  return reading.asOfMs !== null || lacksRows(reading.source.problem?.reason);
}

/** Whether data that came with the reading `held` must be loaded again. */
export function hasChanged(held: ParsedReading, latest: ParsedReading): boolean {
  const { revision, lastLoadedAt } = held.source;
  const now = latest.source;
  if (!describesData(latest) && !now.revision) return false;
  return Boolean(
    held.isOutdated ||
    held.asOfMs !== latest.asOfMs ||
    (revision && now.revision
      ? revision !== now.revision
      : (lastLoadedAt ?? null) !== (now.lastLoadedAt ?? null)),
  );
}

/** The best that can be said of data that was fetched at some moment, given a later reading. */
export function asFetchedAt(reading: ParsedReading, fetchedMs: number): ParsedReading {
  const { source, asOfMs, warnAtMs, staleAtMs } = reading;
  const gapMs = (asOfMs ?? 0) - fetchedMs;
  // Records can be older than their load. With no load time, it may have come just before the check.
  const loadedMs = source.lastLoadedAt
    ? Date.parse(source.lastLoadedAt)
    : Date.parse(source.measuredAt ?? "") - MINUTE_MS;
  if (gapMs <= 0 && !(loadedMs > fetchedMs)) return reading;
  const earlier = (atMs: number | null) => toIso(atMs && atMs - gapMs);
  const times = gapMs > 0 && {
    asOf: earlier(asOfMs),
    asOfDay: null,
    warnAt: earlier(warnAtMs),
    staleAt: earlier(staleAtMs),
  };
  return { ...readingOf({ ...source, ...times, lastLoadedAt: null }), isOutdated: true };
}

/** The first deadline of some readings that has not passed, or `Infinity`. */
export function nextDeadlineMs(readings: Iterable<ParsedReading>, nowMs: number): number {
  let nextMs = Infinity;
  for (const { warnAtMs, staleAtMs } of readings) {
    for (const atMs of [warnAtMs, staleAtMs]) {
      if (atMs !== null && atMs >= nowMs) nextMs = Math.min(nextMs, atMs);
    }
  }
  return nextMs;
}
