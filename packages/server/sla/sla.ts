import * as v from "valibot";
import { completeLimits, kept, type Duration, type Limits } from "../../core/shared.js";
import {
  ConfigError,
  duration,
  fix,
  isRecord,
  parseOptions,
  readBy,
  show,
  strictOptions,
  text,
  type OptionPath,
} from "../config/options.js";
import { timeZoneOption } from "../time/zone.js";
import { parseBusinessHours, type BusinessHours } from "./business-hours.js";
import { createCalendar, type Calendar } from "./calendar.js";
import { parseSchedule, type Schedule } from "./schedule.js";

export interface SlaRules {
  warnAfter?: Duration;
  /** Default: 1.5 times `warnAfter`. Null is never. Given alone, there is no warning stage. */
  staleAfter?: Duration | null;
  /** The clock starts at the first scheduled run after the newest record. */
  cron?: string;
  /** How far the newest record may trail its run. Default: 0. */
  lag?: Duration;
  /** Awaits only the runs on this working day of each month: 3 is the third, and -1 the last. */
  workingDay?: number;
  /** The clock runs only in these hours. */
  businessHours?: BusinessHours;
  /** The zone of `cron` and `businessHours`. Default: `"UTC"`. */
  timeZone?: string;
}

/** A duration such as `"2h"`, full rules, or `"none"` for reference data. */
export type SlaOption = Duration | SlaRules;

export interface Deadlines {
  dueAtMs: number | null;
  warnAtMs: number | null;
  staleAtMs: number | null;
}

export const NO_DEADLINES: Deadlines = { dueAtMs: null, warnAtMs: null, staleAtMs: null };

export interface Sla {
  /** Null for `"none"`. */
  limits: Limits | null;
  cron: { pattern: string; next: Schedule } | null;
  hasBusinessHours: boolean;
  timeZone: string;
  deadlines(asOfMs: number): Deadlines;
}

const NONE: Sla = {
  limits: null,
  cron: null,
  hasBusinessHours: false,
  timeZone: "UTC",
  deadlines: () => NO_DEADLINES,
};

const limit = duration();
const rulesSchema = strictOptions({
  warnAfter: v.optional(limit),
  staleAfter: v.nullish(limit),
  cron: v.optional(text('try "0 6 * * *"')),
  lag: v.optional(duration({ allowZero: true })),
  workingDay: v.optional(
    readBy(
      (day) => (/^-?([1-9]|[12]\d|3[01])$/.test(String(day)) ? Number(day) : null),
      fix("use 3 for the third working day of each month, or -1 for the last"),
    ),
  ),
  businessHours: v.optional(v.unknown()),
  timeZone: timeZoneOption,
});

const MAX_WORKING_WEEKS = 520;

function parseCron(
  { cron: pattern, timeZone, workingDay }: v.InferOutput<typeof rulesSchema>,
  calendar: Calendar,
  path: OptionPath,
): Sla["cron"] {
  if (!pattern) return null;
  const schedule = parseSchedule(pattern, timeZone, path);
  if (workingDay && !calendar.runsEachWorkingDay(schedule)) {
    const advice = 'skips working days; with workingDay, give a time of day, such as "0 9 * * *"';
    throw new ConfigError(path, `${show(pattern)} ${advice}`);
  }
  return { pattern, next: calendar.awaited(schedule, workingDay) };
}

export function parseSla(option: unknown, path: OptionPath): Sla {
  if (typeof option === "string" && option.trim().toLowerCase() === "none") return NONE;
  if (!isRecord(option)) {
    parseOptions(limit, option, path);
    return parseSla({ warnAfter: option }, path);
  }
  const rules = parseOptions(rulesSchema, option, path);
  const limits = completeLimits(rules.warnAfter, rules.staleAfter);
  if (!limits) throw new ConfigError(path, 'has no limit; add warnAfter, such as "2h"');
  const { warnAfterMs, staleAfterMs } = limits;
  if (staleAfterMs !== null && staleAfterMs < warnAfterMs) {
    const advice = `is shorter than warnAfter (${show(option.warnAfter)}); swap or raise it`;
    throw new ConfigError([...path, "staleAfter"], `${show(option.staleAfter)} ${advice}`);
  }
  for (const key of ["lag", "workingDay"] as const) {
    if (rules[key] === undefined || rules.cron !== undefined) continue;
    const advice = `needs a cron; add one, such as "0 9 * * *", or drop ${key}`;
    throw new ConfigError([...path, key], `${show(option[key])} ${advice}`);
  }

  const { timeZone, businessHours = {}, lag: lagMs = 0 } = rules;
  const hasBusinessHours = rules.businessHours !== undefined;
  const timetable = parseBusinessHours(businessHours, [...path, "businessHours"]);
  const maxLimitMs = MAX_WORKING_WEEKS * timetable.workingMsPerWeek;
  if (hasBusinessHours && (staleAfterMs ?? warnAfterMs) > maxLimitMs) {
    throw new ConfigError(path, "needs over ten years of these business hours; shorten the limit");
  }
  const calendar = createCalendar(timetable, timeZone);
  const cron = parseCron(rules, calendar, [...path, "cron"]);
  const add = (startMs: number, durationMs: number): number =>
    hasBusinessHours ? calendar.add(startMs, durationMs) : startMs + durationMs;

  return {
    limits,
    cron,
    hasBusinessHours,
    timeZone,
    deadlines(asOfMs) {
      const dueAtMs = cron?.next(asOfMs + lagMs) ?? null;
      const startMs = dueAtMs ?? asOfMs;
      return {
        dueAtMs,
        warnAtMs: add(startMs, warnAfterMs),
        staleAtMs: staleAfterMs === null ? null : add(startMs, staleAfterMs),
      };
    },
  };
}

/** `parseSla` with a memory: thousands of sources share a handful of SLAs, and their calendars. */
export function createSlaParser(): typeof parseSla {
  const parsed = new Map<string, Sla>();
  return (option, path) => {
    // JSON cannot tell these values apart from null or from a key that was left out.
    const key = JSON.stringify([option], (_, value: unknown) =>
      value === null || typeof value === "object" || typeof value === "string"
        ? value
        : [show(value)],
    );
    return kept(parsed, key, () => parseSla(option, path));
  };
}
