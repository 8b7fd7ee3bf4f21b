import type { RowSecurity } from "../../server/database.js";
import { doubleQuote } from "../quoting.js";
import { literal, relationOf } from "./dialect.js";

/**
 * A setting that a connection has once held reads as '' from then on, and never again as NULL. In a
 * policy as Postgres prints it, with the setting as `@`: whether it tells the two apart.
 */
function tellsUnsetFromEmpty(policy: string): boolean {
  const testsForNull = /(?<!\w\()@(\)::[\w ]+?)? IS (NOT )?NULL|COALESCE\(\(?@(?!, ''::text)/;
  return testsForNull.test(policy) && !/@ (=|<>) ''::text/.test(policy);
}

/** It relies on a message being one transaction, so it is no part of the dialect. */
export const rowSecurity: RowSecurity = {
  withSetting: (name, value, sql) =>
    `SET LOCAL ${name.split(".").map(doubleQuote).join(".")} = ${literal(value)};${sql}`,

  policiesOf: (table) =>
    `CASE WHEN row_security_active(${relationOf(table)}) THEN (SELECT concat('policies ',
      string_agg(xmin::text, ' ' ORDER BY oid)) FROM pg_policy WHERE polrelid = ${relationOf(table)}) END`,

  async disturbedBy(run, name) {
    const call = literal(`current_setting('${name}'::text, true)`);
    const rows = await run(
      `SELECT polrelid::regclass::text, replace(policy, ${call}, '@') FROM pg_policy,
         concat(pg_get_expr(polqual, polrelid), ' ', pg_get_expr(polwithcheck, polrelid)) AS policy
       WHERE strpos(policy, ${call}) > 0 ORDER BY 1`,
    );
    return rows.flatMap(([table, policy]) =>
      tellsUnsetFromEmpty(String(policy)) ? [String(table)] : [],
    );
  },
};
