import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { initTRPC } from "@trpc/server";
import { createExpressMiddleware } from "@trpc/server/adapters/express";
import express from "express";
import { buildSchema, graphql } from "graphql";
import Sqlite from "libsql";
import { build } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { sqlite } from "../../../packages/databases/sqlite/index.js";
import {
  createFreshness,
  createHandler,
  freshnessTypeDefs,
  toNodeListener,
} from "../../../packages/server/index.js";
import { launchChromium } from "../support/chromium.js";
import { eventually, HOUR } from "./site.js";

const schema = buildSchema(`${freshnessTypeDefs}
  type Orders { data: String!, snapshot: FreshnessJSON! }
  type Query { orders(tenant: String!, isHealthy: Boolean): Orders! }`);

let browser, script;

beforeAll(async () => {
  const input = fileURLToPath(new URL("fetchers-app.tsx", import.meta.url));
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    define: { "process.env.NODE_ENV": '"development"' },
    build: { write: false, rolldownOptions: { input } },
  });
  script = output[0].code;
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** A real instance over a table in which the tenants "a" and "b" each have a row of 9 hours ago. */
function createShop(source) {
  const db = new Sqlite(":memory:");
  db.exec("CREATE TABLE orders (tenant TEXT, at TEXT)");
  const insert = (tenant, atMs) =>
    db.prepare("INSERT INTO orders VALUES (?, ?)").run(tenant, new Date(atMs).toISOString());
  for (const tenant of ["a", "b"]) insert(tenant, Date.now() - 9 * HOUR);
  const freshness = createFreshness({
    database: sqlite(db),
    sources: { orders: { column: "at", tenantColumn: "tenant", sla: "2h", ...source } },
    onError() {},
  });
  const count = (tenant) =>
    db.prepare("SELECT count(*) AS n FROM orders WHERE tenant = ?").get([tenant]).n;

  let lastMs = 0;
  const shop = {
    db,
    freshness,
    isDown: false,
    /** By tenant, while the server caches. */
    cache: null,
    calls: 0,
    beforePoll: async () => {},
    measure: () => freshness.measure("orders", { tenant: "a" }),
    load(rows = 1) {
      for (let row = 0; row < rows; row++) insert("a", (lastMs = Math.max(lastMs + 1, Date.now())));
      return shop.measure();
    },
    query: (tenant) =>
      freshness.loadWith({ sources: ["orders"], tenant }, () => `${tenant} has ${count(tenant)}`),
    async orders(tenant) {
      shop.calls++;
      if (shop.isDown) throw new Error("down");
      const orders = shop.cache?.get(tenant) ?? (await shop.query(tenant));
      shop.cache?.set(tenant, orders);
      return orders;
    },
  };
  return shop;
}

async function open(fetcher, { source = {}, prepare = (_shop) => {} } = {}) {
  const shop = createShop(source);
  prepare(shop);
  const { router, procedure } = initTRPC.create();
  const orders = procedure.input(String).query(({ input }) => shop.orders(input));
  const handler = createHandler(shop.freshness, {
    tenant: (request) => new URL(request.url).searchParams.get("org"),
    authorize: () => shop.beforePoll().then(() => true),
  });

  const app = express();
  app.use("/api/freshness", toNodeListener(handler));
  app.use("/trpc", createExpressMiddleware({ router: router({ orders }) }));
  app.get("/orders", ({ query }, response) =>
    shop.orders(query.tenant).then(
      (body) => response.json(body),
      () => response.sendStatus(500),
    ),
  );
  app.post("/graphql", express.json(), async ({ body }, response) => {
    const rootValue = {
      orders: ({ tenant, isHealthy }) => (isHealthy ? shop.query(tenant) : shop.orders(tenant)),
    };
    response.json(
      await graphql({ schema, rootValue, source: body.query, variableValues: body.variables }),
    );
  });
  app.get("/app.js", (_, response) => response.type("js").send(script));
  app.get("/", (_, response) =>
    response.send('<main></main><script type="module" src="/app.js"></script>'),
  );
  const server = app.listen(0, "127.0.0.1");
  await once(server, "listening");

  const page = await browser.newPage();
  onTestFinished(async () => {
    await page.close();
    server.closeAllConnections();
    server.close();
  });
  await page.clock.install();
  await page.goto(`http://127.0.0.1:${server.address().port}/#${fetcher}`);
  const chart = () => page.locator("output").first().textContent();
  const badge = page.locator("#badge");
  return {
    shop,
    page,
    chart,
    text: () => badge.textContent(),
    status: () => badge.getAttribute("data-status"),
    /** Each chart that was ever on the screen beside a green badge. */
    greenCharts: async () => {
      const seen = await page.evaluate(() => [...window.seen]);
      const green = seen.filter((line) => line.includes("fresh")).map((line) => line.split(":")[0]);
      return [...new Set(green)].filter(Boolean);
    },
  };
}

