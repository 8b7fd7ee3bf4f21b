import { DAY_MS } from "../../core/shared.js";
import { castToText, type Cell } from "../database.js";
import { diagnose } from "../problems.js";
import { parseTimestamp, textOrderOf, type TextOrder } from "../time/timestamp.js";
import { look } from "./look.js";
import type { Since } from "./memo.js";
import type { TableCheck } from "./plan.js";
import type { Part, Result } from "./read.js";
import { isNumeric } from "./sql.js";
import { timeSql, type Table } from "./table.js";
import { earliest, orderOf } from "./times.js";

// The greatest text is always some row's time, but not always the latest.

const NOT_BY_TIME = "The times are text that does not sort by time.";
const MIXED = "The times are text in different forms, so the newest rows cannot be counted.";

function refuse({ database, column }: Table, result: Result, meaning: string): Result {
  const cast = database.textToTimeExample ?? "CAST(x AS TIMESTAMP)";
  const fix = `Make it a time with an expression, such as ${cast.replace(/\bx\b/, () => column ?? "…")}.`;
  return { ...result, refusal: { problem: diagnose("unreadable-timestamp", { meaning, fix }) } };
}

function orderIn({ database }: Table, { isText }: Result, value: Cell): TextOrder | undefined {
  const isWords = database.isText ? isText : !isNumeric(value);
  return isWords && typeof value === "string" ? textOrderOf(value) : undefined;
}

/** Text of one form sorts by time: it has the same mark after its day, and the same zone or none. */
interface Form {
  separator: string | undefined;
  zone: string | undefined;
}

function formsIn(table: Table, result: Result): Form[] {
  return result.parts.flatMap(({ newest }) => {
    const order = orderIn(table, result, newest);
    const separator = /^\d{4}-\d\d-\d\d([T ])/.exec(String(newest))?.[1];
    const zone = order?.kind === "same-zone" ? order.zone : undefined;
    return order && (separator ?? zone) ? { separator, zone } : [];
  });
}

function hasFormSql(table: Table, { separator, zone }: Form): string {
  const { database } = table;
  const isLike = (end: string): string => {
    const pattern = separator ? `____-__-__${separator}%${end}` : `%${end}`;
    return `${castToText(database, timeSql(table))} LIKE ${database.literal(pattern)}`;
  };
  if (zone) return isLike(zone);
  return `${isLike("")} AND NOT (${["Z", "+%", "-%"].map(isLike).join(" OR ")})`;
}

/** Text such as `Sep 30, 2026` can be read only where there is no other to compare it with. */
async function isUnsorted(check: TableCheck, result: Result): Promise<boolean> {
  const { table } = check;
  const unsorted = result.parts.find(
    ({ newest }) => orderIn(table, result, newest)?.kind === "not-by-time",
  );
  if (!unsorted) return false;
  const filter = `${timeSql(table)} <> ${table.database.literal(String(unsorted.newest))}`;
  return (await look({ check, filter })).parts.some(({ newest }) => newest !== null);
}

/** No offset is as much as a day, so no text from before this can be the latest. */
function dayBefore({ parts }: Result): Since | undefined {
  const oldest = earliest(parts.map((part) => part.asOf ?? part.newest));
  const fromMs = orderOf(oldest) - DAY_MS;
  const hasDay = /^\d{4}-\d\d-\d\d/.test(String(oldest)) && fromMs > 0;
  return hasDay ? { time: new Date(fromMs).toISOString().slice(0, 10), isText: true } : undefined;
}

/** For each form near the greatest text, the greatest in it. None where there is only one. */
async function inEachForm(check: TableCheck, result: Result): Promise<Result[]> {
  const { table } = check;
  const greatest = formsIn(table, result);
  // A space sorts below a T, so only an offset could be later: too rare to read a day's rows for.
  if (greatest.every(({ separator, zone }) => separator === " " && !zone)) return [];
  const filters = new Set(greatest.map((form) => hasFormSql(table, form)));
  const since = dayBefore(result);

  for (let known = 0; known < filters.size;) {
    known = filters.size;
    const filter = [...filters].map((one) => `NOT (${one})`).join(" AND ");
    const others = formsIn(table, await look({ check, since, filter }));
    for (const form of others) filters.add(hasFormSql(table, form));
  }
  if (filters.size < 2) return [];
  return Promise.all([...filters].map((filter) => look({ check, since, filter })));
}

/** Epoch times sort below a date, as numbers or as digits. An index finds them at once. */
function isEpochSql(table: Table): string {
  return `${timeSql(table)} < '2000-' AND ${timeSql(table)} NOT LIKE '____-%'`;
}

/** Takes each part from whichever form has its latest time. */
function latestOf(
  { table, request }: TableCheck,
  result: Result,
  forms: readonly Result[],
): Result {
  const byKey = forms.map((form) => new Map(form.parts.map((part) => [part.key, part])));
  const rank = ({ newest }: Part): number => {
    const read = parseTimestamp(newest, request.source.timeZone ?? "UTC");
    return "asOfMs" in read ? read.asOfMs : 0;
  };
  const near = result.parts.map((part) => {
    const fromMs = (orderOf(part.asOf) || 0) - DAY_MS;
    const others = byKey.flatMap((parts) => parts.get(part.key) ?? []);
    return [
      part,
      ...others.filter((other) => other.newest !== part.newest && orderOf(other.newest) >= fromMs),
    ];
  });
  if (table.origin.minRows && near.some((parts) => parts.length > 1))
    return refuse(table, result, MIXED);
  return {
    ...result,
    parts: near.map((parts) => parts.reduce((a, b) => (rank(b) > rank(a) ? b : a))),
  };
}

/** Whether a result's times may be the greatest of some texts. */
export function mayBeText({ origin, database }: Table, { isText, refusal }: Result): boolean {
  return origin.kind !== "query" && !refusal && (isText || !database.isText);
}

/** Mends, or refuses, a result whose greatest text may not be its latest. */
export async function inTimeOrder(check: TableCheck, result: Result): Promise<Result> {
  const { table } = check;
  if (await isUnsorted(check, result)) return refuse(table, result, NOT_BY_TIME);
  if (!result.isText) return result;
  const [inForms, asEpoch] = await Promise.all([
    inEachForm(check, result),
    table.database.mixesTypes ? look({ check, filter: isEpochSql(table) }) : [],
  ]);
  return latestOf(check, result, inForms.concat(asEpoch));
}
