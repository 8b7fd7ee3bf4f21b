import { groupBy } from "../../../core/shared.js";
import { ONE_SHOT_NAME } from "../../config/config.js";
import type { StoreParts } from "../parts.js";
import { despiteRaces, type Sql } from "../sql.js";
import { createLocator, ownSets, ROW_SET, type RowSet } from "./places.js";
import { KEYS } from "./tables.js";

/** The start of the name under which a set waits. No app's name has a comma. */
export const UNNAMED = "unnamed,";

/** More than a monitor's states are kept for, so that one that runs reads them all again. */
const REVISIONS_SKIPPED = 1000;

/** Where the app has a row of its own already, that stays. */
function move(sql: Sql, { id, sourceId, heldBy, usedUntilMs }: RowSet): string[] {
  const [app, holder] = [sql.literal(sql.app), sql.literal(heldBy)];
  const ofSource = `${sql.ofApp} AND source_id = ${sql.literal(sourceId)}`;
  const inTrouble = "SELECT tenant FROM freshness_alert_states WHERE quiet_since_ms IS NULL";
  return [
    `UPDATE freshness_claims SET app = ${app}, held_by = ${app}
    WHERE id = ${sql.literal(id)} AND held_by = ${holder}`,
    // An entry has one incident at a time: the app's own if it has one open, or else the set's.
    `UPDATE freshness_incidents
    SET ended_at_ms = CASE WHEN opened_at_ms > ${usedUntilMs} THEN opened_at_ms ELSE ${usedUntilMs} END
    WHERE app = ${holder} AND ended_at_ms IS NULL AND tenant IN (${inTrouble} AND ${ofSource})`,
    `DELETE FROM freshness_alert_states
    WHERE ${ofSource} AND quiet_since_ms IS NOT NULL AND tenant IN (${inTrouble} AND app = ${holder})`,
    ...Object.entries(KEYS).flatMap(([table, key]) => [
      `DELETE FROM freshness_${table}
      WHERE app = ${holder} AND (${key}) IN (SELECT ${key} FROM freshness_${table} WHERE ${ofSource})`,
      `UPDATE freshness_${table} SET app = ${app} WHERE app = ${holder}`,
    ]),
    `UPDATE freshness_deliveries SET app = ${app} WHERE app = ${holder}
      AND id NOT IN (SELECT id FROM freshness_deliveries WHERE ${sql.ofApp})`,
  ];
}

/** An app without a name listed its discovered sources under `null`. */
function copyDiscovered(sql: Sql): string {
  return `INSERT INTO freshness_discovered
  SELECT ${sql.literal(`[${JSON.stringify(sql.app)}`)} || substr(listing, 6), source, facts
  FROM freshness_discovered WHERE listing LIKE '[null,%'
    AND NOT EXISTS (SELECT 1 FROM freshness_claims WHERE held_by = ${sql.literal(sql.app)})
  ON CONFLICT DO NOTHING`;
}

function adviceFor(sql: Sql, left: readonly RowSet[]): string {
  const shown = left.slice(0, 10).map(({ id, sourceId, usedUntilMs }) => {
    return `${sourceId} (id '${id}', last used ${new Date(usedUntilMs).toISOString()})`;
  });
  const more = left.length > shown.length ? ` and ${left.length - shown.length} more` : "";
  return `The store holds history and incidents from before it needed a name, which no app has claimed: ${shown.join(", ")}${more}. They are kept. An app claims its own in setup(), while its database is up. To give one to this app, run UPDATE freshness_claims SET app = ${sql.literal(sql.app)} WHERE id = '…' in the store, and setup() again.`;
}

/** Gives the app the unnamed rows that are its own, and tells of those that could be. */
export async function claimUnnamed(parts: StoreParts, wasUpgraded: boolean): Promise<void> {
  const { sql, registry, settings, report } = parts;
  const sets = await sql.select(
    ROW_SET,
    `freshness_claims WHERE held_by <> '${ONE_SHOT_NAME}' AND source_id IN (
      SELECT source_id FROM freshness_claims WHERE held_by LIKE '${UNNAMED}%')
    ORDER BY source_id, used_until_ms DESC, id`,
  );
  const locate = createLocator(settings.timeoutMs);
  const located = await Promise.all(
    groupBy(sets, ({ sourceId }) => sourceId).flatMap((ofId) => {
      const source = registry.sources.get(ofId[0].sourceId);
      return source ? [locate(source).then((location) => ({ ofId, location }))] : [];
    }),
  );
  const own = ownSets(sql.app, located);
  for (const set of sets) if (set.app === sql.app) own.add(set);
  const claimed = sets.filter((set) => own.has(set) && set.heldBy.startsWith(UNNAMED));
  if (claimed.length > 0) {
    const passedAtMs = claimed.reduce((latest, set) => Math.max(latest, set.usedUntilMs), 0);
    const statements = [
      `INSERT INTO freshness_monitors AS stored VALUES ${sql.row([1, passedAtMs])}
      ON CONFLICT (app) DO UPDATE SET revision = stored.revision + ${REVISIONS_SKIPPED}`,
      copyDiscovered(sql),
      ...claimed.flatMap((set) => move(sql, set)),
    ];
    await despiteRaces(() => sql.transact(statements));
  }
  const served = new Set([...own].map(({ sourceId }) => sourceId));
  const isMissed = (id: string): boolean => registry.sources.has(id) && !served.has(id);
  const left = sets.filter(
    (set) => set.app === null && !own.has(set) && (wasUpgraded || isMissed(set.sourceId)),
  );
  if (left.length > 0) report(adviceFor(sql, left));
}
