import { inParts, insertAll, type Sql } from "../../server/store/shared.js";
import type { Delivery, DeliveryContent, DeliveryProgress } from "../delivery/delivery.js";

function update(sql: Sql, { id }: DeliveryProgress, changes: string): string {
  return `UPDATE freshness_deliveries SET ${changes} WHERE (app, id) = ${sql.row([id])}`;
}

export function insertDeliveries(sql: Sql, added: readonly Delivery[], revision: number): string[] {
  const rows = added.map(({ id, alert, to, recipients, ...one }, place) => {
    const progress = [one.attempts, one.dueMs, one.waitedMs, one.countedAtMs, +one.isReplaced];
    return sql.row([id, revision, place, ...progress, JSON.stringify({ alert, to, recipients })]);
  });
  return insertAll("freshness_deliveries", rows, "DO NOTHING");
}

export function markReplaced(sql: Sql, delivery: Delivery): string {
  return update(sql, delivery, "is_replaced = 1");
}

/** Oldest first. */
export async function selectDeliveries(sql: Sql): Promise<DeliveryProgress[]> {
  const rows = await sql.query(
    `SELECT id, attempts, due_ms, waited_ms, counted_at_ms, is_replaced FROM freshness_deliveries
    WHERE ${sql.ofApp} ORDER BY revision, place`,
  );
  return rows.map(([id, attempts, due, waited, countedAt, isReplaced]) => ({
    id: String(id),
    attempts: Number(attempts),
    dueMs: Number(due),
    waitedMs: Number(waited),
    countedAtMs: Number(countedAt),
    isReplaced: Number(isReplaced) === 1,
  }));
}

export async function selectContents(
  sql: Sql,
  ids: readonly string[],
): Promise<Map<string, DeliveryContent>> {
  const rows = await inParts(ids, (part) =>
    sql.query(
      `SELECT id, content FROM freshness_deliveries WHERE ${sql.ofApp} AND id IN ${sql.tuple(part)}`,
    ),
  );
  return new Map(rows.map(([id, json]) => [String(id), JSON.parse(String(json))]));
}

/** Takes the right to the next attempt. False if another monitor has taken it, or has delivered. */
export async function claimAttempt(sql: Sql, seen: Delivery, untilMs: number): Promise<boolean> {
  const claim = update(sql, seen, `attempts = attempts + 1, due_ms = ${untilMs}`);
  return (await sql.query(`${claim} AND attempts = ${seen.attempts} RETURNING id`)).length > 0;
}

export function saveDue(sql: Sql, delivery: Delivery, dueMs: number): Promise<void> {
  return sql.transact([update(sql, delivery, `due_ms = ${dueMs}`)]);
}

export function saveWait(sql: Sql, delivery: Delivery): Promise<void> {
  const changes = `waited_ms = ${delivery.waitedMs}, counted_at_ms = ${delivery.countedAtMs}`;
  return sql.transact([update(sql, delivery, changes)]);
}

export function deleteDeliveries(sql: Sql, ids: readonly string[]): Promise<unknown> {
  return inParts(ids, (part) =>
    sql.transact([
      `DELETE FROM freshness_deliveries WHERE ${sql.ofApp} AND id IN ${sql.tuple(part)}`,
    ]),
  );
}
