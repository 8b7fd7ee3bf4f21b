import { DAY_MS, HOUR_MS } from "../../core/shared.js";
import { cadenceOf } from "../../insights/index.js";
import { slaAsYaml } from "../config/yaml-text.js";
import { pastTimes, type Value } from "./sample.js";

export interface ProposedLimit {
  /** As YAML. */
  sla: string;
  /** Where it comes from, in a few words. */
  basis: string;
}

/** A daily load, which is the most common kind. */
export function guessLimit(cause: string): ProposedLimit {
  return { sla: "26h", basis: `a guess: ${cause}` };
}

/** Longer ago, a table may have had another rhythm, such as a backfill's. */
const RECENT_MS = 90 * DAY_MS;

export function recentTimes(values: readonly Value[], nowMs: number): number[] {
  // Times some hours ahead are a zone that is not set yet, and their gaps are right all the same.
  const times = pastTimes(values, nowMs + 14 * HOUR_MS);
  return times.filter((atMs) => atMs > times.at(-1)! - RECENT_MS);
}

export function proposeLimit(
  values: readonly Value[],
  nowMs: number,
  timeZone: string,
): ProposedLimit {
  // A day's rows are usually loaded when that day is over.
  const lagMs = values.every(({ isDay, atMs }) => isDay || atMs === Infinity) ? DAY_MS : 0;
  const cadence = cadenceOf(recentTimes(values, nowMs), { timeZone, lagMs });
  if (!cadence) return guessLimit("too few loads to tell");
  return { sla: slaAsYaml(cadence.sla), basis: `rows arrive ${cadence.text}` };
}
