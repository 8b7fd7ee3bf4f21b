/** Comments, quoted text and names, words, and any other one character. */
function tokensOf(sql: string, hasBackslashEscapes: boolean): RegExpExecArray[] {
  const escaped = (mark: string): string => String.raw`${mark}(?:[^${mark}\\]|\\[^])*${mark}`;
  const text = hasBackslashEscapes ? escaped("'") : String.raw`\bE${escaped("'")}|'[^']*'`;
  const dollars = String.raw`(\$\w*\$)[^]*?\1`;
  const token = String.raw`--.*|/\*[^]*?\*/|${text}|${dollars}|"[^"]*"|\x60[^\x60]*\x60|\w+|\S`;
  return [...sql.matchAll(new RegExp(token, "gi"))].filter(([one]) => !/^(--|\/\*)/.test(one));
}

const ENDS_LIST = /^(FROM|WHERE|UNION|GROUP|ORDER|LIMIT|;)$/i;

/** The tokens of each column of the outermost SELECT, less those inside brackets. */
function selectList(tokens: readonly RegExpExecArray[]): RegExpExecArray[][] {
  const columns: RegExpExecArray[][] = [];
  let depth = 0;
  for (const token of tokens) {
    const [text] = token;
    if (text === "(" || text === "[") depth++;
    if (text === ")" || text === "]") depth--;
    if (depth > 0) continue;
    if (columns.length === 0 ? /^SELECT$/i.test(text) : text === ",") columns.push([]);
    else if (columns.length > 0 && ENDS_LIST.test(text)) break;
    else columns.at(-1)?.push(token);
  }
  return columns;
}

/**
 * Gives each column of a SELECT a name of its own. In a row that is an object, two columns of one
 * name would become one, and a name like `0` would move to the front.
 */
export function nameColumns(
  sql: string,
  hasBackslashEscapes: boolean,
): { sql: string; names?: string[] } {
  if (!/^\s*(SELECT|WITH)\b/i.test(sql)) return { sql };
  const names: string[] = [];
  let named = "";
  let copied = 0;
  for (const column of selectList(tokensOf(sql, hasBackslashEscapes))) {
    const last = column.at(-1);
    if (!last || last[0] === "*") return { sql };
    if (/^AS$/i.test(column.at(-2)?.[0] ?? "")) {
      names.push(last[0].replace(/^["`]|["`]$/g, ""));
      continue;
    }
    const end = last.index + last[0].length;
    names.push(`column_${names.length + 1}`);
    named += `${sql.slice(copied, end)} AS column_${names.length}`;
    copied = end;
  }
  return names.length > 0 ? { sql: named + sql.slice(copied), names } : { sql };
}
