import { MINUTE_MS } from "../../core/shared.js";

const MAX_MINUTES = 5000;
/** Such as `"2026-06-15T12:00:"`, by minutes since 1970. */
const minutes = new Map<number, string>();

/** What `toISOString` gives. That is slow, and a snapshot has five instants for each source. */
export function isoOf(instantMs: number): string;
export function isoOf(instantMs: number | null): string | null;
export function isoOf(instantMs: number | null): string | null {
  if (instantMs === null) return null;
  const minute = Math.floor(instantMs / MINUTE_MS);
  let start = minutes.get(minute);
  if (start === undefined) {
    if (minutes.size >= MAX_MINUTES) minutes.clear();
    start = new Date(minute * MINUTE_MS).toISOString().slice(0, -"00.000Z".length);
    minutes.set(minute, start);
  }
  const digits = String(Math.floor(instantMs - minute * MINUTE_MS)).padStart(5, "0");
  return `${start}${digits.slice(0, 2)}.${digits.slice(2)}Z`;
}
