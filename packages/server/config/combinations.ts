// Which of a source's options can go together.
import type * as v from "valibot";
import { ConfigError, parseOptions, type OptionPath } from "./options.js";
import { ORIGIN_KEYS, sourceSchema, type OriginKey, type SourceOptions } from "./source-options.js";

type Kind = OriginKey | "log";

export type ParsedSourceOptions = v.InferOutput<typeof sourceSchema> & { kind: Kind };

const OVER_ROWS: readonly Kind[] = ["column", "expression"];
const IN_SQL: readonly Kind[] = [...OVER_ROWS, "query"];

/** The options that only some kinds of source can honour. */
const NEEDS: [key: keyof SourceOptions & keyof ParsedSourceOptions, readonly Kind[], string][] = [
  ["where", OVER_ROWS, "filters a column or an expression; add one, or drop where"],
  ["loadedAtColumn", IN_SQL, "needs a column, expression or query; add one, or drop it"],
  [
    "tenantColumn",
    OVER_ROWS,
    "needs a column or an expression; with read or the log, use perTenant: true",
  ],
  ["tenantSetting", IN_SQL, "needs a column, expression or query; add one, or drop it"],
  ["by", OVER_ROWS, "groups a column or an expression; add one, or drop by"],
  ["minRows", OVER_ROWS, "counts the rows of a column or an expression; add one, or drop it"],
  [
    "failedAt",
    OVER_ROWS,
    "is SQL over the table of a column or an expression; add one, or drop it",
  ],
  ["clock", IN_SQL, "speaks of a column, expression or query; add one, or drop it"],
  ["replicas", [...IN_SQL, "log"], "is not used by read; drop it"],
];

/** The option that keeps a source's sync from speaking of its rows, and the advice. */
function syncMistake(options: ParsedSourceOptions): [key: string, advice: string] | undefined {
  const { kind, syncedBy, quietFor, minRows, by, loadedAtColumn } = options;
  if (quietFor === undefined) {
    const advice = `is missing; a job can succeed for ever and bring nothing, so say how long there may be no new rows, such as "7d", or null for no end`;
    return syncedBy ? ["quietFor", advice] : undefined;
  }
  if (minRows)
    return ["minRows", "cannot go with quietFor, since a quiet day has few rows; drop one"];
  if (syncedBy) return undefined;
  if (by)
    return ["quietFor", "needs syncedBy beside by, since one group's load says nothing of another"];
  if (IN_SQL.includes(kind) && !loadedAtColumn) {
    return ["quietFor", "needs the time of the last sync; add syncedBy, or a loadedAtColumn"];
  }
  return undefined;
}

/** Checks all that depends neither on the instance nor on other sources, except the SLA. */
export function parseSourceOptions(option: unknown, path: OptionPath): ParsedSourceOptions {
  const options = parseOptions(sourceSchema, option, path);
  const refuse = (key: string, advice: string): ConfigError =>
    new ConfigError([...path, key], advice);
  const [kind = "log", second] = ORIGIN_KEYS.filter((key) => options[key] !== undefined);
  if (second) throw refuse(second, `cannot go with ${kind}; keep one of them`);
  for (const [key, kinds, advice] of NEEDS) {
    if (options[key] !== undefined && !kinds.includes(kind)) throw refuse(key, advice);
  }
  if (options.expectGroups && !options.by) {
    throw refuse("expectGroups", 'needs by; name the column that holds them, such as by: "region"');
  }
  if (typeof options.table === "function" && !OVER_ROWS.includes(kind)) {
    throw refuse("table", "can be a function only beside a column or an expression; add one");
  }
  if (typeof options.database === "function" && kind === "read") {
    throw refuse("database", "is not used by read; drop it, and set perTenant: true");
  }
  const parsed = Object.assign(options, { kind } as const);
  const mistake = syncMistake(parsed);
  if (mistake) throw refuse(...mistake);
  return parsed;
}
