import * as v from "valibot";
import { parseOptions, strictOptions, trueOrFalse } from "../server/config/options.js";
import type { Database } from "../server/database.js";

/** Marks an engine's statements, so that an administrator can find what they cost. */
export const TAG = "freshness-kit";

/** For an engine that may bill by the query, but has no catalog that is free to ask. */
export function billing(isBilled: boolean): Pick<Database, "billed"> {
  return { billed: isBilled };
}

const optionsSchema = strictOptions({ billed: v.optional(trueOrFalse) });

/** For an engine whose only option is `billed`. */
export function checkBillingOptions(engine: string, options: unknown): void {
  parseOptions(optionsSchema, options, [engine]);
}
