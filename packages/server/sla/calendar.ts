import { DAY_MS } from "../../core/shared.js";
import { fromWall, toWall } from "../time/zone.js";
import type { Stretch, Timetable } from "./business-hours.js";
import type { Schedule } from "./schedule.js";

/** A timetable in a zone. */
export interface Calendar {
  /** The instant at which this much working time has passed. */
  add(startMs: number, durationMs: number): number;
  /** Leaves out the runs on holidays, and with `workingDay` those on any other day of a month. */
  awaited(schedule: Schedule, workingDay: number | undefined): Schedule;
  /** Whether a schedule has a run on each working day, in the month of its next run. */
  runsEachWorkingDay(schedule: Schedule): boolean;
}

const MAX_KEPT_DAYS = 1000;

export function createCalendar(timetable: Timetable, timeZone: string): Calendar {
  const dayOf = (atMs: number): number => Math.floor(toWall(atMs, timeZone) / DAY_MS);
  const instantOf = (day: number, timeMs = 0): number => fromWall(day * DAY_MS + timeMs, timeZone);

  // Zone conversions are the whole cost, and every source asks about the same few days.
  const instants = new Map<number, Stretch[]>();
  function openInstantsOn(day: number): Stretch[] {
    if (instants.size >= MAX_KEPT_DAYS) instants.clear();
    const open =
      instants.get(day) ??
      timetable
        .stretchesOn(day)
        .map(([fromMs, toMs]): Stretch => [instantOf(day, fromMs), instantOf(day, toMs)]);
    instants.set(day, open);
    return open;
  }

  function workingDaysInMonthOf(day: number): number[] {
    const date = new Date(day * DAY_MS);
    const first = day - date.getUTCDate() + 1;
    const end = Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1) / DAY_MS;
    const days = Array.from({ length: end - first }, (_, at) => first + at);
    return days.filter((each) => timetable.isWorkingDay(each));
  }

  /** The day itself if its runs are awaited; otherwise a later one, with no such day between. */
  function skipTo(day: number, workingDay: number | undefined): number {
    if (workingDay === undefined) return timetable.isHoliday(day) ? day + 1 : day;
    const days = workingDaysInMonthOf(day);
    // A month with too few working days is not left out: it gives the nearest that it has.
    const due = workingDay > 0 ? days.slice(0, workingDay).at(-1) : days.slice(workingDay).at(0);
    if (due !== undefined && due >= day) return due;
    return Math.max(day, ...days) + 1;
  }

  return {
    add(startMs, durationMs) {
      let leftMs = durationMs;
      // From the day before, whose night shift may still be running.
      for (let day = dayOf(startMs) - 1; ; day++) {
        for (const [opensMs, closesMs] of openInstantsOn(day)) {
          const fromMs = Math.max(opensMs, startMs);
          const openMs = Math.max(0, closesMs - fromMs);
          // Strictly less: a limit used up exactly at closing time expires at the next opening.
          if (leftMs < openMs) return fromMs + leftMs;
          leftMs -= openMs;
        }
      }
    },
    awaited: (schedule, workingDay) => (afterMs) => {
      let runMs = schedule(afterMs);
      while (runMs !== null) {
        const day = dayOf(runMs);
        const next = skipTo(day, workingDay);
        if (next === day) break;
        runMs = schedule(instantOf(next) - 1);
      }
      return runMs;
    },
    runsEachWorkingDay(schedule) {
      const days = workingDaysInMonthOf(dayOf(schedule(Date.now()) ?? 0));
      return days.every((day) => dayOf(schedule(instantOf(day) - 1) ?? 0) === day);
    },
  };
}
