// Schedules are copied from other tools, whose dialects differ in ways that change the answer:
//
//   fields  dialect                    order                            Sunday
//   5       cron, Airflow, Kubernetes  minute … weekday                 0 or 7
//   6       AWS                        minute … weekday, year           1
//   6       Spring, node-cron, Azure   second, minute … weekday         0 or 7
//   6, 7    Quartz, Databricks         second, minute … weekday, year   1
//
// AWS and Quartz need a "?" for the day or the weekday, and its place tells the two apart. Spring
// allows one in the same place as Quartz does.

interface Field {
  min: number;
  max: number;
  names?: readonly string[];
}

const WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
const MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];

const SIXTY: Field = { min: 0, max: 59 };
const WEEKDAY: Field = { min: 0, max: 6, names: WEEKDAYS };
/** From the second to the weekday. */
const FIELDS: readonly Field[] = [
  SIXTY,
  SIXTY,
  { min: 0, max: 23 },
  { min: 1, max: 31 },
  { min: 1, max: 12, names: MONTHS },
  WEEKDAY,
];

/** A number that names a weekday, as opposed to a step or the week in `FRI#2`. */
const WEEKDAY_NUMBER = /(?<![/#\d])\d+/g;

const UNUSABLE: readonly (readonly [RegExp, string])[] = [
  [
    /^(rate\(|@every\b)/i,
    'is an interval, with no times of day; give a plain duration, such as "2h"',
  ],
  [/TZ=|\s(UTC|[a-z]{4,}\/[a-z][\w/+-]+)$/i, "names a zone; move that to timeZone"],
  [/(^|\s)H\b/, "has Jenkins's H, which could be any time; write the time at which the job runs"],
];

function numberOf(text: string, field: Field): number {
  const index = field.names?.indexOf(text) ?? -1;
  if (index >= 0) return field.min + index;
  return field === WEEKDAY && text === "7" ? 0 : Number(text);
}

/** Lists the values of `7/5` and of a range that wraps, such as `22-2`, which croner refuses. */
function spellOut(item: string, field: Field): string {
  if (item === "?" || item.startsWith("/")) return item.replace(/^\??/, "*");
  const [, start, end, step] = /^(\w+)(?:-(\w+))?(?:\/([1-9]\d*))?$/.exec(item) ?? [];
  if (!start || (!end && !step)) return item;
  const { min, max } = field;
  const from = numberOf(start, field);
  const to = end ? numberOf(end, field) : max;
  const isInRange = [from, to].every((value) => value >= min && value <= max);
  if (!isInRange || (end && from <= to)) return item;
  const size = max - min + 1;
  const values = [];
  for (let passed = 0; passed <= (to - from + size) % size; passed += Number(step ?? 1)) {
    values.push(min + ((from - min + passed) % size));
  }
  return values.join(",");
}

/** A pattern of any dialect that can be told apart, as croner reads it. Croner checks the rest. */
export function toPlainCron(text: string, refusal: (advice: string) => Error): string {
  const pattern = text.trim().replace(/^cron\((.*)\)$/i, "$1");
  const unusable = UNUSABLE.find(([form]) => form.test(pattern));
  if (unusable) throw refusal(unusable[1]);
  if (/^@quarterly$/i.test(pattern)) return "0 0 1 */3 *";
  const given = pattern.toUpperCase().split(/\s+/);
  if (given.length < 5 || given.length > 7) return pattern;

  const isAws = given.length === 6 && (given[2] === "?" || given[4] === "?");
  const fields = given.length === 5 || isAws ? ["0", ...given] : given;
  const weekday = fields[5] ?? "*";
  const numbers = (weekday.match(WEEKDAY_NUMBER) ?? []).map(Number);
  const hasMark = given.length > 5 && fields.includes("?");
  const hasYear = fields.length === 7;

  if (hasMark && hasYear) {
    if (numbers.some((day) => day < 1 || day > 7)) {
      throw refusal(
        "is AWS's or Quartz's, whose weekdays are 1 (Sunday) to 7; use names, such as MON-FRI",
      );
    }
    fields[5] = weekday.replace(WEEKDAY_NUMBER, (day) => String(Number(day) - 1));
  } else if (
    (hasMark || hasYear) &&
    !numbers.includes(0) &&
    (numbers.length > 0 || /^\*?\//.test(weekday))
  ) {
    throw refusal(
      "could be Quartz's, where weekday 1 is Sunday, or Spring's, where it is Monday; use names, such as MON-FRI",
    );
  }

  const plain = fields.map((written, at) => {
    const field = FIELDS[at];
    if (!field) return written;
    return written
      .split(",")
      .map((item) => spellOut(item, field))
      .join(",");
  });
  return plain.join(" ");
}
