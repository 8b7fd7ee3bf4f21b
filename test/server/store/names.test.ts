import { beforeEach, describe, expect, test, vi } from "vitest";
import { createMonitor } from "../../../packages/monitor/index.js";
import { HOUR, iso, MINUTE, T0 } from "../support.js";
import { app, engines, tables } from "./support.js";

const OLD = T0 - 9 * HOUR;
const orders = (more = {}) => ({ orders: { sla: "2h", column: "at", ...more } });

describe.each(Object.keys(engines))("in a %s store", (engine) => {
  let store, sql, clock, database;
  const start = (options = {}) => app({ store, database, sources: orders(), ...options }, clock);
  const edited = () => start({ sources: orders({ table: "archive" }) });

  beforeEach(async () => {
    clock = { now: T0 };
    ({ store, sql } = await engines[engine]());
    ({ database } = tables({ orders: T0, archive: OLD }));
    await start().freshness.setup();
  });

  describe("a stored reading", () => {
    test("spares a cold start its check, and gives the same revision", async () => {
      const first = await start().only("orders");
      const cold = start();
      expect(await cold.only("orders")).toEqual(first);
      expect(cold.checks()).toBe(0);
    });

    test("is not taken for another database's under a copied name", async () => {
      await start().only("orders");
      const other = start({ database: tables({ orders: OLD }).database });
      expect((await other.freshness.peek()).sources[0].asOf).toBeNull();
      expect((await other.only("orders")).status).toBe("stale");
    });

    test.each([
      ["cannot identify itself", undefined],
      ["cannot know its connections' settings", async () => null],
      ["fails to", () => Promise.reject(new Error("no right to ask"))],
    ])("does not stand in where the engine %s", async (_, identify) => {
      await start({ database: { ...database, identify } }).only("orders");
      const other = start({ database: { ...tables({ orders: OLD }).database, identify } });
      expect((await other.freshness.peek()).status).toBe("unknown");
      expect((await other.only("orders")).status).toBe("stale");
    });

    test.each([
      ["shop", "blog", "stale"],
      ["shop", "shop", "fresh"],
    ])("of a function, from %s to %s, leaves it %s", async (from, to, status) => {
      const reading = (name, at) => start({ name, sources: { a: { sla: "2h", read: () => at } } });
      await reading(from, T0).only("a");
      expect((await reading(to, OLD).only("a")).status).toBe(status);
    });

    test("stands in only for the table or database that a tenant resolves to", async () => {
      const other = tables({ orders: OLD }).database;
      const statusOf = async (source) => {
        const one = start({ sources: orders(source) });
        return [(await one.freshness.load({ tenant: "acme" })).status, one.checks()];
      };
      expect(await statusOf({ table: () => "orders" })).toEqual(["fresh", 1]);
      expect(await statusOf({ table: () => "orders" })).toEqual(["fresh", 0]);
      expect(await statusOf({ table: () => "archive" })).toEqual(["stale", 1]);
      expect(await statusOf({ database: async () => database })).toEqual(["fresh", 1]);
      expect(await statusOf({ database: async () => database })).toEqual(["fresh", 0]);
      expect(await statusOf({ database: () => other })).toEqual(["stale", 1]);
    });

    test("stands in only for the same replicas, whatever the primary", async () => {
      const paused = tables({ orders: OLD }).database;
      const outcomeOn = async (replicas) => {
        const one = start({ replicas });
        return [(await one.only("orders")).status, one.checks()];
      };
      expect(await outcomeOn([database])).toEqual(["fresh", 1]);
      expect(await outcomeOn([database])).toEqual(["fresh", 0]);
      expect(await outcomeOn([paused])).toEqual(["stale", 1]);
    });

    test("stands in no more after its database has restarted", async () => {
      const identify = vi.fn(async () => "first start");
      const options = { database: { ...database, identify }, cacheTtl: "1h" };
      await start(options).only("orders");
      identify.mockResolvedValue("second start");
      const replica = start(options);
      await replica.only("orders");
      expect(replica.checks()).toBe(1);
    });

    test("gives its facts to a job that finds the database down", async () => {
      const first = start();
      await first.only("orders");
      const down = () => Promise.reject(new Error("down"));
      const job = start({ database: { ...database, query: down, identify: down } });
      expect(await job.only("orders")).toMatchObject({ status: "unknown", asOf: iso(T0) });
    });

    test("keeps a late build late after a restart", async () => {
      let rawAt = OLD;
      const sources = {
        raw: { sla: "1h", read: () => rawAt },
        mart: { sla: "1d", read: () => T0, dependsOn: ["raw"] },
      };
      await start({ sources }).freshness.load();
      await sql("DELETE FROM freshness_history RETURNING 1");
      rawAt = clock.now += HOUR;
      expect(await start({ sources }).only("mart")).toMatchObject({
        status: "stale",
        upstream: { id: "raw" },
      });
    });

    test.each([
      [OLD, "stale"],
      [T0, "fresh"],
    ])("of an upstream source judges a build that is seen only later", async (before, status) => {
      let rawAt = before;
      const sources = {
        raw: { sla: "1h", read: () => rawAt },
        mart: { sla: "1d", read: () => T0, dependsOn: ["raw"] },
      };
      await start({ sources }).only("raw");
      rawAt = clock.now += 3 * HOUR;
      expect((await start({ sources }).only("mart")).status).toBe(status);
    });
  });

  test.each([
    ["answers", async () => "warehouse", 1],
    ["fails to answer", () => Promise.reject(new Error("no right to ask")), 2],
  ])("a billed engine that %s is not asked who it is between checks", async (_, answer, most) => {
    const identify = vi.fn(answer);
    const one = start({ database: { ...database, billed: true, identify }, cacheTtl: "1d" });
    const monitor = createMonitor(one.freshness, { notify() {} });
    for (let minute = 0; minute < 30; minute++, clock.now += MINUTE) {
      await monitor.runOnce();
      await one.freshness.peek();
    }
    expect([one.checks(), identify.mock.calls.length]).toEqual([1, most]);
  });

  test("two apps with a function called sync keep their own incidents and notices", async () => {
    const [late, fresh] = [() => OLD, () => clock.now].map((read, at) => {
      const one = start({ name: ["shop", "blog"][at], sources: { sync: { sla: "2h", read } } });
      const told: string[] = [];
      const monitor = createMonitor(one.freshness, { notify: ({ kind }) => void told.push(kind) });
      return { ...one, told, monitor };
    });
    await late.freshness.setNotice("sync", { text: "Provider outage." });
    for (let minute = 0; minute < 20; minute++, clock.now += MINUTE) {
      await late.monitor.runOnce();
      await fresh.monitor.runOnce();
    }
    expect([late.told, fresh.told]).toEqual([["opened"], []]);
    expect((await late.only("sync")).notice?.text).toBe("Provider outage.");
    expect((await fresh.only("sync")).notice).toBeUndefined();
    expect((await fresh.store.incidents.list()).total).toBe(0);
    expect(await fresh.asOfsInHistory("sync")).not.toContain(OLD);
  });

  test("an edited source keeps its history", async () => {
    await start().only("orders");
    clock.now += MINUTE;
    const next = edited();
    expect((await next.only("orders")).status).toBe("stale");
    expect(await next.asOfsInHistory("orders")).toEqual([T0, OLD]);
  });

  test("an edit leaves one incident, whose end its owner hears of", async () => {
    const { database: late, db } = tables({ orders: OLD });
    const change = { database: late, sources: orders({ where: "at > 0" }) };
    const told: string[] = [];
    const notify = ({ kind }) => void told.push(kind);
    async function runJob(times, options) {
      for (let runs = 0; runs < times; runs++, clock.now += 5 * MINUTE) {
        await createMonitor(start(options).freshness, { notify }).runOnce();
      }
    }
    await runJob(4, { database: late });
    await runJob(5, change);
    db.exec(`UPDATE orders SET at = ${clock.now - MINUTE}`);
    await runJob(3, change);
    expect((await start(change).store.incidents.list()).incidents).toMatchObject([
      { openedAt: iso(T0), endedAt: expect.any(String) },
    ]);
    expect(told).toEqual(["opened", "resolved"]);
  });
});
