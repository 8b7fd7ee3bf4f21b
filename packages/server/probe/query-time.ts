import { DAY_MS, MINUTE_MS } from "../../core/shared.js";
import type { Cell } from "../database.js";
import { diagnose } from "../problems.js";
import { pause } from "../timers.js";
import type { Finding } from "./check.js";
import { clockProblemOf, clockUseOf, mentionsClock, type ClockUse } from "./clock.js";
import { queriesWithin } from "./gate.js";
import { gathered } from "./gather.js";
import { hasSeconds, look } from "./look.js";
import { Learnt } from "./memo.js";
import type { TableCheck } from "./plan.js";
import type { Result } from "./read.js";
import type { Answer, Sender } from "./send.js";
import { timeLiteral } from "./sql.js";
import { isStoredTable, timeSql, type Table } from "./table.js";
import { orderOf } from "./times.js";
import { namesIn, orNothing } from "./views.js";

// The newest row of a busy table keeps up with the clock too. Unlike the clock, it is still there later.

/** Every zone's offset is a multiple of this. */
const ZONE_STEP_MS = 15 * MINUTE_MS;
const OTHER_CALLS =
  /\b(?!(max|min|coalesce|greatest|least|cast|in|from|and|or|as|select|where)\b)\w+\s*\(/i;

/** If a time could be the statement's own, how long until that would have changed. Otherwise null. */
function untilNextTickMs(time: Cell, { clockMs, elapsedMs }: Answer, use: ClockUse): number | null {
  const timeMs = orderOf(time);
  const apartMs = timeMs - clockMs;
  if (Number.isNaN(apartMs)) return null;
  const tickMs = [1000, 100, 10].find((stepMs) => timeMs % stepMs === 0) ?? 1;
  // Any time could be the clock less a while, whether that is rounded or cut off.
  if (use.isOutsideFilter) return tickMs - (clockMs % (tickMs / 2));
  if (Math.abs(apartMs) > DAY_MS) return null;
  const stepMs = use.isHidden ? MINUTE_MS : ZONE_STEP_MS;
  const aheadMs = apartMs - Math.round(apartMs / stepMs) * stepMs;
  // A whole tick behind, where the clock was rounded up and the time was not.
  if (aheadMs >= -tickMs && aheadMs <= elapsedMs + tickMs) return Math.max(0, aheadMs + tickMs);
  // now() less a whole number of seconds keeps its fraction.
  return tickMs < 1000 && apartMs % 1000 === 0 ? tickMs : null;
}

/** Whether the time comes only from columns of tables, as opposed to views and functions. */
async function readsOnlyTables({ table, sender }: TableCheck): Promise<boolean> {
  const { database, origin, name } = table;
  const { catalog } = database;
  const sql = origin.kind === "column" ? "" : origin.value;
  if (!catalog?.indexes || mentionsClock(sql) || OTHER_CALLS.test(sql)) return false;
  const run = queriesWithin(database, sender);
  const tables = [...namesIn(sql, database), ...(origin.kind === "query" ? [] : [name])];
  const described = await Promise.all(
    tables.map((one) => orNothing(database, catalog.columns(run, one))),
  );
  return described.every((columns = []) => isStoredTable(database, columns));
}

/** Checks that pause in one tick go on in one, so that they can share their next look. */
const pauseTogether = gathered<{ sender: Sender; waitMs: number }, void>(
  [({ sender }) => sender],
  async (calls) => {
    await pause(calls.reduce((mostMs, { item }) => Math.max(mostMs, item.waitMs), 0) + 2);
    for (const { resolve } of calls) resolve();
  },
);

/** Whether a time has moved as far as the clock has between two answers, to within a second. */
function keepsUp(before: Cell, after: Cell, first: Answer, second: Answer): boolean {
  const gainMs = orderOf(after) - orderOf(before) - (second.clockMs - first.clockMs);
  return after !== before && Math.abs(gainMs) <= 1000 + first.elapsedMs + second.elapsedMs;
}

/** Asks by a second look, once for each entry. */
function learnByWaiting(
  check: TableCheck,
  question: string,
  waitMs: number,
  judge: (second: Result) => boolean | Promise<boolean>,
): Promise<boolean> {
  const { table, request, sender } = check;
  request.memo.learnt ??= new Learnt(table.database);
  return request.memo.learnt.once(question, sender.deadline, async () => {
    await pauseTogether({ sender, waitMs });
    return judge(await look({ check }));
  });
}

function newestIn({ parts }: Result): Map<string | null, Cell> {
  return new Map(parts.map(({ key, newest }) => [key, newest]));
}

/** Whether a second look shows the time to be the clock, as from `now()` in a view. */
async function isTicking(check: TableCheck, first: Result, use: ClockUse): Promise<boolean> {
  const { table, sender } = check;
  const waitsMs = first.parts.flatMap(
    ({ newest }) => untilNextTickMs(newest, first.answer, use) ?? [],
  );
  if (waitsMs.length === 0) return false;
  if (await table.memo.ofSql.once("is stored", sender.deadline, () => readsOnlyTables(check)))
    return false;

  return learnByWaiting(check, "ticks", Math.max(...waitsMs), async (second) => {
    const before = newestIn(first);
    const moved = second.parts.find(
      ({ key, newest }) =>
        untilNextTickMs(newest, second.answer, use) !== null &&
        keepsUp(before.get(key) ?? null, newest, first.answer, second.answer),
    );
    if (!moved) return false;
    const literal = timeLiteral(table.database, moved.newest, first.isText);
    if (table.origin.kind === "query" || !literal) return true;
    const earlier = await look({ check, filter: `${timeSql(table)} < ${literal}` });
    return !(orderOf(newestIn(earlier).get(moved.key)) >= orderOf(before.get(moved.key)));
  });
}

async function refusalOfTime(check: TableCheck, result: Result): Promise<Finding | undefined> {
  const { table, sender } = check;
  const { memo } = table;
  const use = await memo.ofSql.once("clock", sender.deadline, () => clockUseOf(table, sender));
  // The seconds that other SQL gave say nothing for this.
  if (use.mentions !== memo.clockSql) memo.hasSeconds = hasSeconds(result.answer);
  memo.clockSql = use.mentions;
  if (use.isCertain || (use.mentions && !memo.hasSeconds))
    return { problem: await clockProblemOf(table, sender) };
  if (!(await isTicking(check, result, use))) return undefined;
  return { problem: use.mentions ? await clockProblemOf(table, sender) : diagnose("query-time") };
}

async function isLoadTimeClock(
  check: TableCheck,
  column: string,
  first: Result,
  use: ClockUse,
): Promise<boolean> {
  const { database } = check.table;
  const { lastLoadedAt, answer } = first;
  if (!use.mentions) return Boolean(use.isCertain);
  if (orderOf(lastLoadedAt) % MINUTE_MS === 0) return true;
  if (untilNextTickMs(lastLoadedAt, answer, {}) !== null) return true;
  const waitMs = untilNextTickMs(lastLoadedAt, answer, use);
  if (waitMs === null) return false;
  return learnByWaiting(check, "load time ticks", waitMs, async (second) => {
    if (!keepsUp(lastLoadedAt, second.lastLoadedAt, answer, second.answer)) return false;
    const literal = timeLiteral(database, lastLoadedAt, false);
    if (!literal) return true;
    const earlier = await look({ check, filter: `${database.quote(column)} = ${literal}` });
    return earlier.parts.every(({ newest }) => newest === null);
  });
}

/** Refuses a source whose time is the clock, or its load time where that is its sync. */
export async function refusalOfClock(
  check: TableCheck,
  result: Result,
): Promise<Finding | undefined> {
  const { table, request, sender } = check;
  const { origin, memo } = table;
  if (result.parts.every(({ newest }) => Number.isNaN(orderOf(newest)))) return undefined;
  const refusal = await refusalOfTime(check, result);
  const column = origin.loadedAtColumn;
  if (refusal || !column || request.source.sync?.by !== null) return refusal;

  const loads: Table = { ...table, column, origin: { ...origin, kind: "column" } };
  const use = await memo.ofSql.once("clock in loads", sender.deadline, () =>
    clockUseOf(loads, sender),
  );
  const isClock = await isLoadTimeClock(check, column, result, use);
  return isClock ? { problem: await clockProblemOf(loads, sender) } : undefined;
}
