import type { RowSecurity } from "../../server/database.js";
import { literal, relationOf, SETTING_IS_NEW } from "./dialect.js";

/** The setting that a statement from `withSetting` makes. */
export function settingOf(sql: string): string | undefined {
  return /^\/\* sets (\S+) \*\//.exec(sql)?.[1];
}

/** Oids below this are Postgres's own. */
const FIRST_OWN_OID = 16384;

/** The SQL that the database keeps and that may read a setting, as `code`. */
const STORED_CODE = `unnest(ARRAY(
  SELECT pg_get_expr(polqual, polrelid) FROM pg_policy
  UNION ALL SELECT pg_get_expr(polwithcheck, polrelid) FROM pg_policy
  UNION ALL SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE ${callsForSetting("adbin")}
  UNION ALL SELECT pg_get_ruledef(oid) FROM pg_rewrite
    WHERE oid >= ${FIRST_OWN_OID} AND ${callsForSetting("ev_action")}
  UNION ALL SELECT pg_get_functiondef(oid) FROM pg_proc
    WHERE oid >= ${FIRST_OWN_OID} AND (prosrc = '' OR prosrc ~* 'current_setting'))) AS code`;

/** A condition on a parsed expression, which spares printing it and locking its tables. */
function callsForSetting(tree: string): string {
  const id = "CAST(to_regprocedure('current_setting(text, boolean)') AS oid)";
  return `strpos(CAST(${tree} AS text), ':funcid ' || ${id} || ' ') > 0`;
}

/** A condition: some stored SQL may get NULL for the setting, and is not known to take '' alike. */
function mayBeNoticed(name: string): string {
  // Without a second argument, the call fails where it would give NULL.
  const read = String.raw`current_setting\s*\(\s*'${name.replaceAll(".", "\\.")}'(::text)?\s*,[^)]*\)`;
  const harmless = [
    String.raw`(nullif|coalesce)\s*\(\s*${read}\s*,\s*''(?!')`,
    String.raw`\(${read} IS NULL\) OR \(${read} = ''(?!')`,
    String.raw`(^|AND |OR |WHERE )\(+[\w."]+(\)::text)? = ${read}\)(?! IS)`,
  ];
  const others = `regexp_replace(code, ${literal(harmless.join("|"))}, '', 'gi')`;
  return `EXISTS (SELECT FROM ${STORED_CODE} WHERE ${others} ~* ${literal(read)})`;
}

/**
 * A session that has once held a setting reads it as '' from then on, and never again as NULL. So
 * this refuses to be the first to make it, where the app's policies, views, defaults or functions may
 * notice. The server decides, since behind a pooler only it knows which session this is.
 */
function withSetting(name: string, value: string, sql: string): string {
  const setIfHarmless = `BEGIN
    IF current_setting(${literal(name)}, true) IS NULL THEN
      IF ${mayBeNoticed(name)} THEN
        RAISE SQLSTATE '${SETTING_IS_NEW}' USING MESSAGE = ${literal(`${name} has no default`)};
      END IF;
    END IF;
    PERFORM set_config(${literal(name)}, ${literal(value)}, true);
  END`;
  return `/* sets ${name} */ DO ${literal(setIfHarmless)};${sql}`;
}

/** It relies on a message being one transaction, so it is no part of the dialect. */
export const rowSecurity: RowSecurity = {
  withSetting,
  isActive: (table) => `row_security_active(${relationOf(table)})`,
};
