import { cached } from "./cached.js";

/** Through a cached formatter: building one costs a hundred times more than using it. */
export function formatInstant(
  at: string | number,
  locale: string,
  options: Intl.DateTimeFormatOptions,
): string {
  return cached(
    JSON.stringify([locale, options]),
    () => new Intl.DateTimeFormat(locale, options),
  ).format(new Date(at));
}

/** "90 minutes". */
export function formatUnits(count: number, unit: string, locale: string): string {
  return cached(JSON.stringify([locale, unit]), () => {
    return new Intl.NumberFormat(locale, { style: "unit", unit, unitDisplay: "long" });
  }).format(count);
}
