import type { Database } from "../../server/database.js";
import type { SourceSet } from "./sources.js";

/** An engine counts by its name alone: the file decides which one a source has. */
function fingerprintOf(options: unknown): string {
  return JSON.stringify(options, (_, value: Partial<Database> | undefined) =>
    typeof value?.query === "function" ? value.engine : value,
  );
}

/**
 * The next set, or undefined if it says the same as the last. A source that has not changed keeps
 * its last options, since a new function in them would have it checked again.
 */
export function changedSet(last: SourceSet, next: SourceSet): SourceSet | undefined {
  if (fingerprintOf(last) === fingerprintOf(next)) return undefined;
  const before = new Map(Object.entries(Object(last.sources)));
  const sources = Object.entries(Object(next.sources)).map(([id, source]) => [
    id,
    fingerprintOf(before.get(id)) === fingerprintOf(source) ? before.get(id) : source,
  ]);
  return { ...next, sources: Object.fromEntries(sources) };
}
