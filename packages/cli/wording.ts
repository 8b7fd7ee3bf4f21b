import { formatInstant, type SourceFreshness } from "../core/shared.js";

export const numberText = (count: number): string => count.toLocaleString("en-GB");

export function counted(count: number, noun: string): string {
  return `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function costText(costMs: number): string {
  if (costMs < 1) return "under 1 ms";
  return costMs < 1000 ? `${Math.round(costMs)} ms` : `${(costMs / 1000).toFixed(1)} s`;
}

/** "June 2026" or "15 Jun 2026", where the newest record has no time of day. */
export function periodText({ asOfDay, asOfMonth }: SourceFreshness): string | null {
  const style = asOfMonth
    ? ({ month: "long" } as const)
    : ({ day: "numeric", month: "short" } as const);
  return asOfDay && formatInstant(asOfDay, "en-GB", { ...style, year: "numeric", timeZone: "UTC" });
}
