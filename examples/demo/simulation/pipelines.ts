import { freshness } from "../server/freshness";
import { query } from "./database";

export interface Pipeline {
  everyMs: number;
  /** Loads everything that is missing, up to now. */
  run(): Promise<void>;
  ageHours: number;
  /** Leaves the database as if the pipeline had stopped `ageHours` earlier. */
  age(): Promise<unknown>;
}

const orders: Pipeline = {
  everyMs: 5000,
  async run() {
    await query(`
      INSERT INTO orders (amount, updated_at)
      SELECT 4 + random() * random() * 30, at
      FROM generate_series(
        now(), greatest((SELECT max(updated_at) FROM orders), now() - interval '1 day'), '-6 seconds'
      ) AS at
      WHERE at = now() OR random() < 0.65 - 0.33 * cos((extract(hour FROM at) - 2) * pi() / 12)`);
    await query(`DELETE FROM orders WHERE updated_at < now() - interval '2 days'`);
  },
  ageHours: 1,
  age: () =>
    query(`
      DELETE FROM orders
      WHERE updated_at > (SELECT max(updated_at) FROM orders) - interval '1 hour'`),
};

const inventory: Pipeline = {
  everyMs: 5 * 60_000,
  async run() {
    const countedAt = new Date();
    await query(`
      INSERT INTO inventory (product, units)
      SELECT product, usual * (0.9 + random() * 0.2)
      FROM (
        VALUES ('House blend', 1840), ('Espresso', 1420), ('Filter papers', 1130),
          ('Decaf', 720), ('Grinders', 410), ('Kettles', 190)
      ) AS products (product, usual)
      ON CONFLICT (product) DO UPDATE SET units = excluded.units`);
    // The table has no time column, so the pipeline's last step writes the log.
    await freshness.record("inventory", { asOf: countedAt });
  },
  ageHours: 1,
  age: () =>
    query(`
      UPDATE freshness_log
      SET newest_record_ts = newest_record_ts - interval '1 hour',
        updated_at = updated_at - interval '1 hour'
      WHERE table_name = 'inventory'`),
};

const finance: Pipeline = {
  everyMs: 60_000,
  async run() {
    await query(`
      INSERT INTO finance_daily (day, revenue, cost)
      SELECT current_date - ago, 112000 - ago * 520 + 3500 * sin(ago * pi() / 3.5),
        72000 + random() * 3500
      FROM generate_series(1, 28) AS ago
      ON CONFLICT (day) DO NOTHING`);
  },
  ageHours: 24,
  age: () => query(`DELETE FROM finance_daily WHERE day = (SELECT max(day) FROM finance_daily)`),
};

export const pipelines = { orders, inventory, finance };

export type PipelineId = keyof typeof pipelines;

export function deleteLogRow(): Promise<unknown> {
  return query(`DELETE FROM freshness_log WHERE table_name = 'inventory'`);
}
