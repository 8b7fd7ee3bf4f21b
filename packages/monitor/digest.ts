import { createHash } from "node:crypto";

/** A name for a JSON value that does not give the value away. */
export function digest(value: unknown, length: number): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);
}
