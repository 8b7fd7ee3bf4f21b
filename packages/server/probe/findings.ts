import type { Database } from "../database.js";
import { describeError } from "../errors.js";
import { diagnose } from "../problems.js";
import type { CheckRequest, Finding } from "./check.js";
import { failureOf } from "./gate.js";
import { fixFor } from "./login.js";

export interface Found {
  request: CheckRequest;
  finding: Finding;
}

/** Findings, and promises of more, so that a slow check holds up no other. None rejects. */
export type Findings = readonly (Found | Promise<Findings>)[];

/** What a stage gives: findings for the checks that it ended, and the rest for the next stage. */
export interface Step<Next> {
  found: Found[];
  next: Next[];
}

export function foundForAll(requests: readonly CheckRequest[], finding: Finding): Found[] {
  return requests.map((request) => ({ request, finding }));
}

export function failed(reason: "timeout" | "query-failed", error: unknown): Finding {
  return { problem: diagnose(reason), detail: describeError(error) };
}

export function failureIn(database: Database, error: unknown, fix?: string): Finding {
  const failure = failureOf(database, error);
  const words = { fix: fixFor(database, error) ?? fix };
  const problem = diagnose(failure === "locked" ? "timeout" : failure, words);
  return { problem, detail: describeError(error) };
}
