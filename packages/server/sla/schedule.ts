import { Cron } from "croner";
import { describeError } from "../errors.js";
import { ConfigError, show, type OptionPath } from "../config/options.js";
import { toPlainCron } from "./cron-dialects.js";

/** The first run strictly after an instant; null once the schedule has run out. */
export type Schedule = (afterMs: number) => number | null;

const EXAMPLE = 'use five fields, such as "0 6 * * 1-5" for 06:00 on weekdays';

export function parseSchedule(pattern: string, timeZone: string, path: OptionPath): Schedule {
  const refuse = (cause: string): ConfigError =>
    new ConfigError(path, `${show(pattern)} ${cause}; ${EXAMPLE}`);
  // croner would take text with a colon for the date of a single run.
  if (pattern.includes(":")) throw refuse("is not a cron pattern");
  const plain = toPlainCron(pattern);
  if (plain.kind === "refused") throw new ConfigError(path, `${show(pattern)} ${plain.advice}`);
  let cron: Cron;
  try {
    cron = new Cron(plain.pattern, timeZone === "UTC" ? { utcOffset: 0 } : { timezone: timeZone });
  } catch (error) {
    throw refuse(`is not a cron pattern (${describeError(error).replace("CronPattern: ", "")})`);
  }
  const next: Schedule = (afterMs) => cron.nextRun(new Date(afterMs))?.getTime() ?? null;
  if (next(Date.now()) === null) throw refuse("never fires");
  return next;
}
