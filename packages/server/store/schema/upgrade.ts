import { ONE_SHOT_NAME } from "../../config/config.js";
import type { Sql } from "../sql.js";
import { UNNAMED } from "./claims.js";
import { TABLES } from "./tables.js";
import { upgradeLetter, upgradeState, VERSION_1, type Letter } from "./version-1.js";

// Version 2 kept each app's rows of one source under a key of their own: a set. A set with a name
// goes to that name. The others wait under a name that no app can have, until one claims them.

const ALERT_TABLES = ["alert_revision", "alert_states", "deliveries"];
const VERSION_2 = {
  tables: ["definitions", "readings", "history", "incidents", "notices", ...ALERT_TABLES],
  views: {},
  revision: "freshness_alert_revision",
  // States of version 1 kept their shape until they changed.
  oldStates: `source_key, state FROM freshness_alert_states WHERE state NOT LIKE '%"source":%'`,
  letters: "id, content FROM freshness_deliveries",
};

const SPAN = `tenant, from_ms, until_ms, checked_at_ms, measured_at_ms, as_of_ms, last_loaded_at_ms,
  warn_at_ms, stale_at_ms, reason, upstream`;
const INCIDENT = "tenant, since_ms, opened_at_ms, ended_at_ms, status, reason, details";
const NOTICE = "tenant, stamp, set_at_ms, until_ms, is_muting, ends_with_incident, notice";
const STATE = `replace(replace(state, '"key":"' || source_key || '",', ''),
  '"doubtSinceMs":', '"unconfirmedSinceMs":')`;

/** Whether anything but one-shot checks has used a store of an older version. */
export async function hasApps(sql: Sql, version: number): Promise<boolean> {
  const apps = "SELECT 1 FROM freshness_definitions WHERE kind <> 'one-shot' LIMIT 1";
  return version === 1 || (await sql.query(apps)).length > 0;
}

/** The statements that make this release's tables of those of an older version. */
export async function upgradeFrom(sql: Sql, version: number, nowMs: number): Promise<string[]> {
  const layout = version === 1 ? VERSION_1 : VERSION_2;
  const tables = layout.tables.map((name) => `freshness_${name}`);
  const views: Partial<Record<string, string>> = layout.views;
  const old = (table: string): string =>
    `(${views[table] ?? `SELECT * FROM freshness_${table}_old`}) AS was`;
  // What only code can convert is read before the transaction.
  const [[revision] = []] = await sql.query(`SELECT revision FROM ${layout.revision}`);
  const states = await sql.query(`SELECT ${layout.oldStates}`);
  const letters = await sql.query(`SELECT ${layout.letters}`);

  function copy(table: string, columns: string, values = columns): string {
    return `INSERT INTO freshness_${table} (app, source_id, ${columns})
    SELECT held_by, source_id, ${values} FROM ${old(table)}, freshness_claims WHERE id = source_key
    ON CONFLICT DO NOTHING`;
  }

  /** Revisions start anew, and what waits stays ahead of all later alerts. */
  function copyLetter(id: string, content: string): string {
    const stored = JSON.parse(content) as Letter;
    const { sourceKeys: [key = ""] = [], ...letter } = stored.sourceKeys
      ? stored
      : upgradeLetter(stored);
    const tenants = new Set(letter.alert.incidents.flatMap(({ tenant }) => tenant ?? []));
    Object.assign(letter.alert, { url: null, tenants: [...tenants] });
    const app = `(SELECT held_by FROM freshness_claims WHERE id = ${sql.literal(key)})`;
    return `INSERT INTO freshness_deliveries
    SELECT coalesce(${app}, ${sql.literal(UNNAMED + key)}), id, revision - ${revision}, place, attempts,
      due_ms, waited_ms, counted_at_ms, is_replaced, ${sql.literal(JSON.stringify(letter))}
    FROM ${old("deliveries")} WHERE id = ${sql.literal(id)}`;
  }

  function convertState(key: string, state: string): string {
    const id = key.slice("1:".length);
    return `UPDATE freshness_alert_states SET state = ${sql.literal(upgradeState(id, state))}
    WHERE source_id = ${sql.literal(id)} AND state = ${sql.literal(state)}`;
  }

  const owner = `CASE WHEN kind = 'one-shot' THEN '${ONE_SHOT_NAME}' ELSE nullif(name, '') END`;
  const ofNamed = `FROM ${old("definitions")} WHERE name <> '' GROUP BY name`;
  return [
    // Any other revision gives NULL, which the column refuses: a monitor has written meanwhile.
    `UPDATE ${layout.revision} SET revision = CASE WHEN revision = ${revision} THEN revision END`,
    ...tables.map((table) => `ALTER TABLE ${table} RENAME TO ${table}_old`),
    ...TABLES,
    `INSERT INTO freshness_claims SELECT source_key, source, definition, place, site, renewed_at_ms,
      ${owner}, coalesce(${owner}, '${UNNAMED}' || source_key) FROM ${old("definitions")}`,
    `INSERT INTO freshness_apps SELECT name, ${nowMs}, coalesce(max(retention_ms), 0), ${nowMs} ${ofNamed}`,
    `INSERT INTO freshness_monitors SELECT name, 1, max(passed_at_ms) ${ofNamed}`,
    copy("history", SPAN),
    // Without a definition or a proof, a reading gives its facts and never stands in for a check.
    copy("readings", `${SPAN}, turn, reading, is_fresh`),
    `UPDATE freshness_readings AS stored SET has_had_rows = 1 WHERE as_of_ms IS NOT NULL OR EXISTS (
      SELECT 1 FROM freshness_history WHERE as_of_ms IS NOT NULL
        AND (app, source_id, tenant) = (stored.app, stored.source_id, stored.tenant))`,
    copy("incidents", INCIDENT),
    ...(version === 1 ? [] : [copy("notices", NOTICE)]),
    copy(
      "alert_states",
      "tenant, revision, quiet_since_ms, state",
      `tenant, 1, quiet_since_ms, ${STATE}`,
    ),
    ...states.map(([key, state]) => convertState(String(key), String(state))),
    ...letters.map(([id, content]) => copyLetter(String(id), String(content))),
    ...tables.map((table) => `DROP TABLE ${table}_old`),
  ];
}
