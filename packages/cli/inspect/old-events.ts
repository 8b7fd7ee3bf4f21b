import { DAY_MS, lengthText } from "../../core/shared.js";
import type { Sample } from "./sample.js";
import { recentTimes } from "./times.js";

/** A date column is a day behind a daily load, and a day more is left for zones and late runs. */
const USUAL_LAG_MS = 3 * DAY_MS;

/** Loads that go on while the data in them has stopped, as when a loader copies a dead feed. */
export function findOldEvents(
  sample: Sample,
  nowMs: number,
): { column: string; text: string } | undefined {
  if (sample.kind !== "read" || !sample.newestEvent) return undefined;
  const { column, atMs } = sample.newestEvent;
  const lagMs = (recentTimes(sample.times, nowMs).at(-1) ?? atMs) - atMs;
  if (lagMs < USUAL_LAG_MS) return undefined;
  return {
    column,
    text: `the newest ${column} is ${lengthText(lagMs)} older than the last load`,
  };
}
