import type { Plan, RunQuery } from "../../server/database.js";
import { singleQuote } from "../quoting.js";

/** In a plan, views, CTEs and simple functions are inlined, and unused columns are gone. */
export async function explain(run: RunQuery, sql: string): Promise<Plan | undefined> {
  const lines = (await run(`EXPLAIN (VERBOSE, COSTS OFF) ${sql}`)).map(([line]) => String(line));
  // The rows of a VALUES list are not shown.
  if (lines.some((line) => line.includes("Values Scan on"))) return undefined;
  const computed = lines
    .filter((line) => /^\s*(Output|Function Call|Group Key):/.test(line))
    .join("\n");
  const called = new Set(computed.match(/\w+(?="?\()/g));
  called.delete("max");
  if (called.size === 0) return { computed, functions: [] };
  const functions = await run(
    `SELECT pg_get_functiondef(oid) FROM pg_proc
     WHERE proname IN (${Array.from(called, singleQuote).join(", ")})
       AND prokind = 'f' AND pronamespace <> 'pg_catalog'::regnamespace`,
  );
  return { computed, functions: functions.map(([definition]) => String(definition)) };
}
