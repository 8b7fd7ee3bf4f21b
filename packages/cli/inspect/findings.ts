import { DAY_MS, HOUR_MS, MAX_DRIFT_MS, MINUTE_MS } from "../../core/shared.js";
import { quoteTable, toWall, type ColumnInfo, type Sla } from "../../server/shared.js";
import { shortDuration } from "../short-duration.js";
import { proposeLimit, recentTimes } from "./limit.js";
import { findPlaceholders } from "./placeholders.js";
import { pastTimes, type Subject, type Value } from "./sample.js";
import { yamlText } from "../config/yaml-text.js";

export interface Finding {
  kind:
    | "no-index"
    | "time-zone"
    | "placeholder-rows"
    | "future-rows"
    | "text-order"
    | "tight-limit"
    | "no-owner"
    | "no-log-row"
    | "unreadable";
  problem: string;
  fix: string;
}

/** What is known of a source that reads a table. */
export interface Evidence {
  subject: Subject;
  columns: readonly ColumnInfo[];
  values: readonly Value[];
  nowMs: number;
}

/** No two zones are further apart. */
const MAX_OFFSET_MS = 26 * HOUR_MS;
const ZONE_EXAMPLES = `UTC Europe/Berlin Europe/Athens Europe/Istanbul Asia/Dubai Asia/Karachi
  Asia/Kolkata Asia/Dhaka Asia/Bangkok Asia/Shanghai Asia/Tokyo Australia/Brisbane Australia/Sydney
  Pacific/Auckland Europe/London America/New_York America/Chicago America/Denver America/Los_Angeles
  America/Sao_Paulo America/Halifax America/Anchorage Pacific/Honolulu`.split(/\s+/);

export function findNoIndex({ subject, columns }: Evidence): Finding | undefined {
  const { database, table, column, where } = subject;
  // Under a filter, an index that starts with the filtered column may serve.
  const isFilterIndexed = columns.some(({ name, indexed }) => indexed && where?.includes(name));
  if (column?.indexed !== false || isFilterIndexed) return undefined;
  const name = `${table.at(-1)}_${column.name}`.slice(0, 59) + "_idx";
  const create = `CREATE INDEX${database.engine === "postgres" ? " CONCURRENTLY" : ""}`;
  // SQLite takes the schema on the index, and not on the table.
  const [index, on] =
    database.engine === "sqlite"
      ? [[...table.slice(0, -1), name], table.slice(-1)]
      : [[name], table];
  return {
    kind: "no-index",
    problem: `No index starts with ${column.name}, so every check reads the whole table.`,
    fix: `${create} ${quoteTable(database, index)} ON ${quoteTable(database, on)} (${subject.sql});`,
  };
}

export function findFutureRows({ subject, values, nowMs }: Evidence): Finding | undefined {
  const placeholders = findPlaceholders(subject, values, nowMs);
  const isAhead = ({ atMs }: Value): boolean => atMs !== null && atMs - nowMs > MAX_OFFSET_MS;
  if (placeholders) {
    return {
      kind: "placeholder-rows",
      problem: `Rows dated ${placeholders.example} hide the newest real record.`,
      fix: `Add  where: ${yamlText(placeholders.where)}`,
    };
  }
  const ahead = values.find(isAhead);
  return (
    ahead && {
      kind: "future-rows",
      problem: `Rows are dated ahead, up to ${ahead.text}, so this time does not say when they arrived.`,
      fix: "Set column to one that is filled in when a row is written, or record each load in the log.",
    }
  );
}

/** A table that is written every few minutes, and whose newest row is whole hours old. */
function wholeHoursBehind(times: readonly number[], nowMs: number): number | undefined {
  const recent = times.slice(-30);
  const gaps = recent.slice(1).map((atMs, at) => atMs - recent[at]!);
  const longestMs = Math.max(...gaps, MINUTE_MS);
  if (gaps.length < 10 || longestMs > 10 * MINUTE_MS) return undefined;
  const ageMs = nowMs - recent.at(-1)!;
  const hours = Math.round(ageMs / HOUR_MS);
  const isWhole = Math.abs(ageMs - hours * HOUR_MS) <= longestMs + MINUTE_MS;
  return hours >= 1 && hours <= 14 && isWhole ? hours * HOUR_MS : undefined;
}

