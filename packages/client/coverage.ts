import { DAY_MS, HOUR_MS, parseCommonTimestamp, type SourceFreshness } from "../core/shared.js";
import type { Summary } from "./summary.js";

/** How much of a period the page's data can hold. */
export type Coverage = "full" | "partial" | "none" | "unknown";

type Dated = SourceFreshness & { asOf: string };

/** The readings of the page's data, for the sources with a limit. None if one has no usable time. */
function datedSources({ verdicts }: Summary): Dated[] {
  const sources = verdicts
    .filter((verdict) => verdict.hasSla)
    .map(({ onPage, age }) => (age.text ? onPage : null));
  return sources.every((source): source is Dated => Boolean(source?.asOf)) ? sources : [];
}

export function dataThrough(summary: Summary): string | null {
  const times = datedSources(summary).map((source) => source.syncedAt ?? source.asOf);
  return times.sort((a, b) => Date.parse(a) - Date.parse(b))[0] ?? null;
}

/** How long the day or the month is that a source's newest value names. */
function periodMsOf(day: string, month?: string | null): number {
  const start = new Date(day);
  return month ? new Date(day).setUTCMonth(start.getUTCMonth() + 1) - start.getTime() : DAY_MS;
}

function coverageBy(source: Dated, from: unknown, to: unknown): Coverage {
  const { asOf, asOfDay, asOfMonth, syncedAt, lastLoadedAt } = source;
  const asOfMs = Date.parse(asOf);
  const [fromMs = NaN, toMs = NaN] = [from, to].map((value) => {
    const time = parseCommonTimestamp(value);
    // A bare date is a day in the source's zone, where the source's own values are dates.
    return time ? time.asOfMs + (time.asOfDay && asOfDay ? asOfMs - Date.parse(asOfDay) : 0) : NaN;
  });
  if (!(fromMs <= toMs)) return "unknown";
  // A sync that found nothing shows that the time before it is complete.
  const throughMs = Date.parse(syncedAt ?? asOf);
  if (toMs <= throughMs) return "full";
  if (!asOfDay) return fromMs > throughMs ? "none" : "partial";

  // A day with a clock change has 23 or 25 hours, which only the bounds of whole days can tell.
  const plainEndMs = asOfMs + periodMsOf(asOfDay, asOfMonth);
  const isEnd = (atMs: number) =>
    toMs - fromMs >= DAY_MS - HOUR_MS && Math.abs(atMs - plainEndMs) === HOUR_MS;
  const endMs = [fromMs, toMs].find(isEnd) ?? plainEndMs;
  if (fromMs >= Math.max(endMs, throughMs)) return "none";
  return toMs <= endMs && Date.parse(lastLoadedAt ?? "") >= endMs ? "full" : "partial";
}

/** The least that any source covers of the period that starts at `from` and ends before `to`. */
export function coverage(summary: Summary, from: unknown, to: unknown): Coverage {
  const each = datedSources(summary).map((source) => coverageBy(source, from, to));
  const leastFirst = ["unknown", "none", "partial", "full"] as const;
  return leastFirst.find((amount) => each.includes(amount)) ?? "unknown";
}
