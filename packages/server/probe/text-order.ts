import { DAY_MS } from "../../core/shared.js";
import { castToText, type Cell } from "../database.js";
import { diagnose } from "../problems.js";
import { textOrderOf, type TextOrder } from "../time/timestamp.js";
import type { Finding } from "./check.js";
import { look, type Result } from "./look.js";
import { isNumeric } from "./sql.js";
import { timeSql, type Table } from "./table.js";
import { earliest, latest, orderOf } from "./times.js";

// The greatest text is always some row's time, but not always the latest.

/** Two offsets are never further apart. */
const ZONES_APART_MS = 2 * DAY_MS;

function unreadable({ database, column }: Table, meaning: string): Finding {
  const cast = database.textToTimeExample ?? "CAST(x AS TIMESTAMP)";
  const example = cast.replace(/\bx\b/, () => column ?? "…");
  const fix = `Make it a time with an expression, such as ${example}.`;
  return { problem: diagnose("unreadable-timestamp", { meaning, fix }) };
}

function orderIn({ database }: Table, { isText }: Result, value: Cell): TextOrder | undefined {
  const mayBeText = database.isText ? isText : !isNumeric(value);
  return mayBeText && typeof value === "string" ? textOrderOf(value) : undefined;
}

function zonesIn(table: Table, result: Result): string[] {
  return result.parts.flatMap(({ newest }) => {
    const order = result.isText ? orderIn(table, result, newest) : undefined;
    return order?.kind === "same-zone" ? order.zone : [];
  });
}

/** Text such as `Sep 30, 2026` can be read only where there is no other to compare it with. */
async function refuseUnsorted(table: Table, result: Result, value: Cell): Promise<void> {
  const filter = `${timeSql(table)} <> ${table.database.literal(String(value))}`;
  const [others] = await look(table, [result.task], { filter });
  if (!others?.parts.some(({ newest }) => newest !== null)) return;
  result.refusal = unreadable(table, "The times are text that does not sort by time.");
}

/** Looks for other offsets near the greatest text. Where there are some, takes the latest of each. */
async function compareZones(table: Table, results: readonly Result[]): Promise<void> {
  const { database, origin } = table;
  const time = timeSql(table);
  const tasks = results.map(({ task }) => task);
  const oldest = earliest(
    results.flatMap(({ parts }) => parts.map((part) => part.asOf ?? part.newest)),
  );
  const fromMs = orderOf(oldest) - ZONES_APART_MS;
  const hasDay = /^\d{4}-\d\d-\d\d/.test(String(oldest)) && fromMs > 0;
  const isNear = hasDay
    ? [`${time} >= ${database.literal(new Date(fromMs).toISOString().slice(0, 10))}`]
    : [];
  const isIn = (zone: string): string =>
    `${castToText(database, time)} LIKE ${database.literal(`%${zone}`)}`;
  const lookWhere = (conditions: string[]): Promise<Result[]> =>
    look(table, tasks, { filter: [...isNear, ...conditions].join(" AND ") });

  const zones = new Set(results.flatMap((result) => zonesIn(table, result)));
  for (let known = 0; known < zones.size;) {
    known = zones.size;
    const others = await lookWhere([...zones].map((zone) => `NOT (${isIn(zone)})`));
    for (const zone of others.flatMap((other) => zonesIn(table, other))) zones.add(zone);
  }
  const byZone =
    zones.size > 1 ? await Promise.all([...zones].map((zone) => lookWhere([isIn(zone)]))) : [];

  for (const [at, result] of results.entries()) {
    const newestByZone = byZone.map(
      (inZone) => new Map(inZone[at]?.parts.map((part) => [part.key, part.newest])),
    );
    let isMixed = false;
    for (const part of result.parts) {
      const near = newestByZone
        .map((newest) => newest.get(part.key))
        .filter((newest) => orderOf(newest) >= orderOf(part.asOf) - ZONES_APART_MS);
      if (near.length < 2) continue;
      isMixed = true;
      part.asOf = part.newest = latest(near);
    }
    result.task.memo.hasMixedZones = isMixed;
    if (isMixed && origin.minRows) {
      result.refusal = unreadable(
        table,
        "The times are text with different offsets, so the newest rows cannot be counted.",
      );
    }
  }
}

/** Mends, or refuses, each result whose greatest text may not be its latest. */
export async function orderText(table: Table, results: readonly Result[]): Promise<void> {
  if (table.origin.kind === "query") return;
  const zoned: Result[] = [];
  const work: Promise<void>[] = [];
  for (const result of results.filter(({ refusal }) => !refusal)) {
    const { parts } = result;
    const unsorted = parts.find(
      ({ newest }) => orderIn(table, result, newest)?.kind === "not-by-time",
    );
    if (unsorted) work.push(refuseUnsorted(table, result, unsorted.newest));
    else if (zonesIn(table, result).length === 0) continue;
    else zoned.push(result);
  }
  if (zoned.length > 0) work.push(compareZones(table, zoned));
  await Promise.all(work);
}
