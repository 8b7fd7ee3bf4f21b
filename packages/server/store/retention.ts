import { DAY_MS } from "../../core/shared.js";
import { createPace } from "./pace.js";
import { KEYS } from "./schema/tables.js";
import type { Sql } from "./sql.js";

const ROWS_PER_DELETE = 5000;
/** Instances of one app may differ in retention, and the longest holds for this long. */
const RETENTION_HOLDS_MS = 30 * DAY_MS;

/** For each table, the times that must all be past. */
const TIMES = [
  ["history", ["from_ms", "until_ms"]],
  ["incidents", ["ended_at_ms"]],
  ["readings", ["coalesce(until_ms, claimed_until_ms, recorded_failure_ms)"]],
  ["notices", ["until_ms"]],
] as const;

async function deleteBefore(sql: Sql, cutoffMs: number): Promise<void> {
  const pace = createPace();
  for (const [name, times] of TIMES) {
    const [table, key] = [`freshness_${name}`, KEYS[name]];
    const isPast = times.map((time) => `${time} < ${cutoffMs}`).join(" AND ");
    const statement = `DELETE FROM ${table} WHERE (app, ${key}) IN (
      SELECT app, ${key} FROM ${table} WHERE ${sql.ofApp} AND ${isPast} LIMIT ${ROWS_PER_DELETE})
      RETURNING 1`;
    while ((await sql.query(statement)).length === ROWS_PER_DELETE) await pace();
  }
}

/**
 * Deletes an app's old rows, once a day among all its instances. The clock is believed for only a
 * day past the last time, so one that has jumped ahead cannot empty the store.
 */
export async function prune(sql: Sql, retentionMs: number, nowMs: number): Promise<void> {
  await sql.transact([
    `INSERT INTO freshness_apps AS stored (app, pruned_at_ms, retention_ms, retention_at_ms)
    VALUES ${sql.row([nowMs, Math.ceil(retentionMs), nowMs])}
    ON CONFLICT (app) DO UPDATE SET retention_ms = excluded.retention_ms, retention_at_ms = ${nowMs}
    WHERE stored.retention_ms <= excluded.retention_ms
      OR stored.retention_at_ms < stored.pruned_at_ms - ${RETENTION_HOLDS_MS}`,
  ]);
  const [row = []] = await sql.query(
    `SELECT pruned_at_ms, retention_ms FROM freshness_apps WHERE ${sql.ofApp}`,
  );
  const [lastMs, keptMs] = [Number(row[0]), Number(row[1])];
  if (Math.abs(nowMs - lastMs) < DAY_MS) return;
  const taken = await sql.query(
    `UPDATE freshness_apps SET pruned_at_ms = ${nowMs}
    WHERE ${sql.ofApp} AND pruned_at_ms = ${lastMs} RETURNING 1`,
  );
  if (taken.length > 0) await deleteBefore(sql, Math.min(nowMs, lastMs + DAY_MS) - keptMs);
}
