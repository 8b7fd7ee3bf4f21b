import { closest, distance } from "fastest-levenshtein";
import * as v from "valibot";
import { adviseDuration, parseDuration } from "../../core/shared.js";
import { maskCredentials } from "../errors.js";

export type OptionPath = readonly (string | number)[];

/** A mistake in the options. `path` lets the command line point at the line of a config file. */
export class ConfigError extends Error {
  override name = "ConfigError";

  constructor(
    readonly path: OptionPath,
    readonly advice: string,
    /** For a caller who can give better advice on this kind of mistake. */
    readonly code?: "no-database",
  ) {
    super(`${path.join(".") || "options"}: ${advice}`);
  }
}

/** A value as an error quotes it. Objects are not spelt out, since they may hold credentials. */
export function show(value: unknown): string {
  if (typeof value === "string") {
    const text = maskCredentials(value.slice(0, 2000));
    return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
  }
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  return Array.isArray(value) ? "a list" : "an object";
}

/** The fix for a name that is not among the known ones. */
export function suggest(name: string, known: readonly string[]): string {
  const best = known.length > 0 ? closest(name.slice(0, 200), known) : undefined;
  if (best && distance(name.toLowerCase(), best.toLowerCase()) <= Math.max(2, best.length / 3)) {
    return `did you mean ${show(best)}?`;
  }
  return `use one of ${known.slice(0, 20).join(", ")}${known.length > 20 ? ", …" : ""}`;
}

export function notASource(path: OptionPath, id: unknown, known: Iterable<string>): ConfigError {
  return new ConfigError(path, `${show(id)} is not a source; ${suggest(String(id), [...known])}`);
}

/** The source of this id. `path` is the option that gave the id. */
export function sourceNamed<T>(sources: ReadonlyMap<string, T>, id: string, path: OptionPath): T {
  const source = sources.get(id);
  if (source) return source;
  throw notASource(path, id, sources.keys());
}

/** A valibot message: the value, then the fix. */
export function fix(advice: string): (issue: { input: unknown }) => string {
  return ({ input }) => {
    if (input == null) return `is ${input === null ? "empty" : "missing"}; ${advice}`;
    return `cannot read ${show(input)}; ${advice}`;
  };
}

/** An object in which a misspelt key is an error. `hints` gives the fix for a missing key. */
export function strictOptions<const T extends v.ObjectEntries>(
  entries: T,
  hints: { [K in keyof T]?: string } = {},
): v.GenericSchema<unknown, v.InferOutput<v.ObjectSchema<T, undefined>>> {
  const keys = Object.keys(entries);
  const known = v.pipe(
    v.custom<Record<string, unknown>>(isRecord, fix(`give an object with ${keys.join(", ")}`)),
    v.record(
      v.picklist(keys, ({ input }) => `is not an option; ${suggest(String(input), keys)}`),
      v.unknown(),
    ),
  );
  const values = v.object(
    entries,
    (issue) => `is missing; ${hints[String(issue.path?.[0]?.key)] ?? "it is required"}`,
  );
  // Unknown keys come first: "slaa is not an option" says more than "sla is missing".
  return v.pipe(known as v.GenericSchema, values as v.GenericSchema) as v.GenericSchema<
    unknown,
    v.InferOutput<typeof values>
  >;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Text that is not blank. */
export function text(advice: string): v.GenericSchema<unknown, string> {
  return v.custom<string>((value) => typeof value === "string" && value.trim() !== "", fix(advice));
}

export const trueOrFalse = v.boolean(fix("use true or false"));

/** An object with keys of the user's choice. */
export function keyed(advice: string): v.GenericSchema<unknown, Record<string, unknown>> {
  return v.custom<Record<string, unknown>>(isRecord, fix(advice));
}

export function callback<T>(advice: string): v.GenericSchema<unknown, T> {
  return v.custom<T>((value) => typeof value === "function", fix(advice));
}

/** One item or a list of them, given as a list. */
export function listOf<T>(item: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T[]> {
  return v.pipe(
    v.unknown(),
    v.transform((value) => [value].flat()),
    v.array(item),
  );
}

/** What `read` makes of a value. Where it makes nothing of it, the value is refused. */
export function readBy<T>(
  read: (value: unknown) => T | null | undefined,
  advice: (issue: { input: unknown }) => string,
): v.GenericSchema<unknown, T> {
  return v.pipe(
    v.unknown(),
    v.rawTransform(({ dataset, addIssue, NEVER }) => {
      const result = read(dataset.value);
      if (result == null) addIssue({ message: advice });
      return result ?? NEVER;
    }),
  );
}

/** A duration, given as milliseconds. Zero is refused unless allowed. */
export function duration({ allowZero = false } = {}): v.GenericSchema<unknown, number> {
  const advice = ({ input }: { input: unknown }): string =>
    parseDuration(input) === 0
      ? `${show(input)} must be above zero; ${adviseDuration(input)}`
      : fix(adviseDuration(input))({ input });
  return readBy(allowZero ? parseDuration : (value) => parseDuration(value) || null, advice);
}

/** Checks options and throws a `ConfigError` for the first mistake. */
export function parseOptions<T>(
  schema: v.GenericSchema<unknown, T>,
  options: unknown,
  path: OptionPath = [],
): T {
  const result = v.safeParse(schema, options, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const keys = issue.path?.map(({ key }) => (typeof key === "number" ? key : String(key))) ?? [];
  throw new ConfigError([...path, ...keys], issue.message);
}
