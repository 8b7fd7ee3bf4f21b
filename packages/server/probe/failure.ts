import type { Database, Failure } from "../database.js";
import { describeError } from "../errors.js";
import { diagnose } from "../problems.js";
import type { Finding } from "./check.js";
import { failureOf } from "./gate.js";
import { fixFor } from "./login.js";

export function failed(failure: Failure, error: unknown, fix?: string): Finding {
  const problem = diagnose(failure === "locked" ? "timeout" : failure, { fix });
  return { problem, detail: describeError(error) };
}

/** The finding of a check whose statement failed. The engine's own fix comes before the one given. */
export function failedIn(database: Database, error: unknown, fix?: string): Finding {
  return failed(failureOf(database, error), error, fixFor(database, error) ?? fix);
}

/** The database answered, and found fault with the statement. */
export function isWrongSql(database: Database, error: unknown): boolean {
  return ["not-found", "query-failed"].includes(failureOf(database, error));
}
