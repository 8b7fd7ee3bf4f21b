import {
  fromOffset,
  isPlaceholder,
  MAX_TIMESTAMP_LENGTH,
  NUMBER,
  resolveTime,
  splitCommonForm,
  type TimeFault,
  type Timestamp,
} from "../../core/shared.js";
import { diagnose, type Diagnosis } from "../problems.js";
import { splitRareForm, type RareFields } from "./rare-forms.js";
import { fromWall, isTimeZone } from "./zone.js";

export type { Timestamp };

type Outcome = Timestamp | Diagnosis;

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
const MONTH_OR_DAY = diagnose("unreadable-timestamp", {
  meaning: "The value has six digits, and cannot be told to be a month or a day.",
  fix: "Write a month as 2026-06, or a day as 2026-06-15, with an expression if need be.",
});
const FAULTS: Record<TimeFault, Diagnosis> = {
  placeholder: NO_ROWS,
  "far-future": FUTURE,
  "unknown-zone": diagnose("unreadable-timestamp", {
    meaning: "The value's time zone is unknown or could mean several.",
    fix: "Store an offset such as +02:00.",
  }),
  impossible: diagnose("unreadable-timestamp", {
    meaning: "The value is a day or time that does not exist.",
    fix: "Correct the row, or leave it out with a filter.",
  }),
};

/** An offset, with the zone's name after it as Java, Go and JavaScript print it. */
const NAMED_OFFSET =
  /^(?:utc|gmt)?\s*([+-][\d:]+|z|utc?|gmt)(?:\s*\[.*\]|\s+\(.*\)|\s+(?!bc$)[a-z]+|\s+[+-]\d+)?(?:\s+m=[+-][\d.]+)?$/i;

/** As Postgres and `toISOString` write it, but for days that `Date.parse` would move into the next month. */
const PLAIN_INSTANT =
  /^(20\d\d-(?!02-29|02-3|0[469]-31|11-31)\d\d-\d\d)[T ]((?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{1,9})?)(Z|[+-](?:0\d|1[0-4])(?::\d\d)?)$/;

/** Most records' times are in this form, and the long way takes five times as long. NaN for others. */
function parsePlainInstant(value: unknown): number {
  const [, day, time, zone] = (typeof value === "string" && PLAIN_INSTANT.exec(value)) || [];
  if (!zone) return NaN;
  return Date.parse(`${day}T${time}${zone.length === "+00".length ? `${zone}:00` : zone}`);
}

function toInstant(wallMs: number, zone: string): number | null {
  const offset = NAMED_OFFSET.exec(zone)?.[1];
  if (offset) return fromOffset(wallMs, offset);
  // Only Area/City names: abbreviations such as CST and IST each stand for several zones.
  return zone.includes("/") && isTimeZone(zone) ? fromWall(wallMs, zone) : null;
}

function textOf(value: unknown): string | undefined {
  if (!["string", "number", "bigint"].includes(typeof value)) return undefined;
  const text = String(value).trim();
  return text.length <= MAX_TIMESTAMP_LENGTH ? text : undefined;
}

function split(value: unknown): number | RareFields | undefined {
  const text = textOf(value);
  const common = splitCommonForm(value);
  if (common !== undefined) return common;
  return text && !NUMBER.test(text) ? splitRareForm(text) : undefined;
}

function whyUnreadable(value: unknown): Diagnosis {
  if (value === null) return NO_ROWS;
  const text = textOf(value);
  if (text === undefined) return UNREADABLE;
  if (/^[12]\d{5}$/.test(text)) return MONTH_OR_DAY;
  if (NUMBER.test(text)) return NOT_AN_EPOCH;
  if (text === "" || /^-inf(inity)?$/i.test(text)) return NO_ROWS;
  if (/^\+?inf(inity)?$/i.test(text)) return FUTURE;
  return /^\d\d?[-/.]\d\d?[-/.]\d\d/.test(text) ? SWAPPABLE : UNREADABLE;
}

/** Reads a time that a person chose, such as the start of a range, for which 1970 means 1970. */
export function parseTime(value: unknown, timeZone: string): Outcome {
  const written = split(value);
  if (written === undefined) return whyUnreadable(value);
  const read = resolveTime(written, (wallMs, zone) =>
    zone ? toInstant(wallMs, zone) : fromWall(wallMs, timeZone),
  );
  return typeof read === "string" ? FAULTS[read] : read;
}

/**
 * Reads the time of a record, whatever its origin. `timeZone` is the zone of a value that carries
 * none; the process's own zone plays no part.
 */
export function parseTimestamp(value: unknown, timeZone: string): Outcome {
  const asOfMs = parsePlainInstant(value);
  if (!Number.isNaN(asOfMs)) return { asOfMs, asOfDay: null };
  const read = parseTime(value, timeZone);
  return "asOfMs" in read && isPlaceholder(read.asOfMs) ? NO_ROWS : read;
}

/** `same-zone`: by time only among values that hold `zone`, which is given as it was written. */
export type TextOrder =
  { kind: "by-time" } | { kind: "same-zone"; zone: string } | { kind: "not-by-time" };

/**
 * Whether the greatest of several texts of this form is also the latest. Undefined for text that
 * is no time at all.
 */
export function textOrderOf(text: string): TextOrder | undefined {
  const written = split(text);
  if (written === undefined) return undefined;
  // 1.78E9 sorts after 1.781E9.
  if (/^[\d.]+e/i.test(text.trim())) return { kind: "not-by-time" };
  if (typeof written === "number") return { kind: "by-time" };
  const { monthName, half, month, day, hour, minute, zone } = written;
  const isUnpadded = [month, day, hour, minute].some((field) => field?.length === 1);
  if (monthName || half || isUnpadded) return { kind: "not-by-time" };
  // Go's monotonic clock differs from row to row, and is no part of the zone.
  return zone ? { kind: "same-zone", zone: zone.replace(/\s+m=.*/, "") } : { kind: "by-time" };
}
