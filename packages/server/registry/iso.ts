import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/shared.js";

const MAX_DAYS = 1000;
/** Such as `"2026-06-15T"`, by days since 1970. */
const dates = new Map<number, string>();

function dateOf(day: number): string {
  let date = dates.get(day);
  if (date === undefined) {
    if (dates.size >= MAX_DAYS) dates.clear();
    date = new Date(day * DAY_MS).toISOString().slice(0, -"00:00:00.000Z".length);
    dates.set(day, date);
  }
  return date;
}

function digits(value: number, length: number): string {
  return String(Math.floor(value)).padStart(length, "0");
}

/** What `toISOString` gives. That is slow, and a snapshot has five instants for each source. */
export function isoOf(instantMs: number): string;
export function isoOf(instantMs: number | null): string | null;
export function isoOf(instantMs: number | null): string | null {
  if (instantMs === null) return null;
  const day = Math.floor(instantMs / DAY_MS);
  const ms = Math.floor(instantMs - day * DAY_MS);
  const minute = `${digits(ms / HOUR_MS, 2)}:${digits((ms % HOUR_MS) / MINUTE_MS, 2)}`;
  return `${dateOf(day)}${minute}:${digits((ms % MINUTE_MS) / 1000, 2)}.${digits(ms % 1000, 3)}Z`;
}
