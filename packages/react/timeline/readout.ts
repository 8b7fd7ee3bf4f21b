import type { Status } from "../../core/shared.js";
import type { Segment } from "./history.js";

/** One moment of the chart. It has no status where nobody checked, and no age without a reading. */
export interface Point {
  atMs: number;
  status?: Status;
  ageMs?: number;
}

export function pointAt(segments: Segment[], atMs: number): Point {
  const segment = segments.find(({ fromMs, toMs }) => fromMs <= atMs && atMs <= toMs);
  if (!segment?.agesMs) return { atMs, status: segment?.status };
  const { fromMs, toMs, status, agesMs } = segment;
  const share = (atMs - fromMs) / (toMs - fromMs || 1);
  return { atMs, status, ageMs: agesMs[0] + share * (agesMs[1] - agesMs[0]) };
}

/** When the data was at its oldest; the last time, if there are several. */
export function peakOf(segments: Segment[]): Point | undefined {
  let peak: Point | undefined;
  for (const { toMs, status, agesMs } of segments) {
    if (agesMs && agesMs[1] >= (peak?.ageMs ?? 0)) peak = { atMs: toMs, status, ageMs: agesMs[1] };
  }
  return peak;
}
