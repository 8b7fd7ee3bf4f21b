import { chunk } from "../../../core/shared.js";
import { inParts, ROWS_PER_STATEMENT, type Sql } from "../sql.js";

/** What changes of a delivery while it waits. */
export interface DeliveryProgress {
  id: string;
  attempts: number;
  /** No attempt before this: a back-off, or the lease of an attempt under way. */
  dueMs: number;
  /** How long it has waited, without what a jump of the clock would add. */
  waitedMs: number;
  countedAtMs: number;
  /** Its notifier is gone, and the one in its place has a copy. */
  isReplaced: boolean;
}

export interface DeliveryRow extends DeliveryProgress {
  /** JSON. */
  content: string;
}

/** How one notifier of a running monitor is doing. */
export interface DeliveryHealth {
  /** Its place in the options, such as `owners.data-eng.0`. */
  notifier: string;
  waiting: number;
  /** The age of the oldest alert that waits. */
  oldestWaitingMs: number | null;
  /** Failed attempts since this process began. */
  failures: number;
  isFailing: boolean;
  /** Why it is failing, without a secret. */
  lastError: string | null;
}

/** The outbox. New deliveries enter it with a commit. */
export interface StoredDeliveries {
  /** Oldest first. */
  list(): Promise<DeliveryProgress[]>;
  contentsOf(ids: readonly string[]): Promise<Map<string, string>>;
  /** Takes the right to the next attempt. False if another monitor has taken it, or has delivered. */
  claim(delivery: DeliveryProgress, leaseUntilMs: number): Promise<boolean>;
  postpone(id: string, dueMs: number): Promise<void>;
  saveWaits(deliveries: readonly DeliveryProgress[]): Promise<unknown>;
  remove(ids: readonly string[]): Promise<unknown>;
}

/** Rows without a name may be this app's own past. Their keys tell. */
export function mayBeOfApp(sql: Sql, name: string): string {
  return `coalesce(name, '') IN ${sql.tuple([name, ""])}`;
}

export function insertDeliveries(
  sql: Sql,
  deliveries: readonly DeliveryRow[],
  { name, revision }: { name: string; revision: number },
): string[] {
  const tuples = deliveries.map((row, place) => {
    const progress = [row.attempts, row.dueMs, row.waitedMs, row.countedAtMs, +row.isReplaced];
    return sql.tuple([row.id, name, revision, place, ...progress, row.content]);
  });
  return chunk(tuples, ROWS_PER_STATEMENT).map(
    (part) => `INSERT INTO freshness_deliveries
    (id, name, revision, place, attempts, due_ms, waited_ms, counted_at_ms, is_replaced, content)
    VALUES ${part.join(", ")} ON CONFLICT (id) DO NOTHING`,
  );
}

export function markReplaced(sql: Sql, ids: readonly string[]): string[] {
  return chunk(ids, ROWS_PER_STATEMENT).map(
    (part) => `UPDATE freshness_deliveries SET is_replaced = 1 WHERE id IN ${sql.tuple(part)}`,
  );
}

export function createStoredDeliveries(sql: Sql, name: string): StoredDeliveries {
  const update = (id: string, changes: string): string =>
    `UPDATE freshness_deliveries SET ${changes} WHERE id = ${sql.tuple([id])}`;

  return {
    async list() {
      const rows = await sql.query(
        `SELECT id, attempts, due_ms, waited_ms, counted_at_ms, is_replaced FROM freshness_deliveries
        WHERE ${mayBeOfApp(sql, name)} ORDER BY revision, place`,
      );
      return rows.map(([id, attempts, due, waited, countedAt, isReplaced]) => ({
        id: String(id),
        attempts: Number(attempts),
        dueMs: Number(due),
        waitedMs: Number(waited),
        countedAtMs: Number(countedAt),
        isReplaced: Number(isReplaced) === 1,
      }));
    },

    async contentsOf(ids) {
      const rows = await inParts(ids, (part) =>
        sql.query(`SELECT id, content FROM freshness_deliveries WHERE id IN ${sql.tuple(part)}`),
      );
      return new Map(rows.map(([id, content]) => [String(id), String(content)]));
    },

    async claim({ id, attempts }, leaseUntilMs) {
      const claim = update(id, `attempts = attempts + 1, due_ms = ${leaseUntilMs}`);
      return (await sql.query(`${claim} AND attempts = ${attempts} RETURNING id`)).length > 0;
    },

    postpone: (id, dueMs) => sql.transact([update(id, `due_ms = ${dueMs}`)]),

    // One at a time: two monitors that lock several rows in different orders would deadlock.
    async saveWaits(deliveries) {
      for (const { id, waitedMs, countedAtMs } of deliveries) {
        await sql.transact([update(id, `waited_ms = ${waitedMs}, counted_at_ms = ${countedAtMs}`)]);
      }
    },

    remove: (ids) =>
      inParts(ids, (part) =>
        sql.transact([`DELETE FROM freshness_deliveries WHERE id IN ${sql.tuple(part)}`]),
      ),
  };
}
