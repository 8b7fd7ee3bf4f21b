import type { Database, RunQuery, StatementLimits } from "../../server/database.js";
import { wholeMs } from "../waiting.js";

/** What differs between drivers. A message is one transaction, and gives the rows of its last query. */
export type Driver = Pick<Database, "query" | "concurrency" | "identify">;

/** Makes a time's text ISO, with an offset only where its type has one. Cheaper than `to_json`. */
export const ISO_DATES = "SET LOCAL DateStyle=ISO;";

/**
 * A limit that is reached as a statement ends stays pending, and would cancel the app's next query.
 * The first of these takes that cancel instead; the second, which has no limit, takes the first's.
 */
const LIFT_LIMITS = "SET LOCAL statement_timeout=0;SET LOCAL lock_timeout=0";

/** A search through groups is estimated as costly, and compiling it takes longer than running it. */
const NO_JIT = "SET LOCAL jit=off;";

/** `SET LOCAL` ends with the message, so nothing is left on a connection or behind a pooler. */
export function withLimits(sql: string, { timeoutMs, lockWaitMs }: StatementLimits): string {
  const limits = `SET LOCAL statement_timeout=${wholeMs(timeoutMs)};SET LOCAL lock_timeout=${wholeMs(lockWaitMs)}`;
  return `${limits};${NO_JIT}${ISO_DATES}${sql}\n;${LIFT_LIMITS}`;
}

/**
 * A server is known by the microsecond at which it started, so a restart makes it a new one.
 * Nothing that lasts longer would do: replicas and restored copies have the `system_identifier`
 * and the settings of their original, and in containers or behind a pooler its address too.
 *
 * Postgres does not list settings such as `app.tenant`, so the driver says what its connections are given.
 */
export async function identify(run: RunQuery, settings: object): Promise<string> {
  const rows = await run(
    `SELECT extract(epoch FROM pg_postmaster_start_time()), pg_is_in_recovery(), current_database(),
       session_user, current_user, current_setting('search_path'), current_setting('TimeZone')`,
  );
  return JSON.stringify(["postgres", rows, settings]);
}
