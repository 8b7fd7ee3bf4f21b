import {
  ageUnit,
  DAY_MS,
  HOUR_MS,
  kept,
  lengthText,
  MINUTE_MS,
  type Duration,
} from "../core/shared.js";
import { toWall, type SlaOption } from "../server/values.js";

export interface Cadence {
  kind: "streaming" | "hourly" | "daily" | "weekly" | "other";
  /** The usual time from one load to the next, without quiet days. */
  everyMs: number;
  /** Such as "about every 24 hours, except on Saturday and Sunday". */
  text: string;
  /** The suggested limit: `"90m"`, or with quiet days, rules with `businessHours`. */
  sla: SlaOption;
}

export interface CadenceOptions {
  /** The zone in which days are counted. Default: `"UTC"`. */
  timeZone?: string;
  /** How old the newest record already is when it arrives. Default: 0. */
  lagMs?: number;
  /** Instants after which nobody was watching, so that the gap to the next one says nothing. */
  blindAfter?: ReadonlySet<number>;
}

/** Less than this could be the rows of a single load. */
const MIN_COVERED_MS = 10 * MINUTE_MS;
const LONGEST_RHYTHM_MS = 45 * DAY_MS;
const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const ROUND_MINUTES = [5, 10, 15, 20, 30, 45, 60, 90, 120];

/** Day 0, 1 January 1970, was a Thursday. */
const weekdayOf = (day: number): number => (((day + 3) % 7) + 7) % 7;
const dayOf = (wallMs: number): number => Math.floor(wallMs / DAY_MS);
const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

/** A gap between two loads, as the zone's clocks show them: a daily load is always 24 hours on. */
type Gap = readonly [fromWallMs: number, toWallMs: number];

function gapsOf(instantsMs: readonly number[], options: CadenceOptions): Gap[] {
  const { timeZone = "UTC", blindAfter } = options;
  // One conversion for each day: they are slow, and a clock change is an hour at most.
  const offsets = new Map<number, number>();
  function offsetAt(atMs: number): number {
    return kept(offsets, dayOf(atMs), () => toWall(atMs, timeZone) - atMs);
  }
  const gaps: Gap[] = [];
  for (const [at, toMs] of instantsMs.entries()) {
    const fromMs = instantsMs[at - 1] ?? toMs;
    if (!(toMs > fromMs) || blindAfter?.has(fromMs)) continue;
    const endOffsetMs = offsetAt(toMs - fromMs < DAY_MS / 2 ? fromMs : toMs);
    gaps.push([fromMs + offsetAt(fromMs), toMs + endOffsetMs]);
  }
  return gaps;
}

/** The weekdays that nearly always pass without a load, where the others nearly never do. */
function quietWeekdays(gaps: readonly Gap[]): number[] {
  const loaded = new Set<number>();
  const skippedDays: number[] = [];
  for (const [fromMs, toMs] of gaps) {
    loaded.add(dayOf(fromMs)).add(dayOf(toMs));
    // A longer gap is an outage or a slower rhythm, and says nothing of single days.
    if (toMs - fromMs > 5 * DAY_MS) continue;
    for (let day = dayOf(fromMs) + 1; day < dayOf(toMs); day++) skippedDays.push(day);
  }
  const countOn = (weekday: number, days: Iterable<number>): number =>
    [...days].filter((day) => weekdayOf(day) === weekday).length;
  const quiet = [...WEEKDAYS.keys()].filter(
    // One empty weekend is enough; one empty Tuesday is a missed load.
    (weekday) =>
      countOn(weekday, skippedDays) >= Math.max(weekday >= 5 ? 1 : 2, 3 * countOn(weekday, loaded)),
  );
  const missed = skippedDays.filter((day) => !quiet.includes(weekdayOf(day))).length;
  return missed <= loaded.size / 4 ? quiet : [];
}

function workingLength([fromMs, toMs]: Gap, quiet: readonly number[]): number {
  let lengthMs = toMs - fromMs;
  for (let day = dayOf(fromMs); quiet.length > 0 && day <= dayOf(toMs); day++) {
    if (!quiet.includes(weekdayOf(day))) continue;
    lengthMs -= Math.min(toMs, (day + 1) * DAY_MS) - Math.max(fromMs, day * DAY_MS);
  }
  return lengthMs;
}

