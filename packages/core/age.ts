import { DAY_MS, HOUR_MS, MINUTE_MS } from "./duration.js";

/** The unit that an age is shown in. It rounds down, so the finer unit is kept for longer. */
export function ageUnit(ageMs: number): [unit: "minute" | "hour" | "day", unitMs: number] {
  if (ageMs < 2 * HOUR_MS) return ["minute", MINUTE_MS];
  return ageMs < 2 * DAY_MS ? ["hour", HOUR_MS] : ["day", DAY_MS];
}

// Building a formatter costs a hundred times more than using one, and a page has one locale.
let cached: { locale: string; formatter: Intl.RelativeTimeFormat } | undefined;

/**
 * Age text that never flatters: "just now" below 1 minute, minutes below 2 hours, hours below 48,
 * then days. Throws a RangeError for an age that is not a number.
 *
 * @example formatAge(95 * 60_000) // "95 minutes ago"
 */
export function formatAge(ageMs: number, locale = "en"): string {
  if (!Number.isFinite(ageMs)) throw new RangeError(`formatAge: ${ageMs} is not an age in ms`);
  if (ageMs < MINUTE_MS) {
    return /^en\b/i.test(locale)
      ? "just now"
      : new Intl.RelativeTimeFormat(locale, { numeric: "auto" }).format(0, "second");
  }
  if (cached?.locale !== locale) {
    cached = { locale, formatter: new Intl.RelativeTimeFormat(locale) };
  }
  const [unit, unitMs] = ageUnit(ageMs);
  return cached.formatter.format(-Math.floor(ageMs / unitMs), unit);
}
