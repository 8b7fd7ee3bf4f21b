import { DAY_MS, MINUTE_MS } from "../../core/shared.js";
import type { Cell } from "../database.js";
import { diagnose } from "../problems.js";
import { pause } from "../timers.js";
import type { Finding } from "./check.js";
import { findClock, mentionsClock, type ClockSuspect } from "./clock.js";
import { queriesWithin } from "./gate.js";
import { look } from "./look.js";
import { Learnt } from "./memo.js";
import type { TableCheck } from "./plan.js";
import type { Result } from "./read.js";
import type { Answer } from "./send.js";
import { timeLiteral } from "./sql.js";
import { isStoredTable, timeSql } from "./table.js";
import { orderOf } from "./times.js";
import { namesIn, orNothing } from "./views.js";

// The newest row of a busy table keeps up with the clock too. Unlike the clock, it is still there later.

/** Every zone's offset is a multiple of this. */
const ZONE_STEP_MS = 15 * MINUTE_MS;
const OTHER_CALLS =
  /\b(?!(max|min|coalesce|greatest|least|cast|in|from|and|or|as|select|where)\b)\w+\s*\(/i;

/** If a time could be the statement's own, how long until that would have changed. Otherwise null. */
function untilNextTickMs(time: Cell | undefined, { clockMs, elapsedMs }: Answer): number | null {
  const timeMs = orderOf(time);
  const apartMs = timeMs - clockMs;
  if (!(Math.abs(apartMs) <= DAY_MS)) return null;
  const tickMs = [1000, 100, 10].find((stepMs) => timeMs % stepMs === 0) ?? 1;
  const aheadMs = apartMs - Math.round(apartMs / ZONE_STEP_MS) * ZONE_STEP_MS;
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

async function movesWithClock(
  check: TableCheck,
  first: Result,
  key: string | null,
): Promise<boolean> {
  const { table } = check;
  const newestIn = ({ parts }: Result): Cell =>
    parts.find((part) => part.key === key)?.newest ?? null;
  await pause((untilNextTickMs(newestIn(first), first.answer) ?? 0) + 2);
  const second = await look({ check });
  const [before, after] = [newestIn(first), newestIn(second)];
  if (after === before || untilNextTickMs(after, second.answer) === null) return false;

  const literal = timeLiteral(table.database, after, first.isText);
  if (table.origin.kind === "query" || !literal) return true;
  const earlier = await look({ check, filter: `${timeSql(table)} < ${literal}` });
  return !(orderOf(newestIn(earlier)) >= orderOf(before));
}

/** Refuses a time that a second look shows to be the clock, as from `now()` in a view. */
export async function refusalOfTicking(
  check: TableCheck,
  result: Result,
): Promise<Finding | undefined> {
  const { table, request, sender } = check;
  const { parts, answer } = result;
  const suspect = parts.find(({ newest }) => untilNextTickMs(newest, answer) !== null);
  if (!suspect) return undefined;
  if (await table.memo.learnt.once("is stored", sender.deadline, () => readsOnlyTables(check)))
    return undefined;
  request.memo.learnt ??= new Learnt(table.database);
  const isClock = await request.memo.learnt.once("ticks", sender.deadline, () =>
    movesWithClock(check, result, suspect.key),
  );
  return isClock ? { problem: diagnose("query-time") } : undefined;
}

function roundTimesIn({ parts, lastLoadedAt }: Result): string {
  const times = [lastLoadedAt, ...parts.map(({ newest }) => newest)].map(orderOf);
  const round = new Set(times.filter((timeMs) => timeMs % MINUTE_MS === 0));
  return [...round].sort((a, b) => a - b).join();
}

/** Refuses a source whose SQL shows that its time is the clock, or its load time where that is its sync. */
export async function refusalOfClockSql(
  { table, request, sender }: TableCheck,
  result: Result,
): Promise<Finding | undefined> {
  const { database, origin, memo } = table;
  const { parts, lastLoadedAt, answer } = result;
  const lastRoundTimes = request.memo.roundTimes;
  const roundTimes = (request.memo.roundTimes = roundTimesIn(result));
  // A view may have been changed to a rounded clock since its SQL was read.
  const isNew = roundTimes !== "" && roundTimes !== (lastRoundTimes ?? roundTimes);
  if (parts.every(({ newest }) => Number.isNaN(orderOf(newest)))) return undefined;
  function find(suspect: ClockSuspect, mayBeRounded: boolean): ReturnType<typeof findClock> {
    const question = `clock in ${suspect.column}, ${mayBeRounded}`;
    if (isNew) memo.learnt.forget(question);
    return memo.learnt.once(question, sender.deadline, () =>
      findClock(suspect, queriesWithin(database, sender), mayBeRounded),
    );
  }
  let problem = await find(table, !memo.hasSeconds);

  const column = origin.loadedAtColumn;
  if (!problem && column && request.source.sync?.by === null) {
    const mayBeClock =
      orderOf(lastLoadedAt) % MINUTE_MS === 0 || untilNextTickMs(lastLoadedAt, answer) !== null;
    problem = await find({ ...table, column, origin: { ...origin, kind: "column" } }, mayBeClock);
  }
  return problem ? { problem } : undefined;
}
