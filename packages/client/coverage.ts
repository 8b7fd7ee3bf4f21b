import { DAY_MS, HOUR_MS, parseCommonTimestamp, type SourceFreshness } from "../core/shared.js";
import type { Summary } from "./summary.js";

/** How much of a period the page's data can hold. */
export type Coverage = "full" | "partial" | "none" | "unknown";

type Dated = SourceFreshness & { asOf: string };

/** The readings of the page's data, for the sources with a limit. None if one has no usable time. */
function datedSources({ verdicts }: Summary): Dated[] {
  const sources = verdicts
    .filter((verdict) => verdict.hasSla)
    .map(({ onPage, ageText }) => (ageText ? onPage : null));
  return sources.every((source): source is Dated => Boolean(source?.asOf)) ? sources : [];
}

export function dataThrough(summary: Summary): string | null {
  const times = datedSources(summary).map((source) => source.asOf);
  return times.sort((a, b) => Date.parse(a) - Date.parse(b))[0] ?? null;
}

function coverageBy({ asOf, asOfDay, lastLoadedAt }: Dated, from: unknown, to: unknown): Coverage {
  const asOfMs = Date.parse(asOf);
  const [fromMs = NaN, toMs = NaN] = [from, to].map((value) => {
    const time = parseCommonTimestamp(value);
    // A bare date is a day in the source's zone, where the source's own values are dates.
    return time ? time.asOfMs + (time.asOfDay && asOfDay ? asOfMs - Date.parse(asOfDay) : 0) : NaN;
  });
  if (!(fromMs <= toMs)) return "unknown";
  if (!asOfDay) return fromMs > asOfMs ? "none" : toMs <= asOfMs ? "full" : "partial";

  // A day with a clock change has 23 or 25 hours, which only the bounds of whole days can tell.
  const isDayEnd = (atMs: number) =>
    toMs - fromMs >= DAY_MS - HOUR_MS && Math.abs(atMs - asOfMs - DAY_MS) === HOUR_MS;
  const dayEndMs = [fromMs, toMs].find(isDayEnd) ?? asOfMs + DAY_MS;
  const completeMs = Date.parse(lastLoadedAt ?? "") >= dayEndMs ? dayEndMs : asOfMs;
  return fromMs >= dayEndMs ? "none" : toMs <= completeMs ? "full" : "partial";
}

/** The least that any source covers of the period that starts at `from` and ends before `to`. */
export function coverage(summary: Summary, from: unknown, to: unknown): Coverage {
  const each = datedSources(summary).map((source) => coverageBy(source, from, to));
  const leastFirst = ["unknown", "none", "partial", "full"] as const;
  return leastFirst.find((amount) => each.includes(amount)) ?? "unknown";
}
