// What the text of some SQL says about whether it reads the clock.

const CLOCK =
  /\b(now|today|curdate|current_(date|time\w*)|localtime\w*|utc_\w+|sys(date|timestamp)|(clock|statement|transaction)_timestamp)\b/i;

/** Words that only round, shift or convert a time. */
const CONVERSION =
  /^(select|cast|as|at|with|without|time|zone|timezone|interval|date|datetime|timestamp(tz)?|date_trunc|date_format|strftime|to_char|text|(var)?char|int(eger)?|day|hour|minute|\d+)$/i;

export function namesClock(sql: string): boolean {
  return CLOCK.test(sql);
}

/** Whether a value is made of the clock and constants alone. */
export function isOnlyClock(sql: string): boolean {
  const words = sql.replace(/'[^']*'/g, "").match(/\w+/g) ?? [];
  return namesClock(sql) && words.every((word) => namesClock(word) || CONVERSION.test(word));
}

/** The SQL that a view's definition gives each column of this name. */
export function definitionsOf(column: string, view: string): string[] {
  const found: string[] = [];
  /** Where the current item of each open list began. */
  const starts = [0];
  const tokens = /'[^']*'|\bAS\s+["`]?(\w+)["`]?|\bSELECT\b|[(),]/gi;
  for (const { 0: token, 1: alias, index } of view.matchAll(tokens)) {
    const end = index + token.length;
    if (token === "(") starts.push(end);
    else if (token === ")") starts.pop();
    else if (/^(,|SELECT)$/i.test(token)) starts.splice(-1, 1, end);
    else if (alias?.toLowerCase() === column.toLowerCase())
      found.push(view.slice(starts.at(-1), index));
  }
  return found;
}
