import Libsql from "libsql";
import { mkdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sqlite } from "../../packages/databases/sqlite/index.js";
import { createMonitor } from "../../packages/monitor/index.js";
import { createFreshness } from "../../packages/server/index.js";
import { HOUR, workspace } from "./support.js";

/** A load every four hours under a limit of two, watched from 48 hours ago until 12 hours ago. */
async function watched() {
  const space = workspace({
    "freshness.yml": `database: sqlite:app.db
sources: { orders: { sla: 2h } }
dashboards: { relaxed: { orders: 6h } }`,
  });
  mkdirSync(space.path(".freshness"));
  const db = new Libsql(space.path(".freshness/store.db"));
  db.exec("PRAGMA synchronous = OFF");
  const startMs = Date.now() - 48 * HOUR;
  let nowMs = startMs;
  const read = () => new Date(nowMs - ((nowMs - startMs) % (4 * HOUR)));
  const freshness = createFreshness({
    name: "freshness",
    store: sqlite(db),
    now: () => nowMs,
    sources: { orders: { sla: "2h", read } },
  });
  await freshness.setup();
  const monitor = createMonitor(freshness, { every: "10m", notify: async () => {} });
  for (; nowMs < startMs + 36 * HOUR; nowMs += HOUR / 6) await monitor.runOnce();
  db.close();
  return space;
}

test("report gives the share within the limit, and a better one for a limit that cries wolf", async () => {
  const { cli } = await watched();
  const { code, stdout } = await cli("report --since 48h");
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /orders +2 hours +(49|50)[.\d]*% +7[45][.\d]*% +\d+ +about every 4 hours +6 hours \(0 alerts\)/,
  );
  expect(stdout).toContain(
    "orders cries wolf: 2 hours means 9 alerts, and this would mean 0:\n    sla: 6h",
  );
  expect(JSON.parse((await cli("report --json")).stdout).sources[0]).toMatchObject({
    id: "orders",
    criesWolf: true,
  });
});

test("report says how to upgrade an older store, and works after that", async () => {
  const space = workspace({
    "freshness.yml":
      "database: sqlite:old.db\nname: shop\nstore: sqlite:old.db\nsources: { refunds: { sla: 9d } }",
  });
  const dump = new URL("../server/store/schema/release-0.1.0/sqlite.sql", import.meta.url);
  space.sql(readFileSync(dump, "utf8"), "old.db");
  expect(await space.cli("report")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not set up for this release; run "freshness-kit serve"'),
  });
  await (await space.serve()).stop();
  expect((await space.cli("report")).code).toBe(0);
});

test("report says where history comes from, and refuses a period without a unit", async () => {
  const { cli } = workspace({ "freshness.yml": "sources: {}" });
  expect(await cli("report")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("freshness-kit serve"),
  });
  expect((await cli("report --since 7")).code).toBe(2);
});
