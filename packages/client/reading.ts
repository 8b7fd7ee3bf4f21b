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
  /** The `now` of its snapshot. */
  answeredMs: number;
  /** It stands for data that was loaded before it, so it is the same as no later reading. */
  isOlderData?: boolean;
}

/** By source id. */
export type ParsedReadings = ReadonlyMap<string, ParsedReading>;

export function readingOf(source: SourceFreshness, answeredMs = 0): ParsedReading {
  return { source, answeredMs, ...evidenceOf(source) };
}

export function readingsOf(snapshot: FreshnessSnapshot): ParsedReadings {
  const answeredMs = Date.parse(snapshot.now);
  return new Map(snapshot.sources.map((source) => [source.id, readingOf(source, answeredMs)]));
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

/** What tells one state of the data from another where there is no revision. A sync does not. */
function outlineOf({ source: { asOf, lastLoadedAt, problem } }: ParsedReading, hasSync: boolean) {
  return [Date.parse(asOf ?? ""), !hasSync && lastLoadedAt, !asOf && problem?.reason].join();
}

/** Whether two readings are of different data. A failed check is no change. */
export function hasChanged(held: ParsedReading, latest: ParsedReading): boolean {
  const [before, now] = [held.source, latest.source];
  if (!describesData(latest) && !now.revision) return false;
  if (held.isOlderData) return true;
  if (before.revision && now.revision) return before.revision !== now.revision;
  const hasSync = Boolean(before.syncedAt || now.syncedAt);
  return outlineOf(held, hasSync) !== outlineOf(latest, hasSync);
}

/** Whether data came with a check that was made after the one that the last answer told of. */
export function isAhead(held: ParsedReading, latest: ParsedReading): boolean {
  const [heldAt, latestAt] = [held.source.measuredAt, latest.source.measuredAt];
  // A table with no rows has no `measuredAt`.
  return heldAt && latestAt
    ? Date.parse(heldAt) > Date.parse(latestAt)
    : held.answeredMs > latest.answeredMs;
}

/** The best that can be said of data that was fetched at some moment, given a later reading. */
export function asFetchedAt(reading: ParsedReading, fetchedMs: number): ParsedReading {
  const { source, asOfMs, warnAtMs, staleAtMs } = reading;
  // Records can be older than their load. With no load time, it may have come just before the check.
  const loadedMs = source.lastLoadedAt
    ? Date.parse(source.lastLoadedAt)
    : Date.parse(source.measuredAt ?? "") - MINUTE_MS;
  const recordMs = Date.parse(source.asOf ?? "");
  if (!(recordMs > fetchedMs || loadedMs > fetchedMs)) return reading;
  const gapMs = (asOfMs ?? 0) - fetchedMs;
  const earlier = (atMs: number | null) => toIso(atMs && atMs - gapMs);
  const times = gapMs > 0 && {
    ...(recordMs > fetchedMs
      ? { asOf: toIso(fetchedMs), asOfDay: null, asOfMonth: null, syncedAt: null }
      : { syncedAt: toIso(fetchedMs) }),
    warnAt: earlier(warnAtMs),
    staleAt: earlier(staleAtMs),
  };
  return { ...readingOf({ ...source, ...times, lastLoadedAt: null }), isOlderData: true };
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
