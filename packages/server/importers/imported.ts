import type { Reason } from "../../core/shared.js";
import { ConfigError } from "../config/options.js";
import { diagnose } from "../problems.js";
import { parseSla } from "../sla/sla.js";
import { parseSourceOptions, type Read, type SourceOptions } from "../config/source-options.js";
import { fromWritten } from "./written.js";

// Sources that come from what others wrote, in dbt or in a table's comment. A mistake there makes
// one source unknown; it must not stop the app that imports it.

/**
 * Entries whose ids are known only at run time. TypeScript drops an index signature in a spread;
 * the symbol survives one, and makes `createFreshness` infer `string` for the ids.
 */
export type Imported<Entry> = Record<string, Entry> & { [Symbol.toStringTag]?: never };

/** A `read` for a source that has no reading, for a cause that is known in advance. */
export function cannotRead(reason: Reason, words: { meaning?: string; fix: string }): Read {
  const problem = diagnose(reason, words);
  // As JSON it is its problem, so that two imports can be compared.
  return Object.assign(() => ({ problem }), { problem, toJSON: () => problem });
}

/** Whether a source's `read` is one that `cannotRead` made. */
export function isUnreadable({ read }: { read?: unknown }): boolean {
  return typeof read === "function" && "problem" in read;
}

/** Readers see the owner, so of an address only the name is kept. */
export function ownerName(owner: unknown): string | undefined {
  if (typeof owner !== "string" || owner.includes("://")) return undefined;
  return (
    owner
      .replace(/\s*<[^<>]*>/g, "")
      .replace(/(?<=[^\s@])@[^\s,;]+/g, "")
      .trim() || undefined
  );
}

/** For readers, to whom the cause says nothing. */
export const MISCONFIGURED = "This source is not set up correctly.";

/** Stands in for a source that was declared wrongly. It still counts in roll-ups and alerts. */
export function malformed(where: string, cause: string, owner?: string): SourceOptions {
  // With no reading, the limit's length plays no part.
  return {
    sla: "1h",
    owner,
    read: cannotRead("not-configured", {
      meaning: MISCONFIGURED,
      fix: `${where} is malformed: ${cause}`,
    }),
  };
}

/** The options if they are right; otherwise a source that says what is wrong with them. */
export function checked(where: string, written: Record<string, unknown>): SourceOptions {
  try {
    const options = fromWritten(written, []);
    parseSla(parseSourceOptions(options, []).sla, ["sla"]);
    return options as unknown as SourceOptions;
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return malformed(where, error.message, ownerName(written.owner));
  }
}
