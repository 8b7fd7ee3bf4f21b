/** Far more than a page uses, and a bound for a server that takes locales from requests. */
const MAX_FORMATTERS = 99;

const formatters = new Map<string, unknown>();

/** An `Intl` formatter from a cache: building one costs a hundred times more than using it. */
export function formatter<Options, Formatter>(
  Format: new (locale: string, options?: Options) => Formatter,
  locale: string,
  options?: Options,
): Formatter {
  const key = Format.name + locale + JSON.stringify(options);
  if (formatters.size > MAX_FORMATTERS) formatters.clear();
  if (!formatters.has(key)) formatters.set(key, new Format(locale, options));
  return formatters.get(key) as Formatter;
}
