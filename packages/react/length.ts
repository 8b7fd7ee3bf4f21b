import type { Words } from "../client/index.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../core/shared.js";

/** How long something lasted, to two units: "2 hours 5 minutes". It rounds down. */
export function lengthInWords(lengthMs: number, { duration, locale }: Words): string {
  if (lengthMs < MINUTE_MS) return duration(Math.max(1, Math.floor(lengthMs / 1000)) * 1000);
  const [largeMs, smallMs] = lengthMs < DAY_MS ? [HOUR_MS, MINUTE_MS] : [DAY_MS, HOUR_MS];
  const restMs = lengthMs % largeMs;
  const parts = [lengthMs - restMs, restMs - (restMs % smallMs)]
    .filter(Boolean)
    .map((partMs) => duration(partMs));
  return new Intl.ListFormat(locale, { type: "unit", style: "narrow" }).format(parts);
}