const WITH_SNAPSHOTS = ["SWR", "Apollo", "tRPC"];

/** Lets the browser's time run on, a second at a time, so that no wait has to be sat out. */
const hurry = (page, read) => eventually(() => page.clock.runFor(1000).then(read));

test.each([...WITH_SNAPSHOTS, "a tagged query"])(
  "%s: while the chart's route fails, the badge says so, and it turns green with the chart",
  async (fetcher) => {
    const { shop, page, chart, text, status, greenCharts } = await open(fetcher);
    await eventually(chart).toBe("a has 1");
    await eventually(status).toBe("stale");
    shop.isDown = true;
    await shop.load();
    await hurry(page, text).toMatch(/9 hours ago · Newer data could not be loaded$/);
    shop.isDown = false;
    await hurry(page, status).toBe("fresh");
    expect(await greenCharts()).toEqual(["a has 2"]);
  },
);

test("SWR with no snapshot: that mutate() returned makes nothing green", async () => {
  const { shop, page, chart, status, greenCharts } = await open("SWR with no snapshot");
  await eventually(chart).toBe("a has 1");
  await hurry(page, status).not.toBe("loading");
  shop.isDown = true;
  const { calls } = shop;
  await shop.load();
  await hurry(page, () => shop.calls).toBeGreaterThan(calls);
  await page.clock.runFor(1000);
  expect([await greenCharts(), await status()]).toEqual([[], "unknown"]);
});

test.each([...WITH_SNAPSHOTS, "Apollo with no snapshot"])(
  "%s: a tenant's cached chart is loaded again on return",
  async (fetcher) => {
    const { shop, page, chart, status, greenCharts } = await open(fetcher);
    await eventually(chart).toBe("a has 1");
    await page.getByText("Switch").click();
    await eventually(chart).toBe("b has 1");
    await shop.load();
    await page.getByText("Switch").click();
    await eventually(status).toBe("fresh");
    await eventually(chart).toBe("a has 2");
    expect(await greenCharts()).toEqual(["a has 2"]);
  },
);

test("SWR: a commit between the chart's fetch and the first poll is followed", async () => {
  let resolve;
  const promise = new Promise((settle) => (resolve = settle));
  const prepare = (shop) => (shop.beforePoll = () => promise);
  const { shop, chart, status, greenCharts } = await open("SWR", { prepare });
  await eventually(chart).toBe("a has 1");
  await shop.load();
  resolve();
  await eventually(status).toBe("fresh");
  expect(await greenCharts()).toEqual(["a has 2"]);
});

test.each(WITH_SNAPSHOTS)("%s: old rows from a cache on the server stay old", async (fetcher) => {
  const prepare = (shop) => (shop.cache = new Map());
  const { shop, page, chart, status, greenCharts } = await open(fetcher, { prepare });
  await eventually(chart).toBe("a has 1");
  const { calls } = shop;
  await shop.load();
  await eventually(() => shop.calls).toBeGreaterThan(calls + 1);
  expect(await status()).toBe("stale");
  shop.cache.clear();
  await hurry(page, status).toBe("fresh");
  expect(await greenCharts()).toEqual(["a has 2"]);
});

test.each(["SWR", "a tagged query"])(
  "%s: a chart follows an emptied table through rows that are too few",
  async (fetcher) => {
    const { shop, chart, status } = await open(fetcher, { source: { minRows: 5 } });
    await shop.load(5);
    await eventually(status).toBe("fresh");
    shop.db.exec("DELETE FROM orders");
    await shop.measure();
    await eventually(chart).toBe("a has 0");
    await shop.load(3);
    await eventually(chart).toBe("a has 3");
    await shop.load(1);
    await eventually(chart).toBe("a has 4");
    expect(await status()).toBe("unknown");
  },
);
