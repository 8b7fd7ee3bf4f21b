import { ONE_SHOT_NAME } from "../../config/config.js";
import type { Sql } from "../sql.js";
import { appOfSet, COLUMNS, UNNAMED } from "./claims.js";
import { TABLES } from "./tables.js";
import { upgradeLetter, upgradeState, VERSION_1, type Letter } from "./version-1.js";

// Version 2 kept each app's rows of one source under a key of their own: a set. A set with a name
// goes to that name. The others wait under a name that no app can have, until one claims them.

const VERSION_2 = {
  tables: [
    "definitions",
    "readings",
    "history",
    "incidents",
    "notices",
    "alert_revision",
    "alert_states",
    "deliveries",
  ],
  views: {},
};

/** Whether anything but one-shot checks has used a store of an older version. */
export async function hasApps(sql: Sql, version: number): Promise<boolean> {
  const apps = "SELECT 1 FROM freshness_definitions WHERE kind <> 'one-shot' LIMIT 1";
  return version === 1 || (await sql.query(apps)).length > 0;
}

/** What only code can convert. It is read before the upgrade's transaction. */
async function readAlerts(sql: Sql, version: number) {
  const [revisions, states, letters] =
    version === 1
      ? ["revision", "'1:' || source, watch FROM freshness_watches", "letter FROM freshness_outbox"]
      : [
          "alert_revision",
          `source_key, state FROM freshness_alert_states WHERE state NOT LIKE '%"source":%'`,
          "content FROM freshness_deliveries",
        ];
  const [[revision] = []] = await sql.query(`SELECT revision FROM freshness_${revisions}`);
  return {
    revision: Number(revision),
    // Any other revision gives NULL, which the column refuses: a monitor has written meanwhile.
    isUnchanged: `UPDATE freshness_${revisions} SET revision = CASE WHEN revision = ${revision} THEN revision END`,
    states: await sql.query(`SELECT ${states}`),
    letters: await sql.query(`SELECT id, ${letters}`),
  };
}

/** The statements that make this release's tables of those of an older version. */
export async function upgradeFrom(sql: Sql, version: number, nowMs: number): Promise<string[]> {
  const layout = version === 1 ? VERSION_1 : VERSION_2;
  const views: Partial<Record<string, string>> = layout.views;
  const old = (table: string): string =>
    `(${views[table] ?? `SELECT * FROM freshness_${table}_old`}) AS was`;
  const text = (value: string): string => sql.tuple([value]);
  const { revision, isUnchanged, states, letters } = await readAlerts(sql, version);

  /** Copies the columns that claims move too, with these values in place of some. */
  function copy(table: keyof typeof COLUMNS, values: Record<string, string> = {}): string {
    const columns = COLUMNS[table];
    return `INSERT INTO freshness_${table} (app, source_id, ${columns.join(", ")})
    SELECT ${appOfSet}, sets.source_id, ${columns.map((name) => values[name] ?? `was.${name}`).join(", ")}
    FROM ${old(table)}, freshness_claims AS sets WHERE sets.id = was.source_key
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
    const app = `(SELECT ${appOfSet} FROM freshness_claims AS sets WHERE id = ${text(key)})`;
    return `INSERT INTO freshness_deliveries
    SELECT coalesce(${app}, ${text(UNNAMED + key)}), id, revision - ${revision}, place, attempts, due_ms,
      waited_ms, counted_at_ms, is_replaced, ${text(JSON.stringify(letter))}
    FROM ${old("deliveries")} WHERE id = ${text(id)}`;
  }

  function convertState(key: string, state: string): string {
    const id = key.slice("1:".length);
    return `UPDATE freshness_alert_states SET state = ${text(upgradeState(id, state))}
    WHERE source_id = ${text(id)} AND state = ${text(state)}`;
  }

  const ofNamed = `FROM ${old("definitions")} WHERE name <> '' GROUP BY name`;
  return [
    isUnchanged,
    ...layout.tables.map((name) => `ALTER TABLE freshness_${name} RENAME TO freshness_${name}_old`),
    ...TABLES,
    `INSERT INTO freshness_claims SELECT source_key, source, definition, place, site, renewed_at_ms,
      CASE WHEN kind = 'one-shot' THEN '${ONE_SHOT_NAME}' ELSE nullif(name, '') END,
      CASE WHEN kind = 'one-shot' OR name <> '' THEN 1 ELSE 0 END FROM ${old("definitions")}`,
    `INSERT INTO freshness_apps SELECT name, ${nowMs}, coalesce(max(retention_ms), 0), ${nowMs} ${ofNamed}`,
    `INSERT INTO freshness_monitors SELECT name, 1, max(passed_at_ms) ${ofNamed}`,
    copy("history"),
    // Without a definition or a proof, a reading gives its facts and never stands in for a check.
    copy("readings", {
      has_had_rows: `CASE WHEN was.as_of_ms IS NULL THEN 0 ELSE 1 END`,
    }),
    `UPDATE freshness_readings AS stored SET has_had_rows = 1 WHERE has_had_rows = 0 AND EXISTS (
      SELECT 1 FROM freshness_history WHERE as_of_ms IS NOT NULL
        AND (app, source_id, tenant) = (stored.app, stored.source_id, stored.tenant))`,
    copy("incidents"),
    ...(layout.tables.includes("notices") ? [copy("notices")] : []),
    copy("alert_states", {
      revision: "1",
      state: `replace(replace(was.state, '"key":"' || was.source_key || '",', ''),
        '"doubtSinceMs":', '"unconfirmedSinceMs":')`,
    }),
    ...states.map(([key, state]) => convertState(String(key), String(state))),
    ...letters.map(([id, content]) => copyLetter(String(id), String(content))),
    ...layout.tables.map((name) => `DROP TABLE freshness_${name}_old`),
  ];
}
