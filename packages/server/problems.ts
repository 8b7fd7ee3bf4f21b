import type { Problem, Reason } from "../core/snapshot.js";

const MEANINGS: Record<Reason, string> = {
  "no-record": "No load has been recorded for this source.",
  "no-rows": "This source holds no record with a time.",
  "no-time-column": "This source has no column that says when its rows were loaded.",
  "unreadable-timestamp":
    "The value is not a date or time. Point this source at a time column, or convert it with an expression.",
  "future-timestamp":
    "The newest record was dated in the future when it was read. Set this source's time zone, or leave placeholder rows out with a filter.",
  "not-found": "The table or column of this source was not found.",
  "not-configured": "No source of this name is configured.",
  "query-failed": "The check of this source failed.",
  unreachable: "The database of this source could not be reached.",
  timeout: "The check of this source took too long and was cancelled.",
  checking: "This source is still being checked.",
};

export function problemOf(reason: Reason, meaning: string = MEANINGS[reason]): Problem {
  return Object.freeze({ reason, meaning });
}

export function isReason(value: unknown): value is Reason {
  return typeof value === "string" && Object.hasOwn(MEANINGS, value);
}

const FAILURES: readonly Reason[] = [
  "not-found",
  "query-failed",
  "unreachable",
  "timeout",
  "checking",
];

/** Whether the check itself failed, as opposed to succeeding and finding nothing usable. */
export function isFailure(problem: Problem | null): boolean {
  return problem !== null && FAILURES.includes(problem.reason);
}