function adviseZone(shiftMs: number, { subject, nowMs }: Evidence): string {
  const offsetMs = toWall(nowMs, subject.timeZone) - nowMs + shiftMs;
  const zone = ZONE_EXAMPLES.find((name) => toWall(nowMs, name) - nowMs === offsetMs);
  return `Set timeZone to the zone that the pipeline writes in${zone ? `, such as  timeZone: ${zone}` : "."}`;
}

export function findWrongZone(evidence: Evidence): Finding | undefined {
  const { subject, values, nowMs } = evidence;
  const times = pastTimes(values, nowMs + MAX_OFFSET_MS);
  const newest = values.find(({ atMs }) => atMs === times.at(-1));
  // Among rows that are dated days ahead, some are hours ahead too.
  if (!newest || findFutureRows(evidence)?.kind === "future-rows") return undefined;
  const hasZone = /:\d\d(\.\d+)?\s*(z|utc|[+-]\d\d(:?\d\d)?)$|^1\d{9}/i.test(newest.text);
  const aheadMs = newest.atMs! - nowMs;

  if (aheadMs > MAX_DRIFT_MS) {
    const shiftMs = Math.ceil((aheadMs - MINUTE_MS) / (30 * MINUTE_MS)) * 30 * MINUTE_MS;
    return {
      kind: "time-zone",
      problem: `The newest record, ${newest.text}, is ${shortDuration(aheadMs)} ahead of now, so its zone looks wrong.`,
      fix: hasZone
        ? "The values carry a zone, so the pipeline labels local time wrongly; correct it there."
        : adviseZone(newest.isDay ? NaN : shiftMs, evidence),
    };
  }
  const behindMs = hasZone ? undefined : wholeHoursBehind(times, nowMs);
  if (!behindMs) return undefined;
  return {
    kind: "time-zone",
    problem: `Rows arrive every few minutes, yet the newest is just ${shortDuration(behindMs)} old in ${subject.timeZone}. Unless loads stopped then, the zone is wrong.`,
    fix: adviseZone(-behindMs, evidence),
  };
}

export function findTextOrder({ subject, values }: Evidence): Finding | undefined {
  // SQLite keeps text in a column of any type.
  const mayBeText = subject.column?.kind === "text" || subject.database.engine === "sqlite";
  if (!mayBeText) return undefined;
  const times = values.filter(({ atMs }) => atMs !== null);
  const swapAt = times.findIndex(({ atMs }, at) => at > 0 && atMs! - times[at - 1]!.atMs! > 1000);
  const yearLast = values.find(({ text }) => /^(\d\d?[-/. ]|[a-z]{3}).*\b\d{2,4}\b/i.test(text));
  const cause =
    swapAt > 0
      ? `"${times[swapAt - 1]!.text}" sorts after the later "${times[swapAt]!.text}"`
      : yearLast && `"${yearLast.text}" does not start with its year`;
  if (!cause) return undefined;
  return {
    kind: "text-order",
    problem: `This text does not sort by time: ${cause}. MAX() can miss the newest record.`,
    fix: "Store the times in one form and zone, such as 2026-06-15T12:00:00Z, or set expression to SQL that converts them.",
  };
}

/** One or two late loads are incidents. A limit cries wolf when it is missed again and again. */
export function findTightLimit(
  { subject, values, nowMs }: Evidence,
  sla: Sla,
  dashboard?: string,
): Finding | undefined {
  const times = recentTimes(values, nowMs);
  const misses = times.filter(
    (atMs, at) => at > 0 && atMs > (sla.deadlines(times[at - 1]!).warnAtMs ?? Infinity),
  ).length;
  const spanMs = times.at(-1)! - times[0]!;
  const isHabit = misses >= 3 && (misses >= times.length / 10 || misses >= spanMs / (8 * DAY_MS));
  if (!isHabit || !sla.limits) return undefined;
  const limit = `The limit of ${shortDuration(sla.limits.warnAfterMs)}${dashboard ? ` on ${dashboard}` : ""}`;
  const proposed = proposeLimit(values, nowMs, subject.timeZone).sla;
  return {
    kind: "tight-limit",
    problem: `${limit} is tighter than the cadence: ${misses} gaps in ${shortDuration(spanMs)} of rows were longer.`,
    fix: `Set  sla: ${proposed}  or, if loads follow a timetable, give the SLA a matching cron or businessHours.`,
  };
}
