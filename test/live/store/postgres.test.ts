import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { app } from "../../store/support.js";
import { startPostgres } from "../support/postgres.js";

let server;
beforeAll(async () => {
  server = await startPostgres();
  await server.sql(`CREATE SCHEMA shop; CREATE TABLE shop.orders AS SELECT now() AS at;
    CREATE SCHEMA blog; CREATE TABLE blog.orders AS SELECT now() - interval '9 hours' AS at`);
});
afterAll(() => server?.stop());

/** A process of its own, which finds `orders` by its search path. */
async function start(schema) {
  function connect(options = {}) {
    const pool = new pg.Pool({ connectionString: server.url, ...options });
    onTestFinished(() => pool.end());
    return postgres(pool);
  }
  const database = connect({ options: `-c search_path=${schema}` });
  const sources = { orders: { sla: "2h", column: "at" } };
  const one = app(
    { database, store: connect(), sources, cacheTtl: "1h", now: Date.now },
    undefined,
  );
  await one.freshness.setup();
  const { status } = await one.only("orders");
  return { status, checks: one.checks(), key: one.store.definitions.keyOf("orders") };
}

test("search paths keep two apps apart, also for jobs that run after the server's restart", async () => {
  const [shop, blog] = [await start("shop"), await start("blog")];
  expect([shop.status, blog.status]).toEqual(["fresh", "stale"]);
  expect(shop.key).not.toBe(blog.key);
  expect(await start("shop")).toEqual({ ...shop, checks: 0 });

  await server.restart();
  expect([await start("blog"), await start("shop")]).toEqual([blog, shop]);
});
