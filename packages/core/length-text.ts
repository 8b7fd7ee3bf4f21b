import { ageUnit } from "./age.js";
import { exactUnit, HOUR_MS, MINUTE_MS } from "./duration.js";
import type { Limits } from "./limits.js";

// Lengths of time in English, for alerts, reports and the command line.

function counted(count: number, unit: string): string {
  return `${count} ${unit}${count === 1 ? "" : "s"}`;
}

/** "2 hours 1 minute": with "2 hours" alone, a source would seem to be within a limit of 2 hours. */
export function lengthText(lengthMs: number): string {
  if (lengthMs < MINUTE_MS) return counted(Math.floor(lengthMs / 1000), "second");
  const [unit, unitMs] = ageUnit(lengthMs);
  const [finer, finerMs] = unit === "day" ? ["hour", HOUR_MS] : ["minute", MINUTE_MS];
  const rest = Math.floor((lengthMs % unitMs) / finerMs);
  return counted(Math.floor(lengthMs / unitMs), unit) + (rest ? ` ${counted(rest, finer)}` : "");
}

/** "2 hours", "4 business hours", "30 minutes after a load is due" or "none". Never rounded. */
export function limitText(sla: {
  limits: Limits | null;
  cron: object | null;
  hasBusinessHours: boolean;
}): string {
  if (!sla.limits) return "none";
  const { warnAfterMs } = sla.limits;
  const [unit, unitMs] = exactUnit(warnAfterMs, !sla.hasBusinessHours);
  const length = counted(warnAfterMs / unitMs, sla.hasBusinessHours ? `business ${unit}` : unit);
  return sla.cron ? `${length} after a load is due` : length;
}
