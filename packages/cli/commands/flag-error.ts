import { ConfigError, describeError } from "../../server/shared.js";
import { UsageError } from "../host.js";

/** A mistake in an option of a call is one in the flag of that name, and not in the config file. */
export function asFlagError(error: unknown, failure: string): Error {
  if (!(error instanceof ConfigError)) return new Error(`${failure}: ${describeError(error)}`);
  const name = String(error.path[0]);
  const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  return new UsageError(`${name === "text" ? "the text" : flag} ${error.advice}`);
}
