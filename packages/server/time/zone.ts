import { Temporal } from "temporal-polyfill";
import * as v from "valibot";
import { fix } from "../config/options.js";

// A "wall" time is what a clock in some zone shows, as epoch milliseconds read as if in UTC.

function inZone(instantMs: number, timeZone: string): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(instantMs).toZonedDateTimeISO(timeZone);
}

export function isTimeZone(name: unknown): name is string {
  // Offsets are refused: they miss daylight saving time, and their sign differs between tools.
  if (typeof name !== "string" || !/^[a-z]/i.test(name)) return false;
  try {
    inZone(0, name);
    return true;
  } catch {
    return false;
  }
}

export const timeZoneOption = v.optional(
  v.custom<string>(
    (name) => name === "UTC" || isTimeZone(name),
    fix('use an IANA zone such as "Europe/Berlin" or "UTC"'),
  ),
  "UTC",
);

export function toWall(instantMs: number, timeZone: string): number {
  if (timeZone === "UTC") return instantMs;
  return instantMs + inZone(instantMs, timeZone).offsetNanoseconds / 1e6;
}

/**
 * The first instant at which a zone's clocks have reached a wall time: the earlier pass of a
 * repeated hour, and the moment of the change for a skipped one.
 */
export function fromWall(wallMs: number, timeZone: string): number {
  if (timeZone === "UTC") return wallMs;
  const wall = inZone(wallMs, "UTC").toPlainDateTime();
  const zoned = wall.toZonedDateTime(timeZone, { disambiguation: "earlier" });
  const skipped = zoned.epochMilliseconds + zoned.offsetNanoseconds / 1e6 !== wallMs;
  return ((skipped && zoned.getTimeZoneTransition("next")) || zoned).epochMilliseconds;
}

/** Such as `2026-06-15T14:00:00.000+02:00`. */
export function toOffsetIso(instantMs: number, timeZone: string): string {
  return inZone(instantMs, timeZone).toString({ timeZoneName: "never", fractionalSecondDigits: 3 });
}
