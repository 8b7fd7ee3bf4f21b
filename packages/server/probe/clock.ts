import { quoteTable, type TableName } from "../database.js";
import { diagnose, type Diagnosis } from "../problems.js";
import { queriesWithin } from "./gate.js";
import type { Sender } from "./send.js";
import { timeSql, type Table } from "./table.js";
import {
  namesIn,
  orNothing,
  tablesUnder,
  underlayOf,
  withoutComments,
  withoutFilters,
} from "./views.js";

// A rounded clock, such as current_date, stands still between two looks as data does. So it is found
// in the SQL: by the engine's own plan where it has one, and otherwise by any mention.

/** What the SQL behind a time shows of the clock. */
export interface ClockUse {
  /** The plan works the time out from it. */
  isCertain?: boolean;
  /** The SQL that names it. */
  mentions?: string;
  isOutsideFilter?: boolean;
  /** A view's SQL may not be read. */
  isHidden?: boolean;
}

const KEYWORDS =
  /\b(current_(date|time|localtime)\w*|localtime(stamp)?|utc_(date|timestamp)|sys(date|timestamp))\b(?!['"`])/i;
const CALLS =
  /\b(now\w*|today|yesterday|curdate|getdate|utctimestamp|timeofday|(clock|statement|transaction)_timestamp|get_current_time\w*)["`]?\(/i;
/** Without a time as an argument, these give the present. */
const BARE_CALLS =
  /\b((date|datetime|julianday|unixepoch|unix_timestamp)\(\s*('subsec\w*')?|strftime\(\s*'[^']*')\s*\)/i;
/** A plan shows these as the constants that they were when it was made. */
const WORDS = /'(now|today|yesterday|tomorrow)'/i;

export function mentionsClock(sql: string): boolean {
  const code = withoutComments(sql);
  return [KEYWORDS, CALLS, BARE_CALLS, WORDS].some((pattern) => pattern.test(code));
}

function queryOf(table: Table): string {
  const { database, name, origin } = table;
  if (origin.kind === "query") return origin.value;
  return `SELECT max(${timeSql(table)}) FROM ${quoteTable(database, name)}`;
}

/** The tables and views that the time is read from. */
function namesOf({ database, name, origin }: Table): TableName[] {
  const named = origin.kind === "column" ? [] : namesIn(origin.value, database);
  return origin.kind === "query" ? named : [name, ...named];
}

/** The definitions of the views that the time is read through. */
export function viewsUnder(table: Table, sender: Sender): Promise<string[]> {
  const { database, origin, memo } = table;
  return memo.ofSql.once(`views under its ${origin.kind}`, sender.deadline, async () => {
    const run = queriesWithin(database, sender);
    return (await underlayOf(database, run, namesOf(table), sender)).definitions;
  });
}

function mentionsIn(texts: readonly string[]): ClockUse {
  const mentions = texts.filter(mentionsClock);
  return {
    mentions: mentions.join("\n"),
    isOutsideFilter: mentions.map(withoutFilters).some(mentionsClock),
    isHidden: texts.includes(""),
  };
}

export async function clockUseOf(table: Table, sender: Sender): Promise<ClockUse> {
  const { database, origin } = table;
  if (origin.clock === "filter-only") return {};
  const own = origin.kind === "column" ? [] : [origin.value];
  const run = queriesWithin(database, sender);
  const plan = await orNothing(database, database.explain?.(run, queryOf(table)));
  if (!plan) return mentionsIn([...own, ...(await viewsUnder(table, sender))]);
  if (mentionsClock(plan.computed)) return { isCertain: true };
  return mentionsIn([...own.filter((sql) => WORDS.test(sql)), ...plan.functions]);
}

/** The problem of a source whose SQL reads the clock, with the tables that it could read instead. */
export function clockProblemOf(table: Table, sender: Sender): Promise<Diagnosis> {
  const { database, origin, memo } = table;
  return memo.ofSql.once(`problem of its ${origin.kind}`, sender.deadline, async () => {
    const tables = await tablesUnder(database, queriesWithin(database, sender), namesOf(table));
    const names = tables.slice(0, 10).map((name) => name.join("."));
    const where = names.length > 0 ? `, in ${names.join(" or ")}` : "";
    return diagnose("query-time", {
      fix: `Its SQL or view reads the clock. Point this source at a column that is written when rows are loaded${where}. If the clock only filters rows or gives other columns, set clock: "filter-only".`,
    });
  });
}
