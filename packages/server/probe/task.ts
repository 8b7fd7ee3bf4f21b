import type { Database } from "../database.js";
import { describeError } from "../errors.js";
import { diagnose } from "../problems.js";
import type { CheckRequest, Finding } from "./check.js";
import { failureOf } from "./gate.js";
import { fixFor } from "./login.js";

/** One entry's check, while it is under way. */
export interface Task extends CheckRequest {
  costMs: number;
  isBilled?: boolean;
  mark?: string | null;
  isFinished: boolean;
  /** Only the first call counts. */
  finish(finding: Finding): void;
}

/** Shares what a statement cost among the checks that it served. */
export function charge(tasks: readonly Task[], costMs: number): void {
  for (const task of tasks) task.costMs += costMs / tasks.length;
}

export function failed(reason: Parameters<typeof diagnose>[0], error: unknown): Finding {
  return { problem: diagnose(reason), detail: describeError(error) };
}

export function failureIn(database: Database, error: unknown): Finding {
  const failure = failureOf(database, error);
  const problem = diagnose(failure === "locked" ? "timeout" : failure, {
    fix: fixFor(database, error),
  });
  return { problem, detail: describeError(error) };
}
