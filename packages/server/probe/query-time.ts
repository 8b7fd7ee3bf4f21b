import { DAY_MS, MINUTE_MS } from "../../core/shared.js";
import type { ColumnInfo, Database, TableName } from "../database.js";
import { diagnose } from "../problems.js";
import { pause } from "../timers.js";
import { findClock, mentionsClock } from "./clock.js";
import { queriesWithin } from "./gate.js";
import { look, type Part, type Result } from "./look.js";
import { timeLiteral } from "./sql.js";
import { timeSql, type Table } from "./table.js";
import { orderOf } from "./times.js";

// The newest row of a busy table keeps up with the clock too. Unlike the clock, it is still there later.

/** Every zone's offset is a multiple of this. */
const ZONE_STEP_MS = 15 * MINUTE_MS;
const REMEMBER_MS = 10 * MINUTE_MS;

/** If a time could be the statement's own, how long until that would have changed. Otherwise null. */
function untilNextTickMs(timeMs: number, clockMs: number, elapsedMs: number): number | null {
  const apartMs = timeMs - clockMs;
  if (!(Math.abs(apartMs) <= DAY_MS)) return null;
  const tickMs = [1000, 100, 10].find((stepMs) => timeMs % stepMs === 0) ?? 1;
  const aheadMs = apartMs - Math.round(apartMs / ZONE_STEP_MS) * ZONE_STEP_MS;
  // A whole tick behind, where the clock was rounded up and the time was not.
  if (aheadMs >= -tickMs && aheadMs <= elapsedMs + tickMs) return Math.max(0, aheadMs + tickMs);
  // now() less a whole number of seconds keeps its fraction.
  return tickMs < 1000 && apartMs % 1000 === 0 ? tickMs : null;
}

function tickOf({ answer }: Result, part: Part | undefined): number | null {
  return untilNextTickMs(orderOf(part?.newest), answer.clockMs, answer.elapsedMs);
}

const OTHER_CALLS =
  /\b(?!(max|min|coalesce|greatest|least|cast|in|from|and|or|as|select|where)\b)\w+\s*\(/i;
const TABLES = /\b(?:from|join)\s+([\w."`]+)((?:\s+\w+){0,2}\s*,)?/gi;

function tablesIn(sql: string): TableName[] {
  return Array.from(sql.matchAll(TABLES), ([, table = ""]) =>
    table.replace(/["`]/g, "").split("."),
  );
}

/** Only where tables have indexes does a column's `indexed` tell a table from a view. */
export function isStoredTable({ catalog }: Database, columns: readonly ColumnInfo[]): boolean {
  return catalog?.indexes !== undefined && columns[0]?.indexed != null;
}

/** Whether the time comes only from columns of tables, as opposed to views and functions. */
async function readsOnlyTables({
  database,
  sender,
  origin,
  name,
  column,
}: Table): Promise<boolean> {
  const sql = column === undefined ? origin.value : "";
  const named = [...sql.matchAll(TABLES)];
  if (mentionsClock(sql) || OTHER_CALLS.test(sql) || named.some(([, , more]) => more)) return false;
  const tables = tablesIn(sql);
  if (origin.kind !== "query") tables.push(name);
  const { catalog } = database;
  if (!catalog?.indexes) return false;
  const run = queriesWithin(database, sender.budget);
  const described = await Promise.all(tables.map((table) => catalog.columns(run, table)));
  return described.every((columns) => isStoredTable(database, columns));
}

async function keepsUpWithClock(table: Table, first: Result, { key }: Part): Promise<boolean> {
  const partIn = (result: Result | undefined): Part | undefined =>
    result?.parts.find((part) => part.key === key);
  const { task, isText } = first;
  await pause((tickOf(first, partIn(first)) ?? 0) + 2);
  const [second] = await look(table, [task]);
  const [before, after] = [partIn(first)?.newest ?? null, partIn(second)?.newest ?? null];
  if (!second || after === before || tickOf(second, partIn(second)) === null) return false;

  const literal = timeLiteral(table.database, after, isText);
  if (table.origin.kind === "query" || !literal) return true;
  const [earlier] = await look(table, [task], { filter: `${timeSql(table)} < ${literal}` });
  return !(orderOf(partIn(earlier)?.newest) >= orderOf(before));
}

/** As from `current_date`, whose next tick is too far off to wait for. */
function mayBeRounded({ answer }: Result, { newest }: Part): boolean {
  const timeMs = orderOf(newest);
  return timeMs % MINUTE_MS === 0 && Math.abs(timeMs - answer.clockMs) <= 3 * DAY_MS;
}

/** A part whose newest time may be the statement's own. */
export function suspectIn({ memo }: Table, result: Result): Part | undefined {
  if (result.refusal || memo.isStored) return undefined;
  return (
    result.parts.find((part) => tickOf(result, part) !== null) ??
    result.parts.find((part) => memo.isDefinedAsClock !== false && mayBeRounded(result, part))
  );
}

async function isQueryTime(table: Table, result: Result, suspect: Part): Promise<boolean> {
  const { task } = result;
  if (mayBeRounded(result, suspect)) {
    table.memo.isDefinedAsClock ??=
      (await findClock(table, queriesWithin(table.database, table.sender.budget), true)) !== null;
    if (table.memo.isDefinedAsClock) return true;
  }
  if (tickOf(result, suspect) === null) return false;
  if (!task.memo.clock || performance.now() - task.memo.clock.sinceMs > REMEMBER_MS) {
    table.memo.isStored ??= await readsOnlyTables(table);
    const keepsUp = !table.memo.isStored && (await keepsUpWithClock(table, result, suspect));
    task.memo.clock = { isQueryTime: keepsUp, sinceMs: performance.now() };
  }
  return task.memo.clock.isQueryTime;
}

/** Refuses the result if its suspect part is the clock, as from `now()` in a view. */
export async function refuseQueryTime(table: Table, result: Result, suspect: Part): Promise<void> {
  if (await isQueryTime(table, result, suspect))
    result.refusal = { problem: diagnose("query-time") };
}
