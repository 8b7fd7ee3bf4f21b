import { ageUnit } from "./age.js";
import { exactUnit, HOUR_MS, MINUTE_MS } from "./duration.js";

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

/** "90 minutes" or "4 business hours": a limit is never rounded. */
export function exactLengthText(lengthMs: number, isBusiness: boolean): string {
  const [unit, unitMs] = exactUnit(lengthMs, !isBusiness);
  return counted(lengthMs / unitMs, isBusiness ? `business ${unit}` : unit);
}
