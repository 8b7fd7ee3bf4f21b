import { ageUnit, DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/shared.js";
import type { Sla } from "./sla.js";

function counted(count: number, unit: string): string {
  return `${count} ${unit}${count === 1 ? "" : "s"}`;
}

/** "95 minutes", in the units of an age. */
export function lengthText(lengthMs: number, round = Math.floor): string {
  const [unit, unitMs] = lengthMs < MINUTE_MS ? ["second", 1000] : ageUnit(lengthMs);
  return counted(round(lengthMs / unitMs), unit);
}

/** "2 hours 1 minute": with "2 hours" alone, a source would seem to be within a limit of 2 hours. */
export function preciseLengthText(lengthMs: number): string {
  const [unit, unitMs] = ageUnit(lengthMs);
  const [finer, finerMs] = unit === "day" ? ["hour", HOUR_MS] : ["minute", MINUTE_MS];
  const rest = Math.floor((lengthMs % unitMs) / finerMs);
  return lengthText(lengthMs) + (rest > 0 ? ` ${counted(rest, finer)}` : "");
}

/** A limit is exact, so it takes the largest unit that needs no rounding. */
function exactText(limitMs: number, isBusiness: boolean): string {
  const units = { day: isBusiness ? NaN : DAY_MS, hour: HOUR_MS, minute: MINUTE_MS };
  const [unit, unitMs] = Object.entries(units).find(([, ms]) => limitMs % ms === 0) ?? [
    "second",
    1000,
  ];
  return counted(limitMs / unitMs, isBusiness ? `business ${unit}` : unit);
}

/** "2 hours", "4 business hours", "30 minutes after a load is due" or "none". */
export function limitText({ limits, cron, hasBusinessHours }: Sla): string {
  if (!limits) return "none";
  return exactText(limits.warnAfterMs, hasBusinessHours) + (cron ? " after a load is due" : "");
}
