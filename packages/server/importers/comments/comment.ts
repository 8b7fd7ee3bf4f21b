import { malformed, ownerName } from "../../config/imported.js";
import { show, suggest } from "../../config/options.js";
import type { SourceOptions } from "../../config/source-options.js";
import { checked } from "../written.js";
import { LIMIT_KEYS, limitIn, splitList } from "./limit.js";

const WHERE = "The freshness line in this table's comment";
const EXAMPLE = "write freshness: sla=2h column=loaded_at";

/** No key takes SQL: whoever may comment on a table must not get to run any as this role. */
const KEYS = [
  ...LIMIT_KEYS,
  "column",
  "loadedAtColumn",
  "timeZone",
  "owner",
  "label",
  "runbook",
  "by",
  "expectGroups",
  "minRows",
  "dependsOn",
  "syncedBy",
  "quietFor",
  "whenEmpty",
  "clock",
  "tenantColumn",
  "tenantSetting",
] as const;

/** Their items are parted by commas. */
const LISTS = ["expectGroups", "dependsOn"] as const;

type Pairs = Partial<Record<(typeof KEYS)[number], string>>;

/** At the start of a line, or in the middle of prose where a `key=` follows. */
const DECLARATION = /^[^\p{L}\p{N}]*freshness\s*:(.*)|\bfreshness\s*:(\s*\w+\s*=.*)/iu;

/** A value is quoted, or runs to the next key or to the end of the sentence. */
const PAIR =
  /[\s,;]*(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|[“„]([^“”]*)[“”]|‘([^’]*)’|(.*?)(?=[\s,;]+\w+\s*=|[\s,;]*$|\.(?:\s|$)))/guy;

const MAX_LINE_LENGTH = 1000;

/** The pairs, or the cause that they cannot be read. */
function parsePairs(line: string): Pairs | string {
  if (line.length > MAX_LINE_LENGTH) return `it is over ${MAX_LINE_LENGTH} characters long`;
  const pairs: Pairs = {};
  let end = 0;
  for (const match of line.matchAll(PAIR)) {
    const [whole, typed = "", ...values] = match;
    const plain = typed.replaceAll("_", "").toLowerCase();
    const key = KEYS.find((known) => known.toLowerCase() === plain);
    if (!key) return `${show(typed)} is not a key; ${suggest(typed, KEYS)}`;
    if (key in pairs) return `${key} is given twice; keep one`;
    pairs[key] = values.find((value) => value !== undefined);
    end = match.index + whole.length;
  }
  const rest = line.slice(end);
  if (!/^(\.(\s[^=]*)?|[\s,;]*)$/.test(rest)) return `cannot read ${show(rest.trim())}; ${EXAMPLE}`;
  if (pairs.sla === undefined) return `it has no limit; ${EXAMPLE}`;
  if (pairs.cron && pairs.timeZone && !pairs.cronTimeZone) {
    return "timeZone is the zone of the column's values; add cronTimeZone for the schedule's";
  }
  return pairs;
}

/** The source that a comment declares, if it declares one. */
export function parseComment(comment: string): SourceOptions | undefined {
  const lines = comment.split(/\r\n?|\n/).flatMap((line) => {
    const match = DECLARATION.exec(line);
    return match?.[1] ?? match?.[2] ?? [];
  });
  // Beside a real declaration, "Freshness: loaded nightly" is prose.
  const [line = lines[0], another] = lines.filter((candidate) => candidate.includes("="));
  if (line === undefined) return undefined;
  const pairs = another ? "there are two such lines; keep one" : parsePairs(line);
  if (typeof pairs === "string") {
    return malformed(WHERE, pairs, ownerName(/\bowner\s*=\s*["']?([^\s,;"']*\w)/i.exec(line)?.[1]));
  }

  const { column = "auto", owner, ...rest } = pairs;
  for (const key of LIMIT_KEYS) delete rest[key];
  const lists = LISTS.flatMap((key) => (key in pairs ? [[key, splitList(pairs[key])]] : []));
  return checked(WHERE, {
    sla: limitIn(pairs),
    column,
    ...(owner !== undefined && { owner: ownerName(owner) }),
    ...rest,
    ...Object.fromEntries(lists),
  });
}
