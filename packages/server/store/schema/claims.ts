import { groupBy } from "../../../core/shared.js";
import { ONE_SHOT_NAME } from "../../config/config.js";
import type { StoreParts } from "../parts.js";
import { toText, type Sql } from "../sql.js";
import { createLocator, ownSets, type RowSet } from "./places.js";

/** The start of the name under which a set waits. No app's name has a comma. */
export const UNNAMED = "unnamed,";

/** The name under which the rows of `sets`, a row of `freshness_claims`, are now. */
export const appOfSet = `CASE WHEN sets.is_moved = 1 THEN sets.app ELSE '${UNNAMED}' || sets.id END`;

const SPAN = [
  "tenant",
  "from_ms",
  "until_ms",
  "checked_at_ms",
  "measured_at_ms",
  "as_of_ms",
  "last_loaded_at_ms",
  "warn_at_ms",
  "stale_at_ms",
  "reason",
  "upstream",
];

/** What a set has in each table, beside its app and its source. */
export const COLUMNS = {
  history: SPAN,
  readings: [...SPAN, "turn", "reading", "is_fresh", "has_had_rows"],
  incidents: ["tenant", "since_ms", "opened_at_ms", "ended_at_ms", "status", "reason", "details"],
  notices: [
    "tenant",
    "stamp",
    "set_at_ms",
    "until_ms",
    "is_muting",
    "ends_with_incident",
    "notice",
  ],
  alert_states: ["tenant", "revision", "quiet_since_ms", "state"],
};

/** More than a monitor's states are kept for, so that one that runs reads them all again. */
const REVISIONS_SKIPPED = 1000;

/** Where the app has a row of its own already, that stays. */
function move(sql: Sql, { id, source, usedUntilMs }: RowSet): string[] {
  const [app, ofSet] = [sql.row([]), `app = ${sql.tuple([UNNAMED + id])}`];
  const ofSource = `${sql.ofApp} AND source_id = ${sql.tuple([source])}`;
  const inTrouble = "SELECT tenant FROM freshness_alert_states WHERE quiet_since_ms IS NULL";
  return [
    `UPDATE freshness_claims SET app = ${app}, is_moved = 1 WHERE id = ${sql.tuple([id])} AND is_moved = 0`,
    // An entry has one incident at a time: the app's own if it has one open, or else the set's.
    `UPDATE freshness_incidents
    SET ended_at_ms = CASE WHEN opened_at_ms > ${usedUntilMs} THEN opened_at_ms ELSE ${usedUntilMs} END
    WHERE ${ofSet} AND ended_at_ms IS NULL AND tenant IN (${inTrouble} AND ${ofSource})`,
    `DELETE FROM freshness_alert_states
    WHERE ${ofSource} AND quiet_since_ms IS NOT NULL AND tenant IN (${inTrouble} AND ${ofSet})`,
    ...Object.entries(COLUMNS).flatMap(([table, columns]) => [
      `INSERT INTO freshness_${table} (app, source_id, ${columns.join(", ")})
      SELECT ${app}, source_id, ${columns.join(", ")} FROM freshness_${table} WHERE ${ofSet}
      ON CONFLICT DO NOTHING`,
      `DELETE FROM freshness_${table} WHERE ${ofSet}`,
    ]),
    `UPDATE freshness_deliveries SET app = ${app} WHERE ${ofSet}
      AND id NOT IN (SELECT id FROM freshness_deliveries WHERE ${sql.ofApp})`,
  ];
}

/** An app without a name listed its discovered sources under `null`. */
function copyDiscovered(sql: Sql): string {
  return `INSERT INTO freshness_discovered
  SELECT ${sql.tuple([`[${JSON.stringify(sql.app)}`])} || substr(listing, 6), source, facts
  FROM freshness_discovered WHERE listing LIKE '[null,%'
    AND NOT EXISTS (SELECT 1 FROM freshness_claims WHERE ${sql.ofApp} AND is_moved = 1)
  ON CONFLICT DO NOTHING`;
}

async function selectSets(sql: Sql): Promise<RowSet[]> {
  const rows = await sql.query(
    `SELECT id, source_id, definition, place, site, used_until_ms, app, is_moved FROM freshness_claims
    WHERE source_id IN (SELECT source_id FROM freshness_claims WHERE is_moved = 0)
      AND coalesce(app, '') <> '${ONE_SHOT_NAME}' ORDER BY source_id, used_until_ms DESC, id`,
  );
  return rows.map(([id, source, definition, place, site, usedUntil, app, isMoved]) => ({
    id: String(id),
    source: String(source),
    definition: toText(definition),
    place: toText(place),
    site: toText(site),
    usedUntilMs: Number(usedUntil),
    app: toText(app),
    isMoved: Number(isMoved) === 1,
  }));
}

function adviceFor(sql: Sql, left: readonly RowSet[]): string {
  const shown = left.slice(0, 10).map(({ id, source, usedUntilMs }) => {
    return `${source} (id '${id}', last used ${new Date(usedUntilMs).toISOString()})`;
  });
  const more = left.length > shown.length ? ` and ${left.length - shown.length} more` : "";
  return `The store holds history and incidents from before it needed a name, which no app has claimed: ${shown.join(", ")}${more}. They are kept. An app claims its own in setup(), while its database is up. To give one to this app, run UPDATE freshness_claims SET app = ${sql.database.literal(sql.app)} WHERE id = '…' in the store, and setup() again.`;
}

/** Gives the app the unnamed rows that are its own, and tells of those that could be. */
export async function claimUnnamed(parts: StoreParts, wasUpgraded: boolean): Promise<void> {
  const { sql, registry, settings, report } = parts;
  const sets = await selectSets(sql);
  const locate = createLocator(settings.timeoutMs);
  const located = await Promise.all(
    groupBy(sets, ({ source }) => source).flatMap((ofId) => {
      const source = registry.sources.get(ofId[0].source);
      return source ? [locate(source).then((location) => ({ ofId, location }))] : [];
    }),
  );
  const own = ownSets(sql.app, located);
  for (const set of sets) if (set.app === sql.app) own.add(set);
  const claimed = sets.filter((set) => own.has(set) && !set.isMoved);
  if (claimed.length > 0) {
    const passedAtMs = claimed.reduce((latest, set) => Math.max(latest, set.usedUntilMs), 0);
    await sql.transact([
      `INSERT INTO freshness_monitors AS stored VALUES ${sql.row([1, passedAtMs])}
      ON CONFLICT (app) DO UPDATE SET revision = stored.revision + ${REVISIONS_SKIPPED}`,
      copyDiscovered(sql),
      ...claimed.flatMap((set) => move(sql, set)),
    ]);
  }
  const served = new Set([...own].map(({ source }) => source));
  const isMissed = (id: string): boolean => registry.sources.has(id) && !served.has(id);
  const left = sets.filter(
    (set) => set.app === null && !own.has(set) && (wasUpgraded || isMissed(set.source)),
  );
  if (left.length > 0) report(adviceFor(sql, left));
}
