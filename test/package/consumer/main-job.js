// What a user's first hour does: a database, load, the handler, and a server-rendered page.
import { FreshnessBadge, FreshnessProvider, StaleBanner } from "freshness-kit";
import { postgres } from "freshness-kit/postgres";
import { createFreshness, createHandler } from "freshness-kit/server";
import pg from "pg";
import { createElement as h } from "react";
import { renderToString } from "react-dom/server";

const pool = new pg.Pool({ connectionString: process.argv[2] });
await pool.query(`
  DROP TABLE IF EXISTS orders, freshness_log;
  CREATE TABLE orders AS SELECT now() - interval '250 seconds' AS updated_at`);

const freshness = createFreshness({
  database: postgres(pool),
  sources: {
    orders: { sla: "2h", column: "updated_at" },
    inventory: { sla: "2h", owner: "logistics" },
  },
  dashboards: { sales: ["orders", "inventory"] },
  wait: "30s",
});
await freshness.setup();
await freshness.record("inventory", { asOf: new Date(Date.now() - 5 * 3_600_000) });

const snapshot = await freshness.load({ dashboard: "sales" });
const request = new Request("http://localhost/api/freshness?sources=orders");
const answer = await (await createHandler(freshness, { public: true })(request)).json();
const html = renderToString(
  h(FreshnessProvider, { snapshot }, h(StaleBanner), h(FreshnessBadge, { sources: "orders" })),
);
await pool.end();

console.log(JSON.stringify({ snapshot, answer, html }));
