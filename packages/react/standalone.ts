import { parsePlainSla, type PlainSla } from "../core/limits.js";
import { toIso } from "../core/snapshot.js";
import { MAX_DRIFT_MS } from "../core/status.js";
import { blankSource, readingOf, type Reading } from "./reading.js";

export type Timestamp = Date | string | number | null | undefined;

const ISO = /^(\d{4}-\d\d-(\d\d))(?:[T ]([\d:.]+) ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?)?$/i;

/** The reading behind a badge that was given its own `asOf`. */
export function standaloneReading(asOf: Timestamp, sla: PlainSla, nowMs: number): Reading {
  const limits = parsePlainSla(sla);
  const source = blankSource("", "unreadable-timestamp", "The time is missing or unreadable.");
  let asOfMs = Number(asOf);
  if (typeof asOf === "string") {
    // Date.parse alone would read a missing zone as the viewer's, and 30 February as March.
    const [, day = "", dayOfMonth, time, hours = "+00", minutes = "00"] =
      ISO.exec(asOf.trim()) ?? [];
    const isRealDay = new Date(day).getUTCDate() === Number(dayOfMonth);
    asOfMs = isRealDay ? Date.parse(`${day}T${time ?? "00:00"}${hours}:${minutes}`) : NaN;
    source.asOfDay = isRealDay && !time ? day : null;
  } else if (typeof asOf === "number" && asOf < 1e11) {
    // As milliseconds this would be 1973 at the latest.
    asOfMs *= 1000;
  }

  if (asOfMs > nowMs + MAX_DRIFT_MS) {
    return readingOf(blankSource("", "future-timestamp", "The time is in the future."));
  }
  if (asOfMs > 0) {
    const after = (limitMs?: number | null) => toIso(limitMs ? asOfMs + limitMs : null);
    source.asOf = toIso(asOfMs);
    source.warnAt = after(limits?.warnAfterMs);
    source.staleAt = after(limits?.staleAfterMs);
    source.hasSla = limits !== null;
    source.problem = null;
  }
  return readingOf(source);
}
