import { splitCommonForm, type TimeFields, type WrittenTime } from "../../core/shared.js";

// Times as languages, databases and partition names print them. No form here lets day and month
// be swapped, and none has a year of two digits.

/** Fields with what only rare forms have: a month in words, and `a` or `p` of a 12-hour clock. */
export type RareFields = TimeFields & { monthName?: string; half?: string };

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

const WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\\s+)?";
const MONTH = `(?<monthName>${MONTHS.join("|")})[a-z]*\\.?`;
const DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th)?";
const YEAR = "(?<year>\\d{4})";
const CLOCK =
  "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,:](?<fraction>\\d*))?)?";
const FRACTION = "(?:[.,](?<fraction>\\d+))?";
const HALF = "(?:\\s*(?<half>[ap])\\.?m\\b\\.?)?";
const ZONE = "(?:\\s*(?<zone>[a-z+-].*))?";

const DATES = [
  "(?<year>\\d{4,7})[-/._](?<month>\\d\\d?)[-/._](?<day>\\d\\d?)(?!\\d)",
  `${YEAR}(?<month>\\d\\d)(?<day>\\d\\d)`,
  `${YEAR}[-/ ]${MONTH}[-/ ]${DAY}(?!\\d)`,
  `${WEEKDAY}${DAY}\\.?[-/ ]?${MONTH},?[-/ ]?${YEAR}(?!\\d)`,
  `${WEEKDAY}${MONTH}\\s+${DAY},?\\s+${YEAR}(?!\\d)`,
  `year=${YEAR}/month=(?<month>\\d\\d?)/day=(?<day>\\d\\d?)(?!\\d)`,
].map((form) => new RegExp(`^${form}`, "i"));

const TIMES = [
  "",
  // A bare "-05:00" after a date may be its offset, as in XML.
  `(?!-\\d\\d:\\d\\d$)(?:[-T/_:]|,?\\s+(?:at\\s+)?)${CLOCK}${HALF}${ZONE}`,
  `[-T/_ ](?<hour>\\d\\d)[-._/](?<minute>\\d\\d)[-._/](?<second>\\d\\d)${FRACTION}${HALF}${ZONE}`,
  // Not after a T: "T12-05" may be noon at an offset.
  "[-/_](?<hour>\\d\\d)[-/_](?<minute>\\d\\d)",
  `[-T_ ]?(?<hour>\\d\\d)(?<minute>\\d\\d)(?<second>\\d\\d)?${FRACTION}${ZONE}`,
  "[-T/_ ](?<hour>\\d\\d)(?<zone>Z|\\+[\\d:]+)?",
  "/(?:hour|hr|hh|h)=(?<hour>\\d\\d?)(?:/(?:minute|min)=(?<minute>\\d\\d?))?",
].map((form) => new RegExp(`^${form}$`, "i"));

/** C's `ctime` and its heirs have the year after the time, with a zone before or after it. */
const YEAR_LAST = [`\\s+${YEAR}${ZONE}`, `\\s+(?<zone>[a-z+-]\\S*)\\s+${YEAR}`].map(
  (end) => new RegExp(`^${WEEKDAY}${MONTH}\\s+${DAY}\\s+${CLOCK}${HALF}${end}$`, "i"),
);

const WHOLE_MONTHS = [
  `${MONTH}[-/ ]${YEAR}`,
  `${YEAR}[-/ ]${MONTH}`,
  `year=${YEAR}/month=(?<month>\\d\\d?)`,
].map((form) => new RegExp(`^${form}$`, "i"));

/** .NET's JSON and git's raw form: an epoch, and an offset that does not move it. */
const WRAPPED_EPOCH = /^\\?\/Date\((\d{13}|0)(?:[+-]\d{4})?\)\\?\/$|^(\d{10}) [+-]\d{4}$/;

/** `dt=` before any form. A name such as `p` or `events_` only where no counter can pass for an hour. */
const LABEL =
  /^(?!year=\d+\/)[a-z_]+=|^(?:p|[a-z_]*[_$])(?=(?:\d{8}|\d{10}|\d{4}[-_]\d\d[-_]\d\d)(?:$|T))/i;

function firstMatch(forms: RegExp[], text: string): RareFields | undefined {
  return forms.map((form) => form.exec(text)?.groups).find(Boolean);
}

function splitDateThenTime(text: string): RareFields | undefined {
  for (const form of DATES) {
    const date = form.exec(text);
    if (!date) continue;
    const rest = text.slice(date[0].length);
    const time = TIMES.find((candidate) => candidate.test(rest));
    if (time) return { ...date.groups, ...time.exec(rest)?.groups };
  }
  return undefined;
}

/** Puts a month's name and a 12-hour clock in numbers. */
function inNumbers(fields: RareFields): RareFields {
  const { monthName, half } = fields;
  const hour = Number(fields.hour);
  // "13:00 PM" becomes an hour that does not exist.
  const hourOfDay = hour > 12 ? 24 : (hour % 12) + (half?.toLowerCase() === "p" ? 12 : 0);
  return {
    ...fields,
    ...(monthName && { month: String(MONTHS.indexOf(monthName.toLowerCase()) + 1) }),
    ...(half && { hour: String(hourOfDay) }),
  };
}

/** Takes apart text that is in none of the common forms. */
export function splitRareForm(text: string): WrittenTime | RareFields | undefined {
  const [, milliseconds, seconds] = WRAPPED_EPOCH.exec(text) ?? [];
  if (milliseconds) return Number(milliseconds);
  if (seconds) return Number(seconds) * 1000;
  // Hive escapes the colons in a partition's name.
  const bare = text.replace(LABEL, "").replace(/%3A/gi, ":");
  const common = splitCommonForm(bare);
  // A name before an epoch, as in "id=1781524800", says that it is something else.
  if (common !== undefined) return typeof common === "number" ? undefined : common;
  const fields = splitDateThenTime(bare) ?? firstMatch([...YEAR_LAST, ...WHOLE_MONTHS], bare);
  return fields && inNumbers(fields);
}
