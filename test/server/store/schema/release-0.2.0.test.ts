import { readFileSync } from "node:fs";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { createMonitor } from "../../../../packages/monitor/index.js";
import { checkFreshness } from "../../../../packages/server/index.js";
import { HOUR, iso, memory, MINUTE, T0 } from "../../support.js";
import { app, DAY, engines } from "../support.js";

const orders = { sla: "2h", column: "at" };
const charges = { ...orders, tenantColumn: "org" };
const rule = { tableName: "orders", timestampColumn: "at", toleranceMinutes: 60 };

function databaseAt(place, newest) {
  const tables = Object.entries(newest).map(
    ([name, at]) => `CREATE TABLE ${name} (org TEXT, at INTEGER);
      INSERT INTO ${name} VALUES ('acme', ${Number(at)});`,
  );
  const { db, database } = memory(tables.join(""));
  return { db, database: { ...database, identify: async () => place } };
}

describe.each(Object.keys(engines))("a %s store that 0.2.0 wrote", (engine) => {
  let store, sql, exec, clock, production, staging, shop;

  function deployment(name, place, sources) {
    function start(more = {}) {
      const one = app({ name, store, database: place?.database, sources, ...more }, clock);
      const pager = ({ kind, incidents }) => {
        const names = incidents.map(({ source, tenant }) =>
          [source.id, tenant ?? []].flat().join("/"),
        );
        told.push(`${kind} ${names.sort().join()}`);
      };
      const notify = Object.assign(pager, { id: "pager" });
      const monitor = createMonitor(one.freshness, { notify, tenants: ["acme", "globex"] });
      return { ...one, monitor };
    }
    const told: string[] = [];
    return { ...start(), start, told, db: place?.db };
  }
  const setUp = async (...apps) => {
    for (const { freshness } of apps) await freshness.setup();
  };
  async function run(minutes, ...apps) {
    for (let minute = 0; minute < minutes; minute++, clock.now += MINUTE) {
      for (const { monitor } of apps) await monitor.runOnce();
    }
  }
  const incidentsOf = async (one) =>
    (await one.store.incidents.list({ fromMs: 0 })).incidents.map(
      ({ source, tenant, since, endedAt }) => [source, tenant, since, endedAt],
    );
  const noticesOf = async (one) =>
    (await one.freshness.peek({ tenant: "acme" })).sources.flatMap(
      ({ notice }) => notice?.text ?? [],
    );
  const count = async (table) => (await sql(`SELECT 1 FROM freshness_${table}`)).length;

  beforeEach(async () => {
    clock = { now: T0 + 36 * MINUTE };
    ({ store, sql, exec } = await engines[engine]());
    await exec(readFileSync(new URL(`release-0.2.0/${engine}.sql`, import.meta.url), "utf8"));
    const late = T0 - 5 * HOUR;
    const live = databaseAt("production", { orders: late, charges: late, refunds: T0 });
    live.db.exec(`INSERT INTO charges VALUES ('globex', ${T0})`);
    production = deployment("production", live, {
      orders,
      charges,
      refunds: { ...orders, sla: "1d" },
      sync: { sla: "1d", read: () => T0 },
    });
    const copy = databaseAt("staging", { orders: T0 - 9 * HOUR, charges: T0 });
    staging = deployment("staging", copy, { orders, charges });
    shop = deployment("shop", undefined, {
      orders: { sla: "2h", read: () => T0 - 7 * HOUR },
      syncs: { sla: "2h", perTenant: true, read: ({ tenant }) => (tenant === "acme" ? late : T0) },
    });
  });

  test.each(["production", "staging", "shop"])(
    "gives each app its own history, incidents and notices, when %s upgrades it",
    async (first) => {
      const tables = ["history", "incidents", "notices", "deliveries"];
      const before = await Promise.all(tables.map(count));
      await setUp({ production, staging, shop }[first], staging, shop, production);
      expect(await Promise.all(tables.map(count))).toEqual(before);

      const { readings, timeMs } = await production.store.history.read("orders", { fromMs: T0 });
      expect(readings).toMatchObject([{ from: iso(T0) }, { from: iso(T0 + 6 * MINUTE) }]);
      expect(timeMs.stale).toBeGreaterThanOrEqual(30 * MINUTE);
      expect(await production.asOfsInHistory("sync")).toEqual([T0]);
      expect(await production.asOfsInHistory("charges", { tenant: "globex" })).toEqual([T0]);
      expect(await staging.asOfsInHistory("orders")).toEqual([T0 - 9 * HOUR]);
      expect(await shop.asOfsInHistory("orders")).toEqual([T0 - 7 * HOUR]);
      expect(await Promise.all([production, staging, shop].map(incidentsOf))).toEqual([
        [
          ["charges", "acme", iso(T0 - 3 * HOUR), null],
          ["orders", null, iso(T0 - 3 * HOUR), null],
        ],
        [
          ["charges", "globex", iso(T0), null],
          ["orders", null, iso(T0 - 7 * HOUR), null],
        ],
        [
          ["syncs", "acme", iso(T0 - 3 * HOUR), null],
          ["orders", null, iso(T0 - 5 * HOUR), null],
        ],
      ]);
      expect(await Promise.all([production, staging, shop].map(noticesOf))).toEqual([
        ["Production's notice.", "Reconnect your account."],
        ["Staging's notice."],
        ["Shop's notice."],
      ]);
    },
  );

  test("delivers what waited to its own app, repeats nothing, and tells of recoveries", async () => {
    await setUp(staging, production, shop);
    await run(3, production, staging, shop);
    expect([production.told, staging.told, shop.told]).toEqual([
      [],
      ["opened orders", "opened charges/globex"],
      ["opened orders,syncs/acme"],
    ]);
    production.db.exec(`UPDATE orders SET at = ${clock.now}; UPDATE charges SET at = ${clock.now}`);
    await run(2, production);
    expect(production.told).toEqual(["resolved charges/acme,orders"]);
    expect(await noticesOf(production)).toEqual([]);
  });

  test("gives staging nothing that only production has read, and prunes none of it", async () => {
    const refunds = { ...orders, sla: "1d" };
    const eager = staging.start({ retention: "1d", sources: { orders, charges, refunds } });
    await setUp(eager);
    expect(await eager.asOfsInHistory("refunds")).toEqual([]);
    for (let day = 0; day < 5; day++, clock.now += DAY) await eager.freshness.measure("orders");
    await setUp(production);
    expect(await production.asOfsInHistory("refunds")).toEqual([T0]);
  });

  test("says how to claim rows whose database has moved, and that works", async () => {
    const { database } = databaseAt("elsewhere", { orders: T0 - 5 * HOUR });
    const moved = production.start({ database, sources: { orders } });
    await setUp(staging, moved);
    expect(await incidentsOf(moved)).toEqual([]);
    const [{ message }] = moved.errors;
    const [, id] = /orders \(id '(\w+)', last used 2026-06-15T12:30/.exec(message) ?? [];
    await exec(/UPDATE .+'…'/.exec(message)?.[0].replace("…", id));

    // Its monitor has run meanwhile, and has opened the same incident.
    await run(1, moved);
    await setUp(moved);
    await run(2, moved);
    expect(await incidentsOf(moved)).toEqual([["orders", null, iso(T0 - 3 * HOUR), null]]);
    expect(await noticesOf(moved)).toEqual(["Production's notice."]);
    expect([production.told, moved.errors.length]).toEqual([["opened orders"], 1]);
  });

  test("tells two apps on one database apart by what they read", async () => {
    await exec(`UPDATE freshness_definitions SET place = '13sble018ssxkm', definition = 'other'
      WHERE source = 'orders' AND place = '05ep0do1hw4zi5'`);
    await setUp(production);
    expect(await production.asOfsInHistory("orders")).toEqual([T0 - 5 * HOUR, T0 - 5 * HOUR]);
    expect(await incidentsOf(production)).toHaveLength(2);
  });

  test("does so too for a source that has gained a replica and a word on its clock", async () => {
    await exec(`UPDATE freshness_definitions SET place = '13sble018ssxkm', definition = 'other'
      WHERE source = 'orders' AND place = '05ep0do1hw4zi5'`);
    const { database } = databaseAt("replica", { orders: T0 });
    const sources = { orders: { ...orders, clock: "filter-only", replicas: [database] } };
    await setUp(production.start({ sources }));
    expect(await production.asOfsInHistory("orders")).toEqual([T0 - 5 * HOUR, T0 - 5 * HOUR]);
  });

  test("claims when the app's database is back", async () => {
    const down = () => Promise.reject(new Error("down"));
    const { database } = databaseAt("production", {});
    await setUp(production.start({ database: { ...database, identify: down } }));
    expect(await production.asOfsInHistory("orders")).toEqual([]);
    await setUp(production);
    expect(await production.asOfsInHistory("orders")).toHaveLength(2);
  });

  test("gives an app the sources that it had discovered, once", async () => {
    await exec(`CREATE TABLE freshness_discovered (listing TEXT, source TEXT, facts TEXT, PRIMARY KEY (listing, source));
      INSERT INTO freshness_discovered VALUES ('[null,"marts",""]', 'revenue', '{}')`);
    const own = `freshness_discovered WHERE listing = '["production","marts",""]'`;
    await setUp(production);
    expect(await sql(`DELETE FROM ${own} RETURNING source`)).toEqual([{ source: "revenue" }]);
    await setUp(production.start({ sources: { legacy: orders } }));
    expect(await sql(`SELECT 1 FROM ${own}`)).toEqual([]);
  });

  test("is upgraded by a one-shot check only if no app uses it", async () => {
    const logged = vi.spyOn(console, "error").mockImplementation(() => {});
    const { database } = databaseAt("production", { orders: T0 });
    await checkFreshness(database, rule, store);
    expect(logged.mock.calls.join()).toContain("upgrade its app");
    logged.mockRestore();

    await exec("DELETE FROM freshness_definitions WHERE kind = 'app'");
    await checkFreshness(database, rule, store);
    expect(await sql("SELECT app, source_id FROM freshness_history ORDER BY source_id")).toEqual([
      { app: "checkFreshness", source_id: "events" },
      { app: "checkFreshness", source_id: "orders" },
    ]);
  });

  // These are the ways in which an instance of 0.2.0 that still runs could harm the new rows.
  test.each([
    "DELETE FROM freshness_history WHERE source_key IN ('a')",
    "UPDATE freshness_alert_revision SET revision = 1",
    "SELECT id FROM freshness_deliveries WHERE coalesce(name, '') IN ('')",
  ])("refuses afterwards: %s", async (statement) => {
    await setUp(shop);
    await expect(exec(statement)).rejects.toThrow(/source_key|freshness_alert_revision|name/);
  });
});
