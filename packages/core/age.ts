import { cached } from "./cached.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./duration.js";

/**
 * Age text that never flatters: "just now" below 1 minute, minutes below 2 hours, hours below 48,
 * then days. Throws a RangeError for an age that is not a number.
 *
 * @example formatAge(95 * 60_000) // "95 minutes ago"
 */
export function formatAge(ageMs: number, locale = "en"): string {
  if (!Number.isFinite(ageMs)) throw new RangeError(`formatAge: ${ageMs} is not an age in ms`);
  return ageInWords(ageMs, locale);
}

/** `formatAge` for an age that is known to be a number. */
export function ageInWords(ageMs: number, locale: string): string {
  if (ageMs < MINUTE_MS) {
    return /^en\b/i.test(locale) ? "just now" : unitsAgo(0, "second", locale, "auto");
  }
  const [unit, unitMs] = ageUnit(ageMs);
  return unitsAgo(Math.floor(ageMs / unitMs), unit, locale);
}

/** The unit that an age is shown in. It rounds down, so the finer unit is kept for longer. */
export function ageUnit(ageMs: number): [unit: "minute" | "hour" | "day", unitMs: number] {
  if (ageMs < 2 * HOUR_MS) return ["minute", MINUTE_MS];
  return ageMs < 2 * DAY_MS ? ["hour", HOUR_MS] : ["day", DAY_MS];
}

/** "3 days ago". With `"auto"`, words such as "yesterday" where the language has them. */
export function unitsAgo(
  count: number,
  unit: Intl.RelativeTimeFormatUnit,
  locale: string,
  numeric?: "auto",
): string {
  return cached(count + unit + locale + numeric, () =>
    new Intl.RelativeTimeFormat(locale, { numeric }).format(-count, unit),
  );
}
