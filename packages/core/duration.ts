export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/**
 * A length of time with its unit: `"90s"`, `"1h30m"`, `"26 hours"`, ISO 8601's `"P2DT12H"` or
 * Python's `"1 day, 2:00:00"`.
 */
export type Duration = string;

const UNITS: [RegExp, number][] = [
  [/^(ms|milliseconds?)$/i, 1],
  [/^s(ec(ond)?s?)?$/i, 1000],
  [/^m(in(ute)?s?)?$/i, MINUTE_MS],
  [/^h((ou)?rs?)?$/i, HOUR_MS],
  [/^d(ays?)?$/i, DAY_MS],
  [/^w(eeks?)?$/i, 7 * DAY_MS],
];

/** Ten years. Past it, a value is a typing mistake. */
export const MAX_DURATION_MS = 3660 * DAY_MS;
const MAX_LENGTH = 100;

/** A capital M is a month to some tools and a minute to others. After hours it is a minute. */
const MONTH_OR_MINUTE = /^[^hH]*\d\s*M(?![a-zA-Z])/;

/** Writes ISO 8601, a clock's `2:00:00` and `timedelta(hours=2)` as numbers with units. */
function withUnits(text: string): string {
  return text
    .replace(/^P([\d.WD]*)(?:T([\d.HMS]+))?$/i, (_, days, time = "") => days + time.toLowerCase())
    .replace(/^(\d+)\.(?=\d+:)/, "$1d ")
    .replace(/(^|\s)(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$/, " $2h$3m$4s")
    .replace(/^(?:datetime\.)?timedelta\((.*)\)$/, (_, parts) =>
      parts.replace(/(\w+)=([\d.]+)/g, "$2$1"),
    );
}

/** Milliseconds, or null for anything that is not a duration, a bare number included. */
export function parseDuration(text: unknown): number | null {
  if (typeof text !== "string" || text.length > MAX_LENGTH) return null;
  const parts = withUnits(text.trim());
  if (!parts || MONTH_OR_MINUTE.test(parts)) return null;
  let totalMs = 0;
  // Sticky, so that the first thing that is not "number unit" stays in `rest`.
  const rest = parts.replace(/\s*(\d+(?:\.\d+)?)\s*([a-z]+),?\s*/giy, (_, count, unit) => {
    totalMs += count * (UNITS.find(([pattern]) => pattern.test(unit))?.[1] ?? NaN);
    return "";
  });
  return !rest && totalMs <= MAX_DURATION_MS ? Math.round(totalMs) : null;
}

/** The fix for a value that `parseDuration` refuses. */
export function adviseDuration(value: unknown): string {
  const text = String(value).slice(0, MAX_LENGTH).trim();
  if (/^0*[1-9]\d*$/.test(text)) return `add a unit, such as "${text}m" or "${text}h"`;
  if (/^P\d+[YM]|\d\s*(mo|y)/i.test(text)) return 'months and years vary; give days, such as "31d"';
  if (MONTH_OR_MINUTE.test(text)) return 'M could be months or minutes; try "31d" or "1m"';
  if (/^\d+:\d\d$/.test(text)) return 'it could start with hours or minutes; try "1h30m"';
  return 'try "5m" or "2h"';
}

/** The largest unit in which a duration needs no rounding. */
export function exactUnit(durationMs: number, allowDays: boolean): [unit: string, unitMs: number] {
  if (durationMs % MINUTE_MS) return ["second", 1000];
  if (durationMs % HOUR_MS) return ["minute", MINUTE_MS];
  return durationMs % DAY_MS || !allowDays ? ["hour", HOUR_MS] : ["day", DAY_MS];
}
