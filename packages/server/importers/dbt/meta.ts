import { distance } from "fastest-levenshtein";
import { isRecord } from "../../config/options.js";
import { SOURCE_KEYS } from "../../config/source-options.js";

// `meta` belongs to the team, and many have a `freshness` of their own there, such as a tier. So a
// key counts only if it is ours or dbt's, or so close to one that it must be a typing mistake.

const KEYS = [
  "warn_after",
  "error_after",
  "filter",
  "loaded_at_field",
  "loaded_at_query",
  // YAML can hold neither a function nor an engine.
  ...SOURCE_KEYS.filter((key) => !["read", "database", "replicas"].includes(key)),
];
/** These belong inside `sla`. They are passed on to be refused, since a limit was meant. */
const MISPLACED = ["staleAfter", "businessHours", "workingDay"];

const plain = (key: string): string => key.replace(/[_-]/g, "").toLowerCase();
const BY_PLAIN_NAME = new Map([...KEYS, ...MISPLACED].map((key) => [plain(key), key]));

function isMistyped(typed: string): boolean {
  const allowed = typed.length >= 7 ? 2 : typed.length >= 4 ? 1 : 0;
  return [...BY_PLAIN_NAME.keys()].some((key) => distance(typed, key) <= allowed);
}

/** What `meta.freshness` says to us, under our spelling of each key: `min_rows` is `minRows`. */
export function optionsIn(freshness: unknown): Record<string, unknown> {
  if (!isRecord(freshness)) return { sla: freshness ?? undefined };
  return Object.fromEntries(
    Object.entries(freshness).flatMap(([typed, value]) => {
      const key = BY_PLAIN_NAME.get(plain(typed));
      return key || isMistyped(plain(typed)) ? [[key ?? typed, value]] : [];
    }),
  );
}

/** A description such as "daily" or `true`, as opposed to a limit, even a mistyped one. */
export function isProse(sla: unknown): boolean {
  if (typeof sla === "string") return !/^\s*(PT?\d|\d|none\s*$)/i.test(sla);
  return typeof sla === "boolean" || Array.isArray(sla);
}
