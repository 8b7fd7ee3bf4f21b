import type { Reason, SourceFreshness } from "../core/snapshot.js";
import { evidenceOf, isWorse, judge, type Evidence, type Verdict } from "../core/status.js";

/** A source with its instants parsed, once per answer rather than once per tick. */
export interface Reading extends Evidence {
  source: SourceFreshness;
}

/** A reading at one moment. */
export interface Judged extends Reading, Verdict {
  /** The source has moved on, and this is the page's own, overdue reading. */
  isBehind: boolean;
}

export function readingOf(source: SourceFreshness): Reading {
  return { ...evidenceOf(source), source };
}

/** A source of which nothing is known. */
export function blankSource(id: string, reason: Reason, meaning: string): SourceFreshness {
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
    problem: { reason, meaning },
  };
}

export function isNewer(reading: Reading, than: Reading): boolean {
  return (reading.asOfMs ?? 0) > (than.asOfMs ?? 0);
}

/** Judges the latest reading, or the one that the page came with once that is overdue. */
export function judgeReading(latest: Reading, nowMs: number, onPage = latest): Judged {
  const status = judge(latest, nowMs);
  const pageStatus = judge(onPage, nowMs);
  const isBehind = isNewer(latest, onPage) && nowMs > (onPage.warnAtMs ?? Infinity);
  const showsPage = isBehind && isWorse(pageStatus, status);
  return {
    ...(showsPage ? onPage : latest),
    id: latest.source.id,
    status: showsPage ? pageStatus : status,
    isBehind,
  };
}

/** The next moment at which time alone changes a reading's status. */
export function nextChangeMs({ warnAtMs, staleAtMs }: Evidence, nowMs: number): number {
  return ([warnAtMs, staleAtMs].find((deadlineMs) => (deadlineMs ?? 0) >= nowMs) ?? Infinity) + 1;
}
