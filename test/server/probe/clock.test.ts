import { PGlite } from "@electric-sql/pglite";
import { afterAll, expect, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { instance } from "../support.js";

const pglite = new PGlite();
afterAll(() => pglite.close());

await pglite.exec(`SET TimeZone = 'UTC';
  CREATE TABLE orders AS SELECT now() - interval '30 days' AS at, current_date - 30 AS day;
  CREATE TABLE odd AS SELECT current_date - 30 AS today, current_date - 30 AS "current_date";
  CREATE FUNCTION business_day() RETURNS date LANGUAGE plpgsql AS 'BEGIN RETURN current_date; END';
  CREATE FUNCTION last_order() RETURNS timestamptz LANGUAGE plpgsql
    AS 'BEGIN RETURN (SELECT max(at) FROM orders WHERE at < now()); END'`);

async function reasonOf(view: string) {
  await pglite.exec(`DROP VIEW IF EXISTS v; CREATE VIEW v (t) AS ${view}`);
  const sources = { v: { sla: "2d", column: "t" } };
  const options = { database: postgres(pglite), sources, wait: "20s", now: Date.now };
  const { problem, status } = await instance(options).only("v");
  return problem?.reason ?? status;
}

test.each([
  "SELECT d::date FROM generate_series(current_date - 40, current_date, '1 day') d LEFT JOIN orders ON day = d",
  "SELECT greatest(at, current_date) FROM orders",
  "SELECT date_trunc('hour', now()) FROM orders",
  "WITH p AS MATERIALIZED (SELECT current_date AS d) SELECT d FROM p, orders",
  "SELECT d FROM orders, (VALUES (current_date), (current_date - 1)) AS days (d)",
  "SELECT day FROM orders UNION SELECT current_date",
  "SELECT business_day() FROM orders",
])("over rows that are 30 days old, this view is the clock: %s", async (view) => {
  expect(await reasonOf(view)).toBe("query-time");
});

test.each([
  "SELECT day FROM orders WHERE day > current_date - 90",
  "SELECT day FROM orders JOIN odd ON today <= current_date",
  "SELECT day, now() - at AS age FROM orders",
  "SELECT greatest(today, odd.current_date) FROM odd",
  "SELECT last_order()",
])("and this one is data: %s", async (view) => {
  expect(await reasonOf(view)).toBe("stale");
});

test.each(["at", "day"])(
  "a view of %s that is changed to the clock is refused at once",
  async (column) => {
    const define = (time) =>
      pglite.exec(`DROP VIEW IF EXISTS v; CREATE VIEW v (t) AS SELECT ${time} FROM orders`);
    const sources = { v: { sla: "2d", column: "t" } };
    const { freshness } = instance({ database: postgres(pglite), sources, now: Date.now });
    await define(column);
    expect((await freshness.measure("v")).status).toBe("stale");
    await define("current_date");
    expect((await freshness.measure("v")).problem?.reason).toBe("query-time");
  },
);
