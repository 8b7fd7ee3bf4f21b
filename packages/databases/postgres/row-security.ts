import type { RowSecurity } from "../../server/database.js";
import { literal, relationOf, SETTING_IS_NEW } from "./dialect.js";

/** The setting that a statement from `withSetting` makes. */
export function settingOf(sql: string): string | undefined {
  return /^\/\* sets (\S+) \*\//.exec(sql)?.[1];
}

/**
 * A session that has once held a setting reads it as '' from then on, and never again as NULL, which
 * any policy, view or function of the app's may notice. So this refuses to be the first to make it.
 * The server decides, since behind a pooler only it knows which session this is.
 */
function withSetting(name: string, value: string, sql: string): string {
  const setIfKnown = `BEGIN
    IF current_setting(${literal(name)}, true) IS NULL THEN
      RAISE SQLSTATE '${SETTING_IS_NEW}' USING MESSAGE = ${literal(`${name} has no default`)};
    END IF;
    PERFORM set_config(${literal(name)}, ${literal(value)}, true);
  END`;
  return `/* sets ${name} */ DO ${literal(setIfKnown)};${sql}`;
}

/** It relies on a message being one transaction, so it is no part of the dialect. */
export const rowSecurity: RowSecurity = {
  withSetting,
  policiesOf: (table) =>
    `CASE WHEN row_security_active(${relationOf(table)}) THEN (SELECT concat('policies ',
      string_agg(xmin::text, ' ' ORDER BY oid)) FROM pg_policy WHERE polrelid = ${relationOf(table)}) END`,
};
