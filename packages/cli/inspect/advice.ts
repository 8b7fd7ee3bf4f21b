import {
  DAY_MS,
  HOUR_MS,
  MAX_DRIFT_MS,
  MINUTE_MS,
  lengthText,
  limitText,
} from "../../core/shared.js";
import type { Database } from "../../server/database.js";
import type { Sla, Source } from "../../server/observer.js";
import { yamlText } from "../config/yaml-text.js";
import { proposeLimit } from "./limit.js";
import { findPlaceholders } from "./placeholders.js";
import { pastTimes, recentTimes, type SampledTime, type TimeColumn } from "./sample.js";
import { offsetMsOf, zoneAt } from "./zone.js";

/** One thing that `doctor` prints. */
export interface Advice {
  kind:
    | "no-index"
    | "time-zone"
    | "placeholder-rows"
    | "future-rows"
    | "text-order"
    | "old-events"
    | "tight-limit"
    | "row-security"
    | "replicas"
    | "no-owner"
    | "no-log-row"
    | "unreadable";
  problem: string;
  fix: string;
}

/** What is known of a source that reads a table. */
interface SampledTable {
  database: Database;
  time: TimeColumn;
  sampled: readonly SampledTime[];
  nowMs: number;
}

/** No two zones are further apart. */
const MAX_OFFSET_MS = 26 * HOUR_MS;

function findFutureRows({ database, time, sampled, nowMs }: SampledTable): Advice | undefined {
  const placeholders = findPlaceholders(database, time, sampled, nowMs);
  if (placeholders) {
    return {
      kind: "placeholder-rows",
      problem: `Rows dated ${placeholders.example} hide the newest real record.`,
      fix: `Add  where: ${yamlText(placeholders.where)}`,
    };
  }
  const ahead = sampled.find(({ atMs }) => atMs !== null && atMs - nowMs > MAX_OFFSET_MS);
  return (
    ahead && {
      kind: "future-rows",
      problem: `Rows are dated ahead, up to ${ahead.text}, so this time does not say when they arrived.`,
      fix: "Set column to one that is filled in when a row is written, or record each load in the log.",
    }
  );
}

function pairsOf<T>(items: readonly T[]): [T, T][] {
  return items.slice(1).map((item, at) => [items[at] as T, item]);
}

/** A table that is written every few minutes, and whose newest row is whole hours old. */
function wholeHoursBehind(times: readonly number[], ageMs: number): number | undefined {
  const gaps = pairsOf(times.slice(-30)).map(([earlierMs, laterMs]) => laterMs - earlierMs);
  const longestMs = Math.max(...gaps, MINUTE_MS);
  if (gaps.length < 10 || longestMs > 10 * MINUTE_MS) return undefined;
  const hours = Math.round(ageMs / HOUR_MS);
  const isWhole = Math.abs(ageMs - hours * HOUR_MS) <= longestMs + MINUTE_MS;
  return hours >= 1 && hours <= 14 && isWhole ? hours * HOUR_MS : undefined;
}

function adviseZone(shiftMs: number, { time, nowMs }: SampledTable): string {
  const zone = zoneAt(offsetMsOf(time.timeZone, nowMs) + shiftMs, nowMs);
  return `Set timeZone to the zone that the pipeline writes in${zone ? `, such as  timeZone: ${zone}` : "."}`;
}

function findWrongZone(evidence: SampledTable): Advice | undefined {
  const { time, sampled, nowMs } = evidence;
  const times = pastTimes(sampled, nowMs + MAX_OFFSET_MS);
  const newest = sampled.find(({ atMs }) => atMs === times.at(-1));
  // Among rows that are dated days ahead, some are hours ahead too.
  if (newest?.atMs == null || findFutureRows(evidence)?.kind === "future-rows") return undefined;
  const hasZone = !newest.isWallTime && !newest.isDay;
  const aheadMs = newest.atMs - nowMs;

  if (aheadMs > MAX_DRIFT_MS) {
    const shiftMs = Math.ceil((aheadMs - MINUTE_MS) / (30 * MINUTE_MS)) * 30 * MINUTE_MS;
    return {
      kind: "time-zone",
      problem: `The newest record, ${newest.text}, is ${lengthText(aheadMs)} ahead of now, so its zone looks wrong.`,
      fix: hasZone
        ? "The values carry a zone, so the pipeline labels local time wrongly; correct it there."
        : adviseZone(newest.isDay ? NaN : shiftMs, evidence),
    };
  }
  const behindMs = hasZone ? undefined : wholeHoursBehind(times, -aheadMs);
  if (!behindMs) return undefined;
  return {
    kind: "time-zone",
    problem: `Rows arrive every few minutes, yet the newest is just ${lengthText(behindMs)} old in ${time.timeZone}. Unless loads stopped then, the zone is wrong.`,
    fix: adviseZone(-behindMs, evidence),
  };
}

function findTextOrder({ database, time, sampled }: SampledTable): Advice | undefined {
  // SQLite keeps text in a column of any type.
  const mayBeText = time.column?.kind === "text" || database.engine === "sqlite";
  if (!mayBeText) return undefined;
  const swapped = pairsOf(sampled.filter(({ atMs }) => atMs !== null)).find(
    ([greater, lesser]) => Number(lesser.atMs) - Number(greater.atMs) > 1000,
  );
  const yearLast = sampled.find(({ text }) =>
    /^(\d\d?[-/. ]|[a-z]{3},? ).*\b\d{2,4}\b/i.test(text),
  );
  const cause = swapped
    ? `"${swapped[0].text}" sorts after the later "${swapped[1].text}"`
    : yearLast && `"${yearLast.text}" does not start with its year`;
  if (!cause) return undefined;
  return {
    kind: "text-order",
    problem: `This text does not sort by time: ${cause}. MAX() can miss the newest record.`,
    fix: "Store the times in one form and zone, such as 2026-06-15T12:00:00Z, or set expression to SQL that converts them.",
  };
}

/** One or two late loads are incidents. A limit cries wolf when it is missed again and again. */
function findTightLimit(
  { time, sampled, nowMs }: SampledTable,
  sla: Sla,
  dashboard?: string,
): Advice | undefined {
  const times = recentTimes(sampled, nowMs);
  const misses = pairsOf(times).filter(
    ([earlierMs, laterMs]) => laterMs > (sla.deadlines(earlierMs).warnAtMs ?? Infinity),
  ).length;
  const spanMs = (times.at(-1) ?? 0) - (times[0] ?? 0);
  const isUsual = misses >= 3 && (misses >= times.length / 10 || misses >= spanMs / (8 * DAY_MS));
  if (!isUsual || !sla.limits) return undefined;
  const limit = `The limit of ${limitText(sla)}${dashboard ? ` on ${dashboard}` : ""}`;
  const proposed = proposeLimit(sampled, nowMs, time.timeZone).sla;
  return {
    kind: "tight-limit",
    problem: `${limit} is tighter than the cadence: ${misses} gaps in ${lengthText(spanMs)} of rows were longer.`,
    fix: `Set  sla: ${proposed}  or, if loads follow a timetable, give the SLA a matching cron or businessHours.`,
  };
}

export function adviceFromRows(evidence: SampledTable, { sla, dashboards }: Source): Advice[] {
  const others = dashboards.filter(([, own]) => own !== sla);
  return [
    ...[findFutureRows, findWrongZone, findTextOrder].map((find) => find(evidence)),
    findTightLimit(evidence, sla),
    ...others.map(([name, own]) => findTightLimit(evidence, own, name)),
  ].filter((advice) => advice !== undefined);
}
