import { DAY_MS } from "../../core/shared.js";
import { cadenceOf } from "../../insights/index.js";
import { slaAsYaml } from "../config/yaml-text.js";
import { recentTimes, type SampledTime } from "./sample.js";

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

export function proposeLimit(
  sampled: readonly SampledTime[],
  nowMs: number,
  timeZone: string,
): ProposedLimit {
  // A day's rows are usually loaded when that day is over.
  const lagMs = sampled.every(({ isDay, atMs }) => isDay || atMs === Infinity) ? DAY_MS : 0;
  const cadence = cadenceOf(recentTimes(sampled, nowMs), { timeZone, lagMs });
  if (!cadence) return guessLimit("too few loads to tell");
  return { sla: slaAsYaml(cadence.sla), basis: `rows arrive ${cadence.text}` };
}
