import { isCalm, type SourceFreshness } from "../../core/shared.js";
import type { Styled } from "./terminal.js";

const STATUS_MARKS = { fresh: "✓", warning: "!", stale: "✗", unknown: "?" };

type Shown = Pick<SourceFreshness, "status"> & Partial<Pick<SourceFreshness, "problem">>;

/** The status, or for a source that has no reading on purpose, that reason. */
export function stateOf({ status, problem }: Shown): string {
  return problem && status === "unknown" && isCalm(problem) ? problem.reason : status;
}

export function markOf(source: Shown): Styled {
  const { status } = source;
  const state = stateOf(source);
  return state === status ? [`${STATUS_MARKS[status]} ${status}`, status] : [`· ${state}`, "dim"];
}
