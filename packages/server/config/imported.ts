import type { Reason } from "../../core/shared.js";
import { diagnose } from "../problems.js";
import { ConfigError } from "./options.js";
import type { Read, SourceOptions } from "./source-options.js";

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

/** Registered, since a bundler may give an importer and `createFreshness` separate copies of this file. */
const WRITTEN = Symbol.for("freshness-kit.written-by-others");

/** Notes what others wrote, in a way that outlasts a spread with the app's own options. */
export function asImported(options: SourceOptions): SourceOptions {
  return Object.assign({}, options, { [WRITTEN]: options });
}

/**
 * The options that replace a source's where only the whole config shows their mistake, as with a
 * `syncedBy` that names no source. Throws the error unless it is in an option that others wrote.
 */
export function standInFor(id: string, option: unknown, error: unknown): SourceOptions {
  const { [WRITTEN]: written, ...given } = Object(option);
  if (!written || !(error instanceof ConfigError)) throw error;
  const [, ofSource, key = ""] = error.path;
  // A mistake in another source, such as a cycle, was reached through this one's links.
  const keys = ofSource === id ? [key] : ["dependsOn", "syncedBy"];
  if (!keys.some((one) => written[one] !== undefined && written[one] === given[one])) throw error;
  const standIn = malformed("What was imported for this source", error.message);
  return { ...standIn, owner: given.owner, label: given.label };
}
