import { DAY_MS } from "./duration.js";

// The common forms of a time, which a badge reads in the browser. The server reads these first
// and adds rare forms and named zones, so the two cannot disagree.

export interface Timestamp {
  asOfMs: number;
  /** Set where the value has no time of day. For a month, it is the first. */
  asOfDay: string | null;
  /** Such as `"2026-06"`, where the value is only a month. */
  asOfMonth?: string;
  /** A time of day that carried no zone, so it is right only if `timeZone` is. */
  isWallTime?: true;
}

export type TimeFields = Partial<
  Record<"year" | "month" | "day" | "hour" | "minute" | "second" | "fraction" | "zone", string>
>;

/** A time as it was written: epoch milliseconds, or what a calendar and a clock showed. */
export type WrittenTime = number | TimeFields;

export type TimeFault = "placeholder" | "far-future" | "impossible" | "unknown-zone";

export const MAX_TIMESTAMP_LENGTH = 100;

const ISO =
  /^(?<year>\d{4,7})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?:(?:T|\s+)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d*))?)?\s*(?<zone>z|utc?|gmt|[+-][\d:]+)?)?$/i;
const DATE_KEY =
  /^(?<year>19[7-9]\d|20\d\d|9999)(?<month>\d\d)(?<day>\d\d)(?:(?<hour>\d\d)(?:(?<minute>\d\d)(?:(?<second>\d\d)(?<fraction>\d{3})?)?)?)?$/;
const MONTH = /^(?<year>\d{4})(?:[-/]|-?M)(?<month>\d\d?)$/i;
/** Not in the years 2001 to 2012: `200611` could as well be a day of 2020. */
const MONTH_KEY = /^(?!200[1-9]|201[0-2])(?<year>19[7-9]\d|20\d\d|9999)(?<month>0[1-9]|1[0-2])$/;
/** Ten digits are otherwise epoch seconds, which do not look like this before May 2033. */
const HOUR_KEY = /^20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])$/;
/** Seconds, ms, µs or ns, with the digits that they have between 2001 and 2286. */
const EPOCH = /^[1-9]\d{9}(\d{3}){0,3}$/;

export const NUMBER = /^-?\d+(\.\d*)?(e[+-]?\d+)?$/i;

/** Works on the digits, because nanoseconds do not fit a double. */
function splitNumber(text: string): WrittenTime | undefined {
  if (Number(text) === 0) return 0;
  const [whole = "", fraction = ""] = (/e/i.test(text) ? String(Number(text)) : text).split(".");
  const isWhole = !Number(fraction);
  if (EPOCH.test(whole) && !(isWhole && HOUR_KEY.test(whole))) {
    return Number((whole + fraction).padEnd(13, "0").slice(0, 13));
  }
  return isWhole || whole.length > 8
    ? (DATE_KEY.exec(whole) ?? MONTH_KEY.exec(text))?.groups
    : undefined;
}

/** Takes apart a `Date`, ISO-like text, an epoch or a key such as `20260615` or `202606`. */
export function splitCommonForm(value: unknown): WrittenTime | undefined {
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? undefined : value.getTime();
  if (!["string", "number", "bigint"].includes(typeof value)) return undefined;
  const text = String(value).trim();
  if (text.length > MAX_TIMESTAMP_LENGTH) return undefined;
  return NUMBER.test(text) ? splitNumber(text) : (ISO.exec(text) ?? MONTH.exec(text))?.groups;
}

/** The instant at which clocks at an offset showed a time. Null for any other kind of zone. */
export function fromOffset(wallMs: number, zone = "Z"): number | null {
  if (/^(z|utc?|gmt)$/i.test(zone)) return wallMs;
  const [, sign, hours, minutes = 0, seconds = 0] =
    /^([+-])(\d\d?)(?::?([0-5]\d))?(?::([0-5]\d))?$/.exec(zone) ?? [];
  const offsetMs = ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
  return Number(hours) <= 18 ? wallMs + (sign === "-" ? offsetMs : -offsetMs) : null;
}

/** `toInstant` places a wall time in the zone that was written, or in its own if none was. */
export function resolveTime(
  written: WrittenTime,
  toInstant: (wallMs: number, zone: string | undefined) => number | null,
): Timestamp | TimeFault {
  if (typeof written === "number") return { asOfMs: written, asOfDay: null };
  const field = (name: keyof TimeFields): number =>
    Number(written[name] ?? (name === "day" ? 1 : 0));
  const year = field("year");
  if (year <= 1) return "placeholder";
  if (year > 9999) return "far-future";
  const shown = [field("month") - 1, field("day"), field("hour"), field("minute"), field("second")];
  const millisecond = Number((written.fraction ?? "").padEnd(3, "0").slice(0, 3));
  const wall = new Date(Date.UTC(year, ...shown, millisecond));
  // A field that is out of range rolls over, as 30 February does into March.
  const kept = [
    wall.getUTCMonth(),
    wall.getUTCDate(),
    wall.getUTCHours(),
    wall.getUTCMinutes(),
    wall.getUTCSeconds(),
  ];
  if (year < 1000 || kept.some((value, at) => value !== shown[at])) return "impossible";
  const asOfMs = toInstant(wall.getTime(), written.zone);
  if (asOfMs === null) return "unknown-zone";
  if (written.hour) return { asOfMs, asOfDay: null, ...(!written.zone && { isWallTime: true }) };
  const asOfDay = wall.toISOString().slice(0, 10);
  return { asOfMs, asOfDay, ...(!written.day && { asOfMonth: asOfDay.slice(0, 7) }) };
}

/** What databases give in place of no time: year 1, or the start of 1900 or 1970 in any zone. */
export function isPlaceholder(instantMs: number): boolean {
  return (
    new Date(instantMs).getUTCFullYear() <= 1 ||
    [0, Date.UTC(1900, 0)].some((zeroMs) => Math.abs(instantMs - zeroMs) < DAY_MS)
  );
}

/** The server's reading of a value in a common form, in UTC if it has no zone. Otherwise null. */
export function parseCommonTimestamp(value: unknown): Timestamp | null {
  const written = splitCommonForm(value);
  const read = written && resolveTime(written, fromOffset);
  return typeof read === "object" && !isPlaceholder(read.asOfMs) ? read : null;
}
