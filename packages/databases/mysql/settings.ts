import type { StatementLimits } from "../../server/database.js";
import { wholeMs } from "../waiting.js";
import { UTC } from "./instants.js";

const IN_UTC = " /* in UTC */";

const NO_LIMIT = "18446744073709551615";
/** A session's limit would cut groups off without a word. */
const ALL_ROWS = `sql_select_limit=${NO_LIMIT}`;

export const inUtc = (sql: string): string => sql + IN_UTC;

/** Undefined for the session's. An INSERT is ours, and gives its times in UTC. */
export function zoneOf(sql: string): string | undefined {
  return sql.endsWith(IN_UTC) || /^\s*INSERT\b/i.test(sql) ? UTC : undefined;
}

/**
 * Sets the limits for one statement, and its zone and clock where they are given.
 * Each server takes the other's form for a comment: `/*M!` is MariaDB's, and the hints are MySQL's,
 * whose shortest wait for a lock is a second.
 */
export function withSettings(
  sql: string,
  limits: StatementLimits,
  zone?: string,
  clockS?: number,
): string {
  const timeoutMs = wholeMs(limits.timeoutMs);
  const lockWaitS = Math.floor(limits.lockWaitMs / 1000);
  const ofTime = zone ? [`time_zone='${zone}'`] : [];
  if (clockS) ofTime.push(`timestamp=${clockS}`);
  const mariadb = [
    `max_statement_time=${timeoutMs / 1000}`,
    `lock_wait_timeout=${lockWaitS}`,
    ALL_ROWS,
    // Otherwise a subquery's value is not known to the planner, and cannot bound a look in an index.
    `expensive_subquery_limit=${NO_LIMIT}`,
    ...ofTime,
  ];
  const hints = [`lock_wait_timeout=${Math.max(1, lockWaitS)}`, ALL_ROWS, ...ofTime]
    .map((setting) => `SET_VAR(${setting})`)
    .join(" ");
  const hinted = sql
    .replace(/^\s*SELECT\b/i, `$& /*+ MAX_EXECUTION_TIME(${timeoutMs}) ${hints} */`)
    .replace(/^\s*INSERT\b/i, `$& /*+ ${hints} */`);
  return `/*M! SET STATEMENT ${mariadb.join(", ")} FOR */ ${hinted}`;
}
