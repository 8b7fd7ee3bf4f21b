import { cached } from "./cached.js";

/** An `Intl` formatter from a cache: building one costs a hundred times more than using it. */
export function formatter<Options, Formatter>(
  Format: new (locale: string, options?: Options) => Formatter,
  locale: string,
  options?: Options,
): Formatter {
  return cached(Format.name + locale + JSON.stringify(options), () => new Format(locale, options));
}
