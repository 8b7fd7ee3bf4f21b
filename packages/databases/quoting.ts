/** Wraps text in a mark and doubles the mark inside. NUL, which ends a statement early, is replaced. */
function enclose(mark: string, text: string): string {
  return mark + text.replaceAll(mark, mark + mark).replaceAll("\0", "\uFFFD") + mark;
}

export function doubleQuote(name: string): string {
  return enclose('"', name);
}

export function backQuote(name: string): string {
  return enclose("`", name);
}

export function singleQuote(text: string): string {
  return enclose("'", text);
}

const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\0": "\uFFFD" };

/** `enclose`, for engines in which a backslash escapes. BigQuery allows no raw line break. */
export function encloseEscaped(mark: string, text: string): string {
  const escape = (unit: string): string =>
    unit === mark || unit === "\\" ? `\\${unit}` : (ESCAPES[unit] ?? unit);
  return mark + Array.from(text, escape).join("") + mark;
}

/** `singleQuote`, for engines in which a backslash escapes too. */
export function singleQuoteEscaped(text: string): string {
  return singleQuote(text.replaceAll("\\", "\\\\"));
}

/** `resolveName` for an engine that ignores the case even of a quoted name. */
export function foldCase(name: string): string {
  return name.toLowerCase();
}

export function truncate(name: string, mostBytes: number): string {
  return name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(mostBytes)).read);
}
