import * as v from "valibot";
import { DAY_MS, fromOffset, MINUTE_MS } from "../../core/shared.js";
import { fix } from "../config/options.js";

// A "wall" time is what a clock in some zone shows, as epoch milliseconds read as if in UTC.

/** `Intl` also takes abbreviations that stand for several zones, such as CST and IST. */
const ABBREVIATION = /^(?!CET|EET|EST|GMT|HST|MET|MST|UCT|WET)[a-z]{2}T$/i;

/** By lower-case name, so that it is no larger than the list of zones. */
const offsetFormats = new Map<string, Intl.DateTimeFormat>();

/** Throws for a zone that does not exist. */
function offsetAt(instantMs: number, timeZone: string): number {
  if (timeZone === "UTC") return 0;
  const name = timeZone.toLowerCase();
  const format =
    offsetFormats.get(name) ??
    new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  offsetFormats.set(name, format);
  const [, offset] = format.format(instantMs).split("GMT");
  return -(fromOffset(0, offset || "Z") ?? NaN);
}

export function isTimeZone(name: unknown): name is string {
  // Offsets are refused: they miss daylight saving time, and their sign differs between tools.
  if (typeof name !== "string" || !/^[a-z]/i.test(name) || ABBREVIATION.test(name)) return false;
  try {
    offsetAt(0, name);
    return true;
  } catch {
    return false;
  }
}

export const timeZoneOption = v.optional(
  v.custom<string>(isTimeZone, fix('use an IANA zone such as "Europe/Berlin" or "UTC"')),
  "UTC",
);

export function toWall(instantMs: number, timeZone: string): number {
  return instantMs + offsetAt(instantMs, timeZone);
}

/**
 * The first instant at which a zone's clocks have reached a wall time: the earlier pass of a
 * repeated hour, and the moment of the change for a skipped one.
 */
export function fromWall(wallMs: number, timeZone: string): number {
  const byOldOffset = wallMs - offsetAt(wallMs - DAY_MS, timeZone);
  if (toWall(byOldOffset, timeZone) === wallMs) return byOldOffset;
  const byNewOffset = wallMs - offsetAt(wallMs + DAY_MS, timeZone);
  if (toWall(byNewOffset, timeZone) === wallMs) return byNewOffset;
  // The time was skipped. The change lies between the two, and is found by halving.
  let [beforeMs, afterMs] = [byNewOffset, byOldOffset];
  while (afterMs - beforeMs > 1) {
    const middleMs = Math.floor((beforeMs + afterMs) / 2);
    if (toWall(middleMs, timeZone) < wallMs) beforeMs = middleMs;
    else afterMs = middleMs;
  }
  return afterMs;
}

/** Such as `2026-06-15T14:00:00.000+02:00`. */
export function toOffsetIso(instantMs: number, timeZone: string): string {
  const offsetMs = Math.round(offsetAt(instantMs, timeZone) / MINUTE_MS) * MINUTE_MS;
  const offset = new Date(Math.abs(offsetMs)).toISOString().slice(11, 16);
  const wall = new Date(instantMs + offsetMs).toISOString();
  return wall.replace("Z", (offsetMs < 0 ? "-" : "+") + offset);
}
