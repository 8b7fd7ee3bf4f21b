import { ConfigError } from "../../server/config/options.js";
import { describeError } from "../../server/errors.js";
import { UsageError } from "../host.js";

/** The options whose flag has another name. */
const ARGUMENTS: Record<string, string> = {
  asOf: "--as-of",
  allTenants: "--all-tenants",
  days: "--since",
  text: "the text",
};

/** A mistake in an option of a call is one in the flag of that name, and not in the config file. */
export function asFlagError(error: unknown, failure: string): Error {
  if (!(error instanceof ConfigError)) return new Error(`${failure}: ${describeError(error)}`);
  const name = String(error.path[0]);
  return new UsageError(`${ARGUMENTS[name] ?? `--${name}`} ${error.advice}`);
}
