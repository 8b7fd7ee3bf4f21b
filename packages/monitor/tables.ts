import {
  inParts,
  insertAll,
  NO_TENANT,
  overwrite,
  toNumber,
  type IncidentDetails,
  type Sql,
} from "../server/store/shared.js";
import { createDelivery, type Delivery } from "./delivery/delivery.js";
import type { Decision } from "./incidents/decide.js";
import { addressOf, isQuiet, REMEMBER_MS, type EntryState } from "./incidents/state.js";

/** What an app's monitors have stored. */
interface Stored {
  revision: number;
  /** When one of them last completed a pass. */
  passedAtMs: number | null;
  /** Those that changed, or with `isWhole`, all that there are. */
  states: EntryState[];
  isWhole: boolean;
  /** All that wait, oldest first. */
  deliveries: Delivery[];
}

/** A quiet state is kept for this many revisions, so that other monitors see that it turned quiet. */
const KEPT_REVISIONS = 1000;

/** Reads what is new since a revision. Deliveries that are `held` already are brought up to date. */
export async function selectSince(
  sql: Sql,
  known: number,
  held: ReadonlyMap<string, Delivery>,
): Promise<Stored> {
  const [[stored, passedAt] = []] = await sql.query(
    `SELECT revision, passed_at_ms FROM freshness_monitors WHERE ${sql.ofApp}`,
  );
  const revision = Number(stored ?? 0);
  // A lower revision is a store that was restored or replaced.
  const isWhole = known === 0 || revision < known || revision - known >= KEPT_REVISIONS;
  const isNew = isWhole ? "1 = 1" : `revision > ${known}`;
  const changed = `SELECT state FROM freshness_alert_states WHERE ${sql.ofApp} AND ${isNew}`;
  const stateRows = revision === known ? [] : await sql.query(changed);
  const states = stateRows.map(([state]) => JSON.parse(String(state)) as EntryState);

  const waiting = await sql.query(
    `SELECT id, attempts, due_ms, waited_ms, counted_at_ms, is_replaced, CASE WHEN ${isNew} THEN content END
    FROM freshness_deliveries WHERE ${sql.ofApp} ORDER BY revision, place`,
  );
  const deliveries = waiting.flatMap(
    ([id, attempts, due, waited, countedAt, isReplaced, content]) => {
      // An older row comes without its content. If it is not held either, it has been finished here.
      const delivery =
        held.get(String(id)) ??
        (content ? createDelivery(JSON.parse(String(content)), 0) : undefined);
      if (!delivery) return [];
      delivery.id = String(id);
      delivery.attempts = Number(attempts);
      delivery.dueMs = Number(due);
      delivery.waitedMs = Number(waited);
      delivery.countedAtMs = Number(countedAt);
      delivery.isReplaced = Number(isReplaced) === 1;
      delivery.isStored = true;
      return [delivery];
    },
  );
  return { revision, passedAtMs: toNumber(passedAt), states, isWhole, deliveries };
}

/** Of two states of one entry, the later counts. */
function upsertStates(sql: Sql, states: EntryState[], revision: number, nowMs: number): string[] {
  const rows = new Map<string, string>();
  for (const state of states) {
    const key = [state.source.id, state.tenant ?? NO_TENANT];
    const facts = [revision, isQuiet(state) ? nowMs : null, JSON.stringify(state)];
    rows.set(addressOf(state), sql.row([...key, ...facts]));
  }
  const changes = overwrite(["revision", "quiet_since_ms", "state"]);
  const update = `(app, source_id, tenant) DO UPDATE SET ${changes}`;
  return insertAll("freshness_alert_states", [...rows.values()], update);
}

/** Of two states with one incident, the later counts. */
function upsertIncidents(sql: Sql, states: EntryState[]): string[] {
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

function updateDelivery(sql: Sql, id: string, changes: string): string {
  return `UPDATE freshness_deliveries SET ${changes} WHERE (app, id) = ${sql.row([id])}`;
}

/**
 * Writes all or nothing as the revision after `known`, and rejects if that is taken. So of two
 * monitors that decide the same thing, one writes it and the other reads it.
 */
export function saveDecision(
  sql: Sql,
  known: number,
  { states, deliveries, replaced }: Decision,
  nowMs: number,
): Promise<void> {
  const revision = known + 1;
  const deliveryRows = deliveries.map(({ alert, to, recipients, ...one }, place) => {
    const content = JSON.stringify({ alert, to, recipients });
    const progress = [one.attempts, one.dueMs, one.waitedMs, one.countedAtMs, +one.isReplaced];
    return sql.row([one.id, revision, place, ...progress, content]);
  });
  return sql.transact([
    // Any other revision gives NULL, which the column refuses.
    `INSERT INTO freshness_monitors AS stored (app, revision) VALUES ${sql.row([revision])}
    ON CONFLICT (app) DO UPDATE SET revision = CASE WHEN stored.revision = ${known} THEN ${revision} END`,
    `DELETE FROM freshness_alert_states WHERE ${sql.ofApp}
      AND revision < ${revision - KEPT_REVISIONS} AND quiet_since_ms < ${nowMs - REMEMBER_MS}`,
    ...upsertStates(sql, states, revision, nowMs),
    ...upsertIncidents(sql, states),
    ...insertAll("freshness_deliveries", deliveryRows, "DO NOTHING"),
    ...replaced.map(({ id }) => updateDelivery(sql, id, "is_replaced = 1")),
  ]);
}

export function savePass(sql: Sql, atMs: number): Promise<void> {
  const update = "(app) DO UPDATE SET passed_at_ms = excluded.passed_at_ms";
  return sql.transact(insertAll("freshness_monitors", [sql.row([0, atMs])], update));
}

/** Takes the right to the attempt after so many. False if another monitor has taken it, or has delivered. */
export async function claimAttempt(
  sql: Sql,
  id: string,
  attempts: number,
  untilMs: number,
): Promise<boolean> {
  const claim = updateDelivery(sql, id, `attempts = attempts + 1, due_ms = ${untilMs}`);
  return (await sql.query(`${claim} AND attempts = ${attempts} RETURNING id`)).length > 0;
}

export function saveDue(sql: Sql, id: string, dueMs: number): Promise<void> {
  return sql.transact([updateDelivery(sql, id, `due_ms = ${dueMs}`)]);
}

export function saveWait(sql: Sql, { id, waitedMs, countedAtMs }: Delivery): Promise<void> {
  const changes = `waited_ms = ${waitedMs}, counted_at_ms = ${countedAtMs}`;
  return sql.transact([updateDelivery(sql, id, changes)]);
}

export function deleteDeliveries(sql: Sql, ids: readonly string[]): Promise<unknown> {
  const from = `FROM freshness_deliveries WHERE ${sql.ofApp}`;
  return inParts(ids, (part) => sql.transact([`DELETE ${from} AND id IN ${sql.tuple(part)}`]));
}
