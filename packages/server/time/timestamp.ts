import { MAX_DRIFT_MS, MINUTE_MS } from "../../core/shared.js";
import { diagnose, type Diagnosis } from "../problems.js";
import { fromWall, isTimeZone } from "./zone.js";

export interface Timestamp {
  asOfMs: number;
  /** Set where the value is only a date. */
  asOfDay: string | null;
  /** A time of day that carried no zone, so it is right only if `timeZone` is. */
  isWallTime?: true;
}

type Outcome = Timestamp | Diagnosis;
type Fields = Partial<Record<string, string>>;

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MONTH = `(?<monthName>${MONTHS.join("|")})[a-z]*\\.?`;
const WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\\s+)?";
const ZONE = "(?:\\s*(?<zone>[a-z+-].*))?";
const TIME =
  "(?:(?:T|,?\\s+)(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?" +
  `(?:\\s*(?<half>[ap])m\\b)?${ZONE})?`;

/** Every form in which day and month cannot be swapped. */
const FORMS = [
  `(?<year>\\d{4,7})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)${TIME}`,
  `(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)(?:[T_ ]?(?<hour>\\d\\d)(?<minute>\\d\\d)(?<second>\\d\\d)?(?:\\.(?<fraction>\\d+))?${ZONE})?`,
  `${WEEKDAY}(?<day>\\d\\d?)[ -]${MONTH}[ -](?<year>\\d{4})${TIME}`,
  `${WEEKDAY}${MONTH}\\s+(?<day>\\d\\d?),?\\s+(?<year>\\d{4})${TIME}`,
].map((form) => new RegExp(`^${form}$`, "i"));

/** An offset, with the zone's name after it as Java, Go and JavaScript print it. */
const OFFSET =
  /^(?:utc|gmt)?\s*([+-])(\d\d?)(?::?([0-5]\d))?(?::([0-5]\d))?(?:\s*\[.*\]|\s+\(.*\)|\s+[a-z]+)?$/i;

/** The digits that an epoch number has between 2001 and 2286, in s, ms, µs and ns. */
const EPOCH_DIGITS = [10, 13, 16, 19];
const MAX_LENGTH = 100;

const UNREADABLE = diagnose("unreadable-timestamp");
const FUTURE = diagnose("future-timestamp");
const NO_ROWS = diagnose("no-rows");
const NOT_AN_EPOCH = diagnose("unreadable-timestamp", {
  meaning: "The value is a number that is not a date or an epoch time, such as a row id.",
  fix: "Point this source at a time column.",
});
const SWAPPABLE = diagnose("unreadable-timestamp", {
  meaning: "The value is a date in which day and month could be swapped.",
  fix: "Store it year first, or convert it with an expression.",
});
const UNKNOWN_ZONE = diagnose("unreadable-timestamp", {
  meaning: "The value's time zone is unknown or could mean several.",
  fix: "Store an offset such as +02:00.",
});
const IMPOSSIBLE = diagnose("unreadable-timestamp", {
  meaning: "The value is a day or time that does not exist.",
  fix: "Correct the row, or leave it out with a filter.",
});

function toInstant(wallMs: number, zone: string | undefined, timeZone: string): number | null {
  if (zone === undefined) return fromWall(wallMs, timeZone);
  if (/^(z|\+00:00|utc?|gmt)(\[.*\])?$/i.test(zone)) return wallMs;
  const [, sign, hours, minutes = 0, seconds = 0] = OFFSET.exec(zone) ?? [];
  if (Number(hours) <= 18) {
    const offsetMs = (Number(hours) * 60 + Number(minutes)) * MINUTE_MS + Number(seconds) * 1000;
    return sign === "-" ? wallMs + offsetMs : wallMs - offsetMs;
  }
  // Only Area/City names: abbreviations such as CST and IST each stand for several zones.
  return zone.includes("/") && isTimeZone(zone) ? fromWall(wallMs, zone) : null;
}

