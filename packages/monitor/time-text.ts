import { formatInstant } from "../core/shared.js";

/** "15 Jun 2026". */
export function dayText(at: string | number, timeZone: string): string {
  return formatInstant(at, "en-GB", { timeZone, dateStyle: "medium" });
}

/** "06:00 CEST". */
export function timeText(at: string | number, timeZone: string): string {
  return formatInstant(at, "en-GB", {
    timeZone,
    hour: "2-digit",
    minute: "2-digit",
    timeZoneName: "short",
  });
}

/** "06:00 CEST", with the day unless that is today. */
export function clockText(atMs: number, nowMs: number, timeZone: string): string {
  const [time, day] = [timeText(atMs, timeZone), dayText(atMs, timeZone)];
  return day === dayText(nowMs, timeZone) ? time : `${time} on ${day}`;
}
