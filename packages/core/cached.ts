/** More than a page uses, and a bound for a server that takes locales from requests. */
const MAX_ENTRIES = 999;

const entries = new Map<string, unknown>();

/** Remembers what `Intl` made: formatting is slow, and building a formatter far slower. */
export function cached<Value>(key: string, make: () => Value): Value {
  if (entries.size > MAX_ENTRIES) entries.clear();
  if (!entries.has(key)) entries.set(key, make());
  return entries.get(key) as Value;
}
