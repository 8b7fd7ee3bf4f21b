import { PGlite } from "@electric-sql/pglite";
import { postgres } from "freshness-kit/postgres";
import type { Database } from "freshness-kit/server";

const pglite = new PGlite();
await pglite.exec(`
  SET TIME ZONE 'UTC';
  CREATE TABLE orders (
    workspace text, region text, product text, amount real, updated_at timestamptz
  );
  CREATE INDEX ON orders (workspace, region, updated_at);
  CREATE TABLE best_sellers (
    workspace text, product text, revenue int, PRIMARY KEY (workspace, product)
  );
  CREATE TABLE inventory (
    product text, shelf int, units int, counted_at timestamptz, PRIMARY KEY (product, shelf)
  );
  CREATE TABLE refunds (
    workspace text, amount int, created_at timestamptz, PRIMARY KEY (workspace, created_at)
  );
  CREATE TABLE sync_runs (
    workspace text, status text, finished_at timestamptz, PRIMARY KEY (workspace, status)
  );
  CREATE TABLE finance_daily (
    workspace text, day date, profit int, loaded_at timestamptz, PRIMARY KEY (workspace, day)
  );
`);

/** PGlite runs in this process, so there is no cable to pull. This switch stands in for one. */
export const connection = { isUp: true };

async function whenUp<T>(send: () => Promise<T>): Promise<T> {
  if (connection.isUp) return send();
  throw Object.assign(new Error("the database was taken away"), { code: "ECONNREFUSED" });
}

export async function query<Row>(sql: string, values?: unknown[]): Promise<Row[]> {
  return (await whenUp(() => pglite.query<Row>(sql, values))).rows;
}

/** The store stays up when the switch is off, as if it were another server. */
export const store = postgres(pglite);

/** In an app, this is just `postgres(pool)`. */
export const database: Database = {
  ...store,
  query: (sql, limits) => whenUp(() => store.query(sql, limits)),
};
