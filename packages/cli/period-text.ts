import { formatInstant, type SourceFreshness } from "../core/shared.js";

/** "June 2026" or "15 Jun 2026", where the newest record has no time of day. */
export function periodText({ asOfDay, asOfMonth }: SourceFreshness): string | null {
  const style = asOfMonth
    ? ({ month: "long" } as const)
    : ({ day: "numeric", month: "short" } as const);
  return asOfDay && formatInstant(asOfDay, "en-GB", { ...style, year: "numeric", timeZone: "UTC" });
}
