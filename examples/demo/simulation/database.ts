import { PGlite } from "@electric-sql/pglite";
import { postgres } from "freshness-kit/postgres";
import type { Database } from "freshness-kit/server";

const pglite = new PGlite();
await pglite.exec(`
  SET TIME ZONE 'UTC';
  CREATE TABLE orders (amount int NOT NULL, updated_at timestamptz NOT NULL);
  CREATE INDEX ON orders (updated_at);
  CREATE TABLE inventory (product text PRIMARY KEY, units int NOT NULL);
  CREATE TABLE finance_daily (day date PRIMARY KEY, revenue int NOT NULL, cost int NOT NULL);
`);

/** PGlite runs in this process, so there is no cable to pull. This switch stands in for one. */
export const connection = { isUp: true };

async function whenUp<T>(send: () => Promise<T>): Promise<T> {
  if (connection.isUp) return send();
  throw Object.assign(new Error("the database was taken away"), { code: "ECONNREFUSED" });
}

export async function query<Row>(sql: string): Promise<Row[]> {
  return (await whenUp(() => pglite.query<Row>(sql))).rows;
}

const engine = postgres(pglite);

/** In an app, this is just `postgres(pool)`. */
export const database: Database = {
  ...engine,
  query: (sql, limits) => whenUp(() => engine.query(sql, limits)),
};
