import { evidenceOf, type Evidence, type Reason, type SourceFreshness } from "../core/shared.js";

/** A source with its instants parsed, once per answer rather than once per tick. */
export type Reading = Evidence & { source: SourceFreshness };

export function readingOf(source: SourceFreshness): Reading {
  return { source, ...evidenceOf(source) };
}

/** A source of which nothing is known. */
export function blankSource(id: string, reason: Reason): SourceFreshness {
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
    problem: { reason, meaning: "No usable time was found." },
  };
}

/** A missing time compares as 0, so any time is newer than none. */
export function isNewer(reading: Reading, than: Reading): boolean {
  return reading.asOfMs! > than.asOfMs!;
}

/** Null for what is no time. */
export const toJson = (at: string | number): string | null => new Date(at).toJSON();

/** The same source with its newest record and its deadlines moved back. */
export function earlierBy(source: SourceFreshness, durationMs: number): Reading {
  const move = (iso: string | null) => toJson(Date.parse(iso!) - durationMs);
  return readingOf({
    ...source,
    asOf: move(source.asOf),
    warnAt: move(source.warnAt),
    staleAt: move(source.staleAt),
  });
}
