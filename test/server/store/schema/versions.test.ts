import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createMonitor } from "../../../../packages/monitor/index.js";
import { instance, iso, memory, MINUTE, T0 } from "../../support.js";
import { app } from "../support.js";

const folder = new URL(".", import.meta.url);
const dumps = readdirSync(folder).filter((name) => name.endsWith(".sql"));

test("every version of the schema has a stored example", async () => {
  const { db, database: store } = memory();
  await instance({ store, sources: {} }).freshness.setup();
  const [length] = db.prepare("SELECT version FROM freshness_schema").pluck().all();
  expect(dumps).toEqual(Array.from({ length }, (_, at) => `version-${at + 1}.sql`));
});

test.each(dumps)("%s opens whole, and its incident goes on", async (name) => {
  const { database } = memory(readFileSync(new URL(name, folder), "utf8"));
  const sources = {
    orders: { sla: "2h", owner: "data-eng" },
    ledger: { sla: "2d", read: () => "2026-06-15" },
  };
  const { freshness, store, clock, errors } = app(
    { name: "shop", database, store: database, sources },
    { now: T0 + 3 * MINUTE },
  );
  await freshness.setup();

  expect(await store.history.read("orders")).toMatchObject({
    timeMs: { fresh: MINUTE, warning: 2 * MINUTE },
    incidents: [{ status: "warning" }],
  });
  expect((await freshness.peek({ sources: "ledger" })).sources).toMatchObject([
    { asOfDay: "2026-06-15", measuredAt: iso(T0 + 2 * MINUTE) },
  ]);
  expect((await freshness.load()).sources).toMatchObject([
    { status: "warning", asOf: "2026-06-15T10:01:00.000Z", lastLoadedAt: iso(T0) },
    { status: "fresh" },
  ]);

  const kinds = [];
  const monitor = createMonitor(freshness, { notify: async ({ kind }) => kinds.push(kind) });
  await monitor.runOnce();
  await freshness.record("orders", { asOf: (clock.now += MINUTE) });
  await monitor.runOnce();
  expect([kinds, errors]).toEqual([["opened", "resolved"], []]);
});

test.each([
  // A reading of an older version does not show that it is of the same rows.
  ["version-2.sql", "unknown"],
  ["version-3.sql", "fresh"],
])("%s keeps a tenant's reading and notice", async (name, status) => {
  const { database: store } = memory(readFileSync(new URL(name, folder), "utf8"));
  const sources = { syncs: { sla: "2d", perTenant: true, read: () => null } };
  const { freshness } = app({ name: "shop", store, sources }, { now: T0 + 3 * MINUTE });
  await freshness.setup();
  expect((await freshness.peek({ tenant: "acme" })).sources).toMatchObject([
    { status, asOf: "2026-06-15T11:00:00.000Z", notice: { url: "/settings" } },
  ]);
});
