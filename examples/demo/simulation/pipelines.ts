import type { Region, Workspace } from "../app/shop";
import { freshness } from "../server/freshness";
import { query } from "./database";

/** What can be stopped. Europe is a part of the orders, and the sync is what brings refunds. */
export const FEEDS = ["orders", "europe", "inventory", "refunds", "sync", "finance"] as const;

export type Feed = (typeof FEEDS)[number];

const PRODUCTS = ["House blend", "Espresso", "Filter papers", "Decaf", "Grinders", "Kettles"];
const SIZES: Record<Workspace, number> = { aurora: 1, birch: 0.6, copper: 0.2 };

/** Loads all that is missing, up to `hoursAgo`. Each region is busiest in its own afternoon. */
export async function loadOrders(workspace: Workspace, regions: readonly Region[], hoursAgo = 0) {
  await query(
    `INSERT INTO orders (workspace, region, product, amount, updated_at)
    SELECT $1, region, ($3::text[])[1 + floor(random() ^ 1.7 * 6)],
      $4 * random() * least(60, extract(epoch FROM at - last))
        * (1 + 0.5 * cos((extract(hour FROM at) - peak) * pi() / 12)),
      at
    FROM (VALUES ('Americas', 18), ('Asia', 9), ('Europe', 14)) AS regions (region, peak),
      LATERAL (
        SELECT greatest(max(updated_at), now() - interval '1 day') AS last
        FROM orders WHERE workspace = $1 AND region = regions.region
      ) AS loaded,
      generate_series(now() - $5 * interval '1 hour', last, '-1 minute') AS at
    WHERE region = ANY ($2)`,
    [workspace, regions, PRODUCTS, SIZES[workspace], hoursAgo],
  );
  await query(
    `DELETE FROM orders WHERE workspace = $1 AND updated_at < now() - interval '2 days'`,
    [workspace],
  );
}

/** Leaves these regions as if they had stopped `hours` before their newest row. */
export function ageOrders(workspace: Workspace, regions: readonly Region[], hours: number) {
  return query(
    `WITH theirs AS (SELECT max(updated_at) FROM orders WHERE workspace = $1 AND region = ANY ($2))
    DELETE FROM orders
    WHERE workspace = $1 AND region = ANY ($2)
      AND updated_at > (SELECT max FROM theirs) - $3 * interval '1 hour'`,
    [workspace, regions, hours],
  );
}

export async function buildBestSellers(workspace: Workspace) {
  await query(
    `INSERT INTO best_sellers (workspace, product, revenue)
    SELECT workspace, product, sum(amount) FROM orders
    WHERE workspace = $1 AND updated_at >= date_trunc('hour', now()) - interval '23 hours'
    GROUP BY workspace, product
    ON CONFLICT (workspace, product) DO UPDATE SET revenue = excluded.revenue`,
    [workspace],
  );
  // The table has no time column, so the job's last step writes the log.
  await freshness.record("best_sellers", { tenant: workspace, asOf: new Date() });
}

/** A whole count is 600 shelves. */
export function countStock(shelves = 600) {
  return query(
    `INSERT INTO inventory (product, shelf, units, counted_at)
    SELECT ($1::text[])[1 + shelf % 6], shelf, (6 - shelf % 6) * (2 + random() * 2), now()
    FROM generate_series(1, $2) AS shelf
    ON CONFLICT (product, shelf) DO UPDATE SET units = excluded.units, counted_at = now()`,
    [PRODUCTS, shelves],
  );
}

export const ageStock = () => query(`UPDATE inventory SET counted_at = counted_at - interval '1h'`);

export const emptyStock = () => query("DELETE FROM inventory");

/** Three hours in seven have a refund. */
export function loadRefunds(workspace: Workspace) {
  return query(
    `INSERT INTO refunds (workspace, amount, created_at)
    SELECT $1, $2::real * (20 + random() * 160), hour
    FROM generate_series(date_trunc('hour', now()) - interval '2 days', now(), '1 hour') AS hour
    WHERE (extract(epoch FROM hour) / 3600)::int % 7 IN (0, 1, 4)
    ON CONFLICT DO NOTHING`,
    [workspace, SIZES[workspace]],
  );
}

export function dropRefunds(workspace: Workspace, hours: number) {
  return query(
    "DELETE FROM refunds WHERE workspace = $1 AND created_at > now() - $2 * interval '1 hour'",
    [workspace, hours],
  );
}

/** Only the last run of each outcome is kept. */
export function logSync(workspace: Workspace, status: "ok" | "failed", hoursAgo = 0) {
  return query(
    `INSERT INTO sync_runs VALUES ($1, $2, now() - $3 * interval '1 hour')
    ON CONFLICT (workspace, status) DO UPDATE SET finished_at = excluded.finished_at`,
    [workspace, status, hoursAgo],
  );
}

/** Leaves the refunds as if their sync had last run nine hours ago. */
export async function ageSync(workspace: Workspace) {
  await query("DELETE FROM sync_runs WHERE workspace = $1 AND status = 'failed'", [workspace]);
  await logSync(workspace, "ok", 9);
  await dropRefunds(workspace, 9);
}

export function loadLedger(workspace: Workspace) {
  return query(
    `INSERT INTO finance_daily (workspace, day, profit, loaded_at)
    SELECT $1, current_date - ago,
      $2 * (40000 - ago * 520 + 3500 * sin(ago * pi() / 3.5) - random() * 3500), now()
    FROM generate_series(1, 28) AS ago
    ON CONFLICT (workspace, day) DO NOTHING`,
    [workspace, SIZES[workspace]],
  );
}

export function ageLedger(workspace: Workspace) {
  return query(
    `DELETE FROM finance_daily
    WHERE workspace = $1 AND day = (SELECT max(day) FROM finance_daily WHERE workspace = $1)`,
    [workspace],
  );
}

export function emptyLedger(workspace: Workspace) {
  return query("DELETE FROM finance_daily WHERE workspace = $1", [workspace]);
}
