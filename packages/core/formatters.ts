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