function readFields(fields: Fields, timeZone: string): Outcome {
  const year = Number(fields.year);
  if (year <= 1) return NO_ROWS;
  if (year > 9999) return FUTURE;
  const { monthName, half } = fields;
  const month = monthName ? MONTHS.indexOf(monthName.toLowerCase()) : Number(fields.month) - 1;
  const day = Number(fields.day);
  const minute = Number(fields.minute ?? 0);
  const second = Number(fields.second ?? 0);
  let hour = Number(fields.hour ?? 0);
  if (hour > (half ? 12 : 23) || minute > 59 || second > 59) return IMPOSSIBLE;
  if (half) hour = (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0);

  const millisecond = Number((fields.fraction ?? "").slice(0, 3).padEnd(3, "0"));
  const wall = new Date(Date.UTC(year, month, day, hour, minute, second, millisecond));
  if (year < 1000 || wall.getUTCMonth() !== month || wall.getUTCDate() !== day) return IMPOSSIBLE;
  const asOfMs = toInstant(wall.getTime(), fields.zone, timeZone);
  if (asOfMs === null) return UNKNOWN_ZONE;
  if (fields.hour === undefined) return { asOfMs, asOfDay: wall.toISOString().slice(0, 10) };
  return { asOfMs, asOfDay: null, ...(fields.zone === undefined && { isWallTime: true }) };
}

function readText(text: string, timeZone: string): Outcome | undefined {
  for (const form of FORMS) {
    const fields = form.exec(text)?.groups;
    if (fields) return readFields(fields, timeZone);
  }
  return undefined;
}

/** Works on the digits, because nanoseconds do not fit a double. */
function readNumber(text: string, timeZone: string): Outcome {
  const [whole = "", fraction = ""] = (/e/i.test(text) ? String(Number(text)) : text).split(".");
  if (Number(text) === 0) return NO_ROWS;
  if (EPOCH_DIGITS.includes(whole.length) && /^[1-9]\d+$/.test(whole)) {
    return { asOfMs: Number((whole + fraction).padEnd(13, "0").slice(0, 13)), asOfDay: null };
  }
  const isDateKey =
    /^(19[7-9]\d|20\d\d|9999)/.test(whole) && (whole.length > 8 || !Number(fraction));
  return (isDateKey && readText(whole, timeZone)) || NOT_AN_EPOCH;
}

/**
 * Reads every timestamp, whatever its origin. `timeZone` is the zone of a value that carries none;
 * the process's own zone plays no part.
 */
export function parseTimestamp(value: unknown, timeZone: string): Outcome {
  if (value === null) return NO_ROWS;
  if (value instanceof Date) {
    if (Number.isNaN(value.getTime())) return UNREADABLE;
    return value.getUTCFullYear() <= 1 ? NO_ROWS : { asOfMs: value.getTime(), asOfDay: null };
  }
  if (typeof value !== "string" && typeof value !== "number" && typeof value !== "bigint") {
    return UNREADABLE;
  }
  const text = String(value).trim();
  if (text.length > MAX_LENGTH) return UNREADABLE;
  if (/^-?\d+(\.\d*)?(e[+-]?\d+)?$/i.test(text)) return readNumber(text, timeZone);
  const read = readText(text, timeZone);
  if (read) return read;
  if (text === "" || /^-inf(inity)?$/i.test(text)) return NO_ROWS;
  if (/^\+?inf(inity)?$/i.test(text)) return FUTURE;
  return /^\d\d?[-/.]\d\d?[-/.]\d\d/.test(text) ? SWAPPABLE : UNREADABLE;
}

/** `parseTimestamp`, which also refuses a time in the future. */
export function readTimestamp(value: unknown, timeZone: string, nowMs: number): Outcome {
  const read = parseTimestamp(value, timeZone);
  return "asOfMs" in read && read.asOfMs - nowMs > MAX_DRIFT_MS ? FUTURE : read;
}
