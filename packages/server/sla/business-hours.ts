import * as v from "valibot";
import { DAY_MS, MINUTE_MS } from "../../core/shared.js";
import {
  ConfigError,
  fix,
  listOf,
  parseOptions,
  readBy,
  strictOptions,
  type OptionPath,
} from "../config/options.js";

export interface BusinessHours {
  /** Default: `["mon", "tue", "wed", "thu", "fri"]`. */
  days?: readonly string[];
  /** Default: `"00:00"`. */
  from?: string;
  /** Default: `"24:00"`. Before `from`, it is on the next morning. */
  to?: string;
  /** Pauses on every day, such as `[{ from: "11:30", to: "12:30" }]`. */
  breaks?: readonly { from: string; to: string }[];
  /** Shorter hours on a date or a weekday, such as `[{ day: "2026-12-24", to: "13:00" }]`. */
  halfDays?: readonly { day: string; from?: string; to?: string }[];
  /** Days such as `"2026-12-25"`. The clock stands still, and no `cron` run is awaited. */
  holidays?: readonly string[];
}

/** Counted from the midnight before a shift opens, so it can exceed a day. */
export type Stretch = [fromMs: number, toMs: number];

/** Business hours, in no zone yet. A day is counted from 1 January 1970. */
export interface Timetable {
  isHoliday(day: number): boolean;
  isWorkingDay(day: number): boolean;
  /** In order, and none on a day off. */
  stretchesOn(day: number): Stretch[];
  workingMsPerWeek: number;
}

const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];

/** Day 0 was a Thursday. */
const weekdayOf = (day: number): string => WEEKDAYS.at((day + 4) % 7) ?? "";

function readWeekday(text: string): string | undefined {
  const typed = text.trim().toLowerCase();
  return WEEKDAYS.find((name) => typed.length >= 3 && name.startsWith(typed));
}

function readDate(text: string): number | undefined {
  const date = new Date(text);
  return date.toJSON() === `${text}T00:00:00.000Z` ? date.getTime() / DAY_MS : undefined;
}

function readTimeOfDay(text: string): number | undefined {
  if (!/^(([01]?\d|2[0-3]):[0-5]\d|24:00)$/.test(text.trim())) return undefined;
  const [hours, minutes] = text.split(":");
  return (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}

const textAs = <T>(read: (text: string) => T | undefined, advice: string) =>
  readBy((text) => (typeof text === "string" ? read(text) : undefined), fix(advice));

const time = textAs(readTimeOfDay, 'use 24-hour time in quotes, such as "09:00" or "17:30"');
const halfDay = v.pipe(
  strictOptions({
    day: textAs(
      (text) => readDate(text) ?? readWeekday(text),
      'use a day such as "2026-12-24" or "sat"',
    ),
    from: v.optional(time),
    to: v.optional(time),
  }),
  v.check(({ from, to }) => (from ?? to) !== undefined, 'has no hours; add to, such as "13:00"'),
);

const hoursSchema = v.pipe(
  strictOptions({
    days: v.optional(
      v.pipe(
        listOf(textAs(readWeekday, 'use a day such as "mon"')),
        v.minLength(1, 'has no working day; list at least one, such as ["mon"]'),
      ),
      WEEKDAYS.slice(1, 6),
    ),
    from: v.optional(time, "00:00"),
    to: v.optional(time, "24:00"),
    breaks: v.optional(listOf(strictOptions({ from: time, to: time })), []),
    halfDays: v.optional(listOf(halfDay), []),
    holidays: v.optional(listOf(textAs(readDate, 'use a day such as "2026-12-25"')), []),
  }),
  v.check(
    ({ from, to }) => from !== to && from < DAY_MS,
    'has no time between "from" and "to"; try "09:00" and "17:00"',
  ),
);

function without(stretches: Stretch[], [startMs, endMs]: Stretch): Stretch[] {
  return stretches
    .flatMap(([fromMs, toMs]): Stretch[] => [
      [fromMs, Math.min(toMs, startMs)],
      [Math.max(fromMs, endMs), toMs],
    ])
    .filter(([fromMs, toMs]) => fromMs < toMs);
}

export function parseBusinessHours(option: unknown, path: OptionPath): Timetable {
  const hours = parseOptions(hoursSchema, option, path);
  const afterOpening = (timeMs: number): number => timeMs + (timeMs < hours.from ? DAY_MS : 0);

  function partOfShift(part: { from?: number; to?: number }, ...keys: OptionPath): Stretch {
    const [fromMs, toMs] = [
      afterOpening(part.from ?? hours.from),
      afterOpening(part.to ?? hours.to),
    ];
    if (fromMs < toMs && toMs <= afterOpening(hours.to)) return [fromMs, toMs];
    const [opens, closes] = [hours.from, hours.to].map((ms) => new Date(ms).toJSON().slice(11, 16));
    const advice = `must start before it ends, and lie between ${opens} and ${closes}; use 24-hour time`;
    throw new ConfigError([...path, ...keys], advice);
  }
  const breaks = hours.breaks.map((part, at) => partOfShift(part, "breaks", at));
  const worked = (shift: Stretch): Stretch[] => breaks.reduce(without, [shift]);

  // By a weekday's name, or by a date's number.
  const byDay = new Map<string | number, Stretch[]>(
    hours.days.map((weekday) => [weekday, worked(partOfShift({}))]),
  );
  for (const [at, part] of hours.halfDays.entries()) {
    if (typeof part.day === "string" && !byDay.has(part.day)) {
      const advice = `${part.day} is not a working day; add it to days`;
      throw new ConfigError([...path, "halfDays", at, "day"], advice);
    }
    byDay.set(part.day, worked(partOfShift(part, "halfDays", at)));
  }
  const week = WEEKDAYS.flatMap((weekday) => byDay.get(weekday) ?? []);
  if (week.length === 0) {
    throw new ConfigError([...path, "breaks"], "leave no working time; shorten them");
  }

  const holidays = new Set(hours.holidays);
  const isWorkingDay = (day: number): boolean => byDay.has(weekdayOf(day)) && !holidays.has(day);
  return {
    isHoliday: (day) => holidays.has(day),
    isWorkingDay,
    stretchesOn: (day) =>
      (isWorkingDay(day) && (byDay.get(day) ?? byDay.get(weekdayOf(day)))) || [],
    workingMsPerWeek: week.reduce((sum, [fromMs, toMs]) => sum + toMs - fromMs, 0),
  };
}
