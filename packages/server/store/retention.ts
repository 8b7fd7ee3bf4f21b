import { append } from "../../core/shared.js";
import { selectDefinitions, selectIds } from "./definition-rows.js";
import { createPace } from "./pace.js";
import { inParts, type Sql } from "./sql.js";
import { heirOf } from "./succession.js";

const ROWS_PER_DELETE = 5000;

/** Each table with the columns of its key, and the condition under which a row is past. */
const PAST: [table: string, key: string, isPast: (cutoffMs: number) => string][] = [
  ["history", "tenant, from_ms", (cutoffMs) => `from_ms < ${cutoffMs} AND until_ms < ${cutoffMs}`],
  ["incidents", "tenant, since_ms", (cutoffMs) => `ended_at_ms < ${cutoffMs}`],
  ["readings", "tenant", (cutoffMs) => `coalesce(until_ms, claimed_until_ms) < ${cutoffMs}`],
  ["notices", "tenant", (cutoffMs) => `until_ms < ${cutoffMs}`],
];

async function deleteBefore(sql: Sql, keys: readonly string[], cutoffMs: number): Promise<void> {
  const ofKeys = `source_key IN ${sql.tuple(keys)}`;
  const pace = createPace();
  for (const [table, key, isPast] of PAST) {
    const statement = `DELETE FROM freshness_${table} WHERE (source_key, ${key}) IN (
      SELECT source_key, ${key} FROM freshness_${table} WHERE ${ofKeys} AND ${isPast(cutoffMs)}
      LIMIT ${ROWS_PER_DELETE}) RETURNING 1`;
    while ((await sql.query(statement)).length === ROWS_PER_DELETE) await pace();
  }
  const isUnused = PAST.map(
    ([table]) =>
      `NOT EXISTS (SELECT 1 FROM freshness_${table} AS kept WHERE kept.source_key = freshness_definitions.source_key)`,
  );
  await sql.transact([
    `DELETE FROM freshness_definitions
    WHERE ${ofKeys} AND renewed_at_ms < ${cutoffMs} AND ${isUnused.join(" AND ")}`,
  ]);
}

/** Rows go by the retention of the app that wrote them or of their heir, whichever is longer. */
export async function prune(sql: Sql, name: string, nowMs: number): Promise<void> {
  const keysByRetention = new Map<number, string[]>();
  for (const all of (await selectDefinitions(sql, await selectIds(sql, name))).values()) {
    for (const one of all) {
      const heir = heirOf(one, all, nowMs);
      if (heir.name !== name || one.retentionMs === null) continue;
      append(keysByRetention, Math.max(one.retentionMs, heir.retentionMs ?? 0), one.key);
    }
  }
  for (const [retentionMs, keys] of keysByRetention) {
    await inParts(keys, (part) => deleteBefore(sql, part, nowMs - retentionMs));
  }
}
