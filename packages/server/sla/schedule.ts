import { Cron } from "croner";
import { describeError } from "../errors.js";
import { ConfigError, show, type OptionPath } from "../config/options.js";
import { toPlainCron } from "./cron-dialects.js";

/** The first run strictly after an instant; null once the schedule has run out. */
export type Schedule = (afterMs: number) => number | null;

const EXAMPLE = 'use five fields, such as "0 6 * * 1-5" for 06:00 on weekdays';

export function parseSchedule(pattern: string, timeZone: string, path: OptionPath): Schedule {
  const refusal = (advice: string): ConfigError =>
    new ConfigError(path, `${show(pattern)} ${advice}`);
  // croner would take text with a colon for the date of a single run.
  if (pattern.includes(":")) throw refusal(`is not a cron pattern; ${EXAMPLE}`);
  const plain = toPlainCron(pattern, refusal);
  let cron: Cron;
  try {
    cron = new Cron(plain, timeZone === "UTC" ? { utcOffset: 0 } : { timezone: timeZone });
  } catch (error) {
    const cause = describeError(error).replace("CronPattern: ", "");
    throw refusal(`is not a cron pattern (${cause}); ${EXAMPLE}`);
  }
  const next: Schedule = (afterMs) => cron.nextRun(new Date(afterMs))?.getTime() ?? null;
  if (next(Date.now()) === null) throw refusal(`never fires; ${EXAMPLE}`);
  return next;
}
