import { parsePlainSla, type PlainSla } from "../core/limits.js";
import { toIso } from "../core/snapshot.js";
import { MAX_DRIFT_MS } from "../core/status.js";
import { blankSource, readingOf, type Reading } from "./reading.js";

export type Timestamp = Date | string | number | null | undefined;

function parseTimestamp(asOf: Timestamp): number {
  // As milliseconds, a smaller number would be 1973 at the latest.
  if (typeof asOf !== "string") return Number(asOf) * (Number(asOf) < 1e11 ? 1000 : 1);
  // Date.parse alone would read a missing zone as the viewer's, and 30 February as March.
  const day = asOf.slice(0, 10);
  if (!new Date(day).toJSON()?.startsWith(`${day}T`)) return NaN;
  return Date.parse(/[T ][\d:.]+$/i.test(asOf) ? `${asOf}Z` : asOf);
}

/** The reading behind a badge that was given its own `asOf`. */
export function standaloneReading(asOf: Timestamp, sla: PlainSla, nowMs: number): Reading {
  const limits = parsePlainSla(sla);
  const given = typeof asOf === "string" ? asOf.trim() : asOf;
  const asOfMs = parseTimestamp(given);
  const isFuture = asOfMs > nowMs + MAX_DRIFT_MS;
  const after = (limitMs?: number | null) => toIso(limitMs ? asOfMs + limitMs : null);
  return readingOf({
    ...blankSource("", isFuture ? "future-timestamp" : "unreadable-timestamp"),
    ...(asOfMs > 0 &&
      !isFuture && {
        asOf: toIso(asOfMs),
        asOfDay: (given as string).length === 10 ? (given as string) : null,
        warnAt: after(limits?.warnAfterMs),
        staleAt: after(limits?.staleAfterMs),
        hasSla: limits !== null,
        problem: null,
      }),
  });
}
