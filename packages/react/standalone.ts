import { parsePlainSla, type PlainSla } from "../core/shared.js";
import { blankSource, readingOf, toJson, type Reading } from "./reading.js";

export type Timestamp = Date | string | number | null | undefined;

/** A day, then perhaps a time and a zone. */
const ISO = /^(.{10})([T ][\d:.]+)? ?(?:Z|UTC|([+-][\d:]+))?$/;

/** The reading behind a badge that was given its own `asOf`. */
export function standaloneReading(asOf: Timestamp, sla: PlainSla): Reading {
  const limits = parsePlainSla(sla);
  const source = blankSource("", "unreadable-timestamp");
  let asOfMs = Number(asOf);
  // As milliseconds, a smaller number would be 1973 at the latest.
  if (asOfMs < 1e11) asOfMs *= 1000;
  if (typeof asOf === "string") {
    // Date.parse alone would read a missing zone as the viewer's, and 30 February as March.
    const [, day = "", time, zone = "Z"] = ISO.exec(asOf.trim()) ?? [];
    asOfMs = toJson(day)?.startsWith(day) ? Date.parse(day + (time ?? "T00:00") + zone) : 0;
    if (asOfMs && !time) source.asOfDay = day;
  }
  if (asOfMs > 0 && (source.asOf = toJson(asOfMs))) {
    source.warnAt = toJson(asOfMs + (limits?.warnAfterMs ?? NaN));
    source.staleAt = toJson(asOfMs + (limits?.staleAfterMs ?? NaN));
    source.hasSla = Boolean(limits);
    source.problem = null;
  }
  return readingOf(source);
}
