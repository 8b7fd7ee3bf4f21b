// What the text of some SQL says about whether it reads the clock.

const CLOCK =
  /\b(now|today|curdate|current_(date|time\w*)|localtime\w*|utc_\w+|sys(date|timestamp)|(clock|statement|transaction)_timestamp)\b/i;

/** Words that only round, shift or convert a time. */
const CONVERSION =
  /^(select|max|cast|as|at|with|without|time|zone|timezone|interval|date|datetime|timestamp(tz)?|date_trunc|date_format|strftime|to_char|text|(var)?char|int(eger)?|day|hour|minute|\d+)$/i;

export function namesClock(sql: string): boolean {
  return CLOCK.test(sql);
}

/** The words of a value that neither convert it nor qualify a name. */
function namesIn(sql: string): string[] {
  const words = sql.replace(/'[^']*'|\w+["`]?\./g, "").match(/\w+/g) ?? [];
  return words.filter((word) => !CONVERSION.test(word));
}

/** Whether a value is made of the clock and constants alone. */
export function isOnlyClock(sql: string): boolean {
  return namesClock(sql) && namesIn(sql).every(namesClock);
}

/** The column that a value is made of, if it is made of one and constants alone. */
export function onlyColumnIn(sql: string): string | undefined {
  const [column, another] = namesIn(sql);
  return another === undefined ? column : undefined;
}

/** The SQL that a view's definition gives each column of this name. */
export function definitionsOf(column: string, view: string): string[] {
  const found: string[] = [];
  /** Where the current item of each open list began. */
  const starts = [0];
  const tokens = /'[^']*'|\bAS\s+(?!SELECT\b)["`]?(\w+)["`]?|\bSELECT\b|[(),]/gi;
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
