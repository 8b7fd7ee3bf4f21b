import { quoteTable, type RunQuery, type TableName } from "../database.js";
import { diagnose, type Diagnosis } from "../problems.js";
import { timeSql, type Table } from "./table.js";
import { namesIn, orNothing, tablesUnder, underlayOf, withoutComments } from "./views.js";

// A rounded clock, such as current_date, stands still between two looks as data does. So it is found
// in the SQL: by the engine's own plan where it has one, and otherwise by any mention.

export type ClockSuspect = Pick<Table, "database" | "name" | "origin" | "column">;

const KEYWORDS =
  /\b(current_(date|time)\w*|localtime(stamp)?|utc_(date|timestamp)|sys(date|timestamp))\b(?!['"`])/i;
const CALLS =
  /\b(now\w*|today|yesterday|curdate|getdate|timeofday|(clock|statement|transaction)_timestamp|get_current_time\w*)["`]?\(/i;
/** Without an argument, these give the present. */
const BARE_CALLS = /\b(date|datetime|julianday|unixepoch|unix_timestamp)\(\s*\)/i;
/** A plan shows these as the constants that they were when it was made. */
const WORDS = /'(now|today|yesterday|tomorrow)'/i;

export function mentionsClock(sql: string): boolean {
  const code = withoutComments(sql);
  return [KEYWORDS, CALLS, BARE_CALLS, WORDS].some((pattern) => pattern.test(code));
}

function queryOf(suspect: ClockSuspect): string {
  const { database, name, origin } = suspect;
  if (origin.kind === "query") return origin.value;
  return `SELECT max(${timeSql(suspect)}) FROM ${quoteTable(database, name)}`;
}

/** The tables and views that the time is read from. */
function namesOf({ database, name, origin }: ClockSuspect): TableName[] {
  const named = origin.kind === "column" ? [] : namesIn(origin.value, database);
  return origin.kind === "query" ? named : [name, ...named];
}

async function readsClock(
  suspect: ClockSuspect,
  run: RunQuery,
  hasOnlyRoundTimes: boolean,
): Promise<boolean> {
  const { database, origin } = suspect;
  const own = origin.kind === "column" ? "" : origin.value;
  const plan = await orNothing(database, database.explain?.(run, queryOf(suspect)));
  if (plan && mentionsClock(plan.computed)) return true;
  if (!hasOnlyRoundTimes) return false;
  if (plan) return WORDS.test(own) || plan.functions.some(mentionsClock);
  if (mentionsClock(own)) return true;
  return (await underlayOf(database, run, namesOf(suspect))).definitions.some(mentionsClock);
}

/** The problem of a source whose time may be the clock's, with the tables that it could read instead. */
export async function findClock(
  suspect: ClockSuspect,
  run: RunQuery,
  hasOnlyRoundTimes: boolean,
): Promise<Diagnosis | null> {
  if (suspect.origin.clock === "filter-only") return null;
  if (!(await readsClock(suspect, run, hasOnlyRoundTimes))) return null;
  const tables = await tablesUnder(suspect.database, run, namesOf(suspect));
  const names = tables.slice(0, 10).map((table) => table.join("."));
  const where = names.length > 0 ? `, in ${names.join(" or ")}` : "";
  return diagnose("query-time", {
    fix: `Its SQL or view reads the clock. Point this source at a column that is written when rows are loaded${where}. If the clock only filters rows, set clock: "filter-only".`,
  });
}
