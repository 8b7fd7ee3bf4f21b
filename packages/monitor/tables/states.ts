import {
  insertAll,
  NO_TENANT,
  overwrite,
  toNumber,
  type IncidentDetails,
  type Sql,
} from "../../server/store/shared.js";
import type { Delivery } from "../delivery/delivery.js";
import { isQuiet, REMEMBER_MS, type EntryState } from "../incidents/state.js";
import { insertDeliveries, markReplaced } from "./deliveries.js";

/** What an app's monitors have stored since a revision. */
export interface Changes {
  revision: number;
  /** When one of them last completed a pass. */
  passedAtMs: number | null;
  states: EntryState[];
  /** The states are all that there are, and not only those that changed. */
  isWhole: boolean;
}

/** All that one decision of a monitor writes. */
export interface Commit {
  states: EntryState[];
  /** Earlier states, whose incidents ended while the store was away. */
  ended: EntryState[];
  deliveries: Delivery[];
  replaced: Delivery[];
  nowMs: number;
}

/** A quiet state is kept for this many revisions, so that other monitors see that it turned quiet. */
const KEPT_REVISIONS = 1000;

export async function selectChanges(sql: Sql, known: number): Promise<Changes> {
  const [[stored, passedAt] = []] = await sql.query(
    `SELECT revision, passed_at_ms FROM freshness_monitors WHERE ${sql.ofApp}`,
  );
  const revision = Number(stored ?? 0);
  // A lower revision is a store that was restored or replaced.
  const isWhole = revision < known || revision - known >= KEPT_REVISIONS;
  const select = `SELECT state FROM freshness_alert_states
    WHERE ${sql.ofApp} AND revision > ${isWhole ? 0 : known}`;
  const rows = revision === known ? [] : await sql.query(select);
  const states = rows.map(([state]) => JSON.parse(String(state)) as EntryState);
  return { revision, passedAtMs: toNumber(passedAt), states, isWhole };
}

export function savePass(sql: Sql, atMs: number): Promise<void> {
  const update = "(app) DO UPDATE SET passed_at_ms = excluded.passed_at_ms";
  return sql.transact(insertAll("freshness_monitors", [sql.row([0, atMs])], update));
}

/** Of two states with one incident, the later counts. */
function upsertIncidents(sql: Sql, states: readonly EntryState[]): string[] {
  const rows = new Map<string, string>();
  for (const { source, tenant, incident } of states) {
    if (!incident) continue;
    const { sinceMs, openedAtMs, endedAtMs, status, reason, recovery } = incident;
    const details: IncidentDetails = {
      dashboard: incident.dashboard,
      upstream: incident.upstream,
      unobservedMs: incident.unobservedMs,
      isRemoved: recovery?.outcome === "removed",
      freshSinceMs: recovery?.sinceMs,
    };
    const key = [source.id, tenant ?? NO_TENANT, sinceMs];
    const facts = [openedAtMs, endedAtMs, status, reason, JSON.stringify(details)];
    rows.set(sql.tuple(key), sql.row([...key, ...facts]));
  }
  const changes = overwrite(["ended_at_ms", "status", "reason", "details"]);
  const update = `(app, source_id, tenant, since_ms) DO UPDATE SET ${changes}`;
  return insertAll("freshness_incidents", [...rows.values()], update);
}

/**
 * Writes all or nothing as the revision after `known`, and rejects if that is taken. So of two
 * monitors that decide the same thing, one writes it and the other reads it.
 */
export function saveCommit(sql: Sql, known: number, commit: Commit): Promise<void> {
  const { states, nowMs } = commit;
  const revision = known + 1;
  const rows = states.map((state) => {
    const key = [state.source.id, state.tenant ?? NO_TENANT];
    return sql.row([...key, revision, isQuiet(state) ? nowMs : null, JSON.stringify(state)]);
  });
  const changes = overwrite(["revision", "quiet_since_ms", "state"]);
  return sql.transact([
    // Any other revision gives NULL, which the column refuses.
    `INSERT INTO freshness_monitors AS stored (app, revision) VALUES ${sql.row([revision])}
    ON CONFLICT (app) DO UPDATE SET revision = CASE WHEN stored.revision = ${known} THEN ${revision} END`,
    `DELETE FROM freshness_alert_states WHERE ${sql.ofApp}
      AND revision < ${revision - KEPT_REVISIONS} AND quiet_since_ms < ${nowMs - REMEMBER_MS}`,
    ...insertAll(
      "freshness_alert_states",
      rows,
      `(app, source_id, tenant) DO UPDATE SET ${changes}`,
    ),
    ...upsertIncidents(sql, [...commit.ended, ...states]),
    ...insertDeliveries(sql, commit.deliveries, revision),
    ...commit.replaced.map((delivery) => markReplaced(sql, delivery)),
  ]);
}
