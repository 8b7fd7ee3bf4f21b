import type { Database } from "../server/database.js";

/** Marks an engine's statements, so that an administrator can find what they cost. */
export const TAG = "freshness-kit";

/** For an engine that may bill by the query, but has no catalog that is free to ask. */
export function billing(isBilled: boolean): Pick<Database, "billed"> {
  return { billed: isBilled };
}
