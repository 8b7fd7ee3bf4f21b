import { DAY_MS, HOUR_MS } from "../../core/shared.js";
import type { SampledTime } from "./sample.js";

/** Longer ago, a table may have had another rhythm, such as a backfill's. */
const RECENT_MS = 90 * DAY_MS;

/** The distinct times in a sample that have passed, oldest first. */
export function pastTimes(sampled: readonly SampledTime[], nowMs: number): number[] {
  const times = sampled.flatMap(({ atMs }) => (atMs !== null && atMs <= nowMs ? [atMs] : []));
  return [...new Set(times)].sort((a, b) => a - b);
}

export function recentTimes(sampled: readonly SampledTime[], nowMs: number): number[] {
  // Times some hours ahead are a zone that is not set yet, and their gaps are right all the same.
  const times = pastTimes(sampled, nowMs + 14 * HOUR_MS);
  const newestMs = times.at(-1) ?? 0;
  return times.filter((atMs) => atMs > newestMs - RECENT_MS);
}
