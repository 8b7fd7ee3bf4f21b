import type { Reason, SourceFreshness } from "../core/snapshot.js";
import { evidenceOf, type Evidence } from "../core/status.js";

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

export function isNewer(reading: Reading, than: Reading): boolean {
  return (reading.asOfMs ?? 0) > (than.asOfMs ?? 0);
}

/** Null for what is no time. */
export const toJson = (at: string | number): string | null => new Date(at).toJSON();

/** The same source with its newest record and its deadlines moved back. */
export function earlierBy({ source }: Reading, durationMs: number): Reading {
  const move = (iso: string | null) => toJson(Date.parse(iso!) - durationMs);
  const { asOf, warnAt, staleAt } = source;
  return readingOf({ ...source, asOf: move(asOf), warnAt: move(warnAt), staleAt: move(staleAt) });
}
