export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** A length of time with its unit: `"90s"`, `"15m"`, `"1h30m"`, `"26 hours"`, `"2 Days"`. */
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
const MAX_DURATION_MS = 3660 * DAY_MS;

/** Milliseconds, or null for anything that is not a duration, a bare number included. */
export function parseDuration(text: unknown): number | null {
  if (typeof text !== "string" || !/^\s*\d/.test(text)) return null;
  let totalMs = 0;
  // Sticky, so that the first thing that is not "number unit" stays in `rest`.
  const rest = text.replace(/\s*(\d+(?:\.\d+)?)\s*([a-z]+),?\s*/giy, (_, count, unit) => {
    totalMs += count * (UNITS.find(([pattern]) => pattern.test(unit))?.[1] ?? NaN);
    return "";
  });
  return !rest && totalMs <= MAX_DURATION_MS ? Math.round(totalMs) : null;
}