/** The gap in which a random moment falls, so that the many rows of one load count for nothing. */
function usualGap(longestFirst: readonly number[]): number {
  let restMs = sum(longestFirst) / 2;
  return longestFirst.find((gapMs) => (restMs -= gapMs) < 0) ?? 0;
}

/** Without the few longest gaps: those are the outages that a limit is there to catch. */
function withoutOutages(longestFirst: readonly number[]): number[] {
  // Placeholder dates and an earlier life of the table, where there are some days to go by.
  const living = longestFirst.filter((gapMs) => gapMs <= LONGEST_RHYTHM_MS);
  const all = sum(living) >= 3 * DAY_MS ? living : longestFirst;
  const [longestMs = 0, ...rest] = all;
  // A lone long gap is an outage only if there is a rhythm beside it, and not just two loads' rows.
  const isLone = longestMs > 3 * (rest[0] ?? 0) && sum(rest) >= Math.min(longestMs / 4, 3 * DAY_MS);
  const gaps = isLone ? rest : all;
  const usualMs = usualGap(gaps);
  const loads = gaps.filter((gapMs) => gapMs >= usualMs / 2).length;
  return gaps.slice(Math.floor(Math.min(0.15 * loads, 1 + sum(gaps) / (3 * DAY_MS))));
}

/** A round limit with room for a load that runs a little late. */
function limitAbove(ageMs: number): Duration {
  if (ageMs > 3 * DAY_MS) return `${Math.ceil((1.05 * ageMs) / DAY_MS)}d`;
  const wantedMs = ageMs + Math.min(Math.max(ageMs / 2, 4 * MINUTE_MS), 1.5 * HOUR_MS);
  const minutes = ROUND_MINUTES.find((round) => round * MINUTE_MS >= wantedMs);
  if (minutes && minutes % 60 !== 0) return `${minutes}m`;
  return `${Math.ceil(wantedMs / HOUR_MS)}h`;
}

function kindOf(everyMs: number): Cadence["kind"] {
  const isAbout = (periodMs: number): boolean => Math.abs(everyMs / periodMs - 1) <= 0.2;
  if (everyMs <= 10 * MINUTE_MS) return "streaming";
  if (isAbout(HOUR_MS)) return "hourly";
  if (isAbout(DAY_MS)) return "daily";
  return isAbout(7 * DAY_MS) ? "weekly" : "other";
}

/**
 * How often a table is loaded, and a limit that its usual gaps stay within, from the instants of its
 * recent rows or loads, oldest first. Null for fewer than three, or for under 10 minutes of them.
 *
 * @example cadenceOf(hourlyLoads)?.sla // "90m"
 */
export function cadenceOf(
  instantsMs: readonly number[],
  options: CadenceOptions = {},
): Cadence | null {
  const { timeZone = "UTC", lagMs = 0 } = options;
  const gaps = gapsOf(instantsMs, options);
  const quiet = quietWeekdays(gaps);
  const lengths = gaps.map((gap) => workingLength(gap, quiet)).sort((a, b) => b - a);
  if (lengths.length < 2 || sum(lengths) < MIN_COVERED_MS) return null;

  const usual = withoutOutages(lengths);
  const everyMs = usualGap(usual);
  const warnAfter = limitAbove((usual[0] ?? everyMs) + lagMs);
  const days = WEEKDAYS.filter((_, weekday) => !quiet.includes(weekday));
  const businessHours = { days: days.map((day) => day.slice(0, 3).toLowerCase()) };
  const rules = { warnAfter, businessHours, ...(timeZone !== "UTC" && { timeZone }) };
  const except = quiet.map((weekday) => WEEKDAYS[weekday]).join(" and ");
  const unitMs = everyMs < MINUTE_MS ? 1000 : ageUnit(everyMs)[1];
  const every = lengthText(Math.round(everyMs / unitMs) * unitMs).replace(/^1 /, "");
  return {
    kind: kindOf(everyMs),
    everyMs,
    text: `about every ${every}${except && `, except on ${except}`}`,
    sla: quiet.length > 0 ? rules : warnAfter,
  };
}
