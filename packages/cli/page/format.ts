import { formatInstant, type Status } from "../../core/shared.js";

export const STATUS_WORDS: Record<Status, string> = {
  stale: "Stale",
  unknown: "Unknown",
  warning: "Late",
  fresh: "Fresh",
};

export const CLOCK = { hour: "2-digit", minute: "2-digit" } as const;
export const DAY = { day: "numeric", month: "short" } as const;

/** In the viewer's zone. By default, "3 Jun, 14:05". */
export function formatTime(
  at: number | string,
  style: Intl.DateTimeFormatOptions = { ...DAY, ...CLOCK },
): string {
  return formatInstant(at, "en-GB", style);
}
