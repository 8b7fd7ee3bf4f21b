/** Wraps text in a mark and doubles the mark inside. NUL, which ends a statement early, is replaced. */
export function enclose(mark: string, text: string): string {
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
