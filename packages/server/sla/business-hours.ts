import * as v from "valibot";
import { DAY_MS, MINUTE_MS } from "../../core/shared.js";
import { fix, strictOptions } from "../config/options.js";
import { fromWall, toWall } from "../time/zone.js";

export interface BusinessHours {
  /** Default: `["mon", "tue", "wed", "thu", "fri"]`. */
  days?: readonly string[];
  /** Default: `"00:00"`. */
  from?: string;
  /** Default: `"24:00"`. Before `from`, it is on the next morning. */
  to?: string;
  /** Days such as `"2026-12-25"`. */
  holidays?: readonly string[];
}

const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];

const weekday = v.pipe(
  v.string(fix('use a day such as "mon"')),
  v.rawTransform(({ dataset: { value }, addIssue }) => {
    const typed = value.trim().toLowerCase();
    const index = WEEKDAYS.findIndex((name) => typed.length >= 3 && name.startsWith(typed));
    if (index < 0) addIssue({ message: fix('use a day such as "mon"') });
    return index;
  }),
);

const timeOfDayMs = v.pipe(
  v.custom<string>(
    (value) => typeof value === "string" && /^(([01]?\d|2[0-3]):[0-5]\d|24:00)$/.test(value.trim()),
    fix('use 24-hour time in quotes, such as "09:00" or "17:30"'),
  ),
  v.transform((time) => {
    const [hours, minutes] = time.split(":");
    return (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  }),
);

function isDay(value: unknown): boolean {
  return typeof value === "string" && new Date(value).toJSON() === `${value}T00:00:00.000Z`;
}

const holiday = v.pipe(
  v.custom<string>(isDay, fix('use a day such as "2026-12-25"')),
  v.transform((day) => Date.parse(day) / DAY_MS),
);

export const businessHoursOption = v.pipe(
  strictOptions({
    days: v.optional(
      v.pipe(
        v.array(weekday, fix('give a list such as ["mon", "tue"]')),
        v.minLength(1, 'has no working day; list at least one, such as ["mon"]'),
      ),
      WEEKDAYS.slice(1, 6),
    ),
    from: v.optional(timeOfDayMs, "00:00"),
    to: v.optional(timeOfDayMs, "24:00"),
    holidays: v.optional(v.array(holiday, fix('give a list such as ["2026-12-25"]')), []),
  }),
  v.check(
    ({ from, to }) => from !== to && from < DAY_MS,
    'has no time between "from" and "to"; try "09:00" and "17:00"',
  ),
);

export interface Calendar {
  /** The instant at which this much working time has passed. */
  add(startMs: number, durationMs: number): number;
  workingMsPerWeek: number;
}

export function createCalendar(
  hours: v.InferOutput<typeof businessHoursOption>,
  timeZone: string,
): Calendar {
  const weekdays = new Set(hours.days);
  const holidays = new Set(hours.holidays);
  const closeMs = hours.to > hours.from ? hours.to : hours.to + DAY_MS;
  // Zone conversions are the whole cost, and every source asks about the same few days.
  const shifts = new Map<number, [opensMs: number, closesMs: number]>();

  function shiftOn(day: number): [opensMs: number, closesMs: number] | undefined {
    // Day 0, 1 January 1970, was a Thursday.
    if (!weekdays.has((((day + 4) % 7) + 7) % 7) || holidays.has(day)) return undefined;
    if (!shifts.has(day)) {
      if (shifts.size >= 1000) shifts.clear();
      const at = (timeMs: number): number => fromWall(day * DAY_MS + timeMs, timeZone);
      shifts.set(day, [at(hours.from), at(closeMs)]);
    }
    return shifts.get(day);
  }

  return {
    workingMsPerWeek: weekdays.size * (closeMs - hours.from),
    add(startMs, durationMs) {
      let leftMs = durationMs;
      // From the day before, whose night shift may still be running.
      for (let day = Math.floor(toWall(startMs, timeZone) / DAY_MS) - 1; ; day++) {
        const shift = shiftOn(day);
        if (!shift) continue;
        const fromMs = Math.max(shift[0], startMs);
        const openMs = Math.max(0, shift[1] - fromMs);
        // Strictly less: a limit used up exactly at closing time expires at the next opening.
        if (leftMs < openMs) return fromMs + leftMs;
        leftMs -= openMs;
      }
    },
  };
}
