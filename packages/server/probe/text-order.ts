import { DAY_MS } from "../../core/shared.js";
import { castToText, type Cell } from "../database.js";
import { diagnose } from "../problems.js";
import { textOrderOf, type TextOrder } from "../time/timestamp.js";
import type { Look, Part, Result } from "./read.js";
import { isNumeric } from "./sql.js";
import { timeSql, type Table } from "./table.js";
import { earliest, orderOf } from "./times.js";

// The greatest text is always some row's time, but not always the latest.

function refuse({ database, column }: Table, result: Result, meaning: string): Result {
  const cast = database.textToTimeExample ?? "CAST(x AS TIMESTAMP)";
  const fix = `Make it a time with an expression, such as ${cast.replace(/\bx\b/, () => column ?? "…")}.`;
  return { ...result, refusal: { problem: diagnose("unreadable-timestamp", { meaning, fix }) } };
}

function orderIn({ database }: Table, { isText }: Result, value: Cell): TextOrder | undefined {
  const mayBeText = database.isText ? isText : !isNumeric(value);
  return mayBeText && typeof value === "string" ? textOrderOf(value) : undefined;
}

function zonesIn(table: Table, results: readonly Result[]): string[] {
  return results.flatMap((result) =>
    result.parts.flatMap(({ newest }) => {
      const order = result.isText ? orderIn(table, result, newest) : undefined;
      return order?.kind === "same-zone" ? order.zone : [];
    }),
  );
}

/** Text such as `Sep 30, 2026` can be read only where there is no other to compare it with. */
async function unlessUnsorted(table: Table, result: Result, look: Look): Promise<Result> {
  const unsorted = result.parts.find(
    ({ newest }) => orderIn(table, result, newest)?.kind === "not-by-time",
  );
  if (!unsorted || result.refusal) return result;
  const filter = `${timeSql(table)} <> ${table.database.literal(String(unsorted.newest))}`;
  const [others] = await look([result.request], filter);
  const hasOthers = others?.parts.some(({ newest }) => newest !== null);
  return hasOthers
    ? refuse(table, result, "The times are text that does not sort by time.")
    : result;
}

/** For each other offset near the greatest text, the greatest in it; in the order of `results`. */
async function inOtherZones(
  table: Table,
  results: readonly Result[],
  look: Look,
): Promise<Result[][]> {
  const { database } = table;
  const zones = new Set(zonesIn(table, results));
  if (zones.size === 0) return [];
  const time = timeSql(table);
  const oldest = earliest(
    results.flatMap(({ parts }) => parts.map((part) => part.asOf ?? part.newest)),
  );
  // No offset is as much as a day.
  const fromMs = orderOf(oldest) - DAY_MS;
  const hasDay = /^\d{4}-\d\d-\d\d/.test(String(oldest)) && fromMs > 0;
  const isNear = hasDay
    ? [`${time} >= ${database.literal(new Date(fromMs).toISOString().slice(0, 10))}`]
    : [];
  const isIn = (zone: string): string =>
    `${castToText(database, time)} LIKE ${database.literal(`%${zone}`)}`;
  const lookWhere = (conditions: string[]): Promise<Result[]> =>
    look(
      results.map(({ request }) => request),
      [...isNear, ...conditions].join(" AND "),
    );

  for (let known = 0; known < zones.size;) {
    known = zones.size;
    const others = await lookWhere([...zones].map((zone) => `NOT (${isIn(zone)})`));
    for (const zone of zonesIn(table, others)) zones.add(zone);
  }
  return zones.size > 1 ? Promise.all([...zones].map((zone) => lookWhere([isIn(zone)]))) : [];
}

/** Epoch times sort below a date, as numbers or as digits. An index finds them at once. */
function isEpochSql(table: Table): string {
  return `${timeSql(table)} < '2000-' AND ${timeSql(table)} NOT LIKE '____-%'`;
}

/** Takes each part from whichever form has its latest time. */
function latestOf(table: Table, result: Result, forms: readonly (Result | undefined)[]): Result {
  const byKey = forms.map((form) => new Map(form?.parts.map((part) => [part.key, part])));
  const rank = ({ newest }: Part): number => orderOf(newest) || 0;
  const near = result.parts.map((part) => {
    const fromMs = (orderOf(part.asOf) || 0) - DAY_MS;
    const others = byKey.flatMap((parts) => parts.get(part.key) ?? []);
    return [
      part,
      ...others.filter((other) => other.newest !== part.newest && orderOf(other.newest) >= fromMs),
    ];
  });
  if (table.origin.minRows && near.some((parts) => parts.length > 1))
    return refuse(
      table,
      result,
      "The times are text in different forms, so the newest rows cannot be counted.",
    );
  return {
    ...result,
    parts: near.map((parts) => parts.reduce((a, b) => (rank(b) > rank(a) ? b : a))),
  };
}

/** Mends, or refuses, each result whose greatest text may not be its latest. */
export async function inTimeOrder(
  table: Table,
  all: readonly Result[],
  look: Look,
): Promise<readonly Result[]> {
  if (table.origin.kind === "query" || (table.database.isText && !all.some(({ isText }) => isText)))
    return all;
  const sorted = await Promise.all(all.map((result) => unlessUnsorted(table, result, look)));
  const texts = sorted.filter(({ isText, refusal }) => isText && !refusal);
  const forms = await inOtherZones(table, texts, look);
  if (table.database.mixesTypes && texts.length > 0)
    forms.push(
      await look(
        texts.map(({ request }) => request),
        isEpochSql(table),
      ),
    );
  const mended = texts.map((result, at) =>
    latestOf(
      table,
      result,
      forms.map((form) => form[at]),
    ),
  );
  return [...sorted.filter(({ isText, refusal }) => !isText || refusal), ...mended];
}
