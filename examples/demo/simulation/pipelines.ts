import type { Region, Workspace } from "../app/shop";
import { freshness } from "../server/freshness";
import { query } from "./database";

/** What can be stopped. Europe is a part of the order stream. */
export const FEEDS = ["orders", "europe", "inventory", "finance"] as const;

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
