import * as v from "valibot";
import { parseOptions, strictOptions, trueOrFalse } from "../server/config/options.js";

/** Marks an engine's statements, so that an administrator can find what they cost. */
export const TAG = "freshness-kit";

const optionsSchema = strictOptions({ billed: v.optional(trueOrFalse) });

/** For an engine whose only option is `billed`. */
export function parseBilled(engine: string, options: unknown): boolean | undefined {
  return parseOptions(optionsSchema, options, [engine]).billed;
}
