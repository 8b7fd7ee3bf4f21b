import { beforeEach, describe, expect, test, vi } from "vitest";
import { createMonitor } from "../../packages/monitor/index.js";
import { moveOpenIncidents } from "../../packages/server/store/incidents.js";
import { createSql } from "../../packages/server/store/sql.js";
import { HOUR, iso, MINUTE, T0 } from "../server/support.js";
import { app, DAY, engines, tables } from "./support.js";

const OLD = T0 - 9 * HOUR;
const orders = (more = {}) => ({ orders: { sla: "2h", column: "at", ...more } });

describe.each(Object.keys(engines))("in a %s store", (engine) => {
  let store, sql, clock, database;
  const start = (options = {}) => app({ store, database, sources: orders(), ...options }, clock);
  const edited = () => start({ sources: orders({ table: "archive" }) });
  const keyOf = (one) => one.store.definitions.keyOf("orders");
  async function run(minutes, ...apps) {
    for (let minute = 0; minute < minutes; minute++) {
      clock.now += MINUTE;
      for (const one of apps) await one.pass();
    }
  }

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

    test.each([undefined, "shop"])(
      "is not taken for another database's (name: %s)",
      async (name) => {
        await start({ name }).only("orders");
        const other = start({ name, database: tables({ orders: OLD }).database });
        expect((await other.freshness.peek()).sources[0].asOf).toBeNull();
        expect((await other.only("orders")).status).toBe("stale");
      },
    );

    test.each([
      ["cannot identify itself", undefined],
      ["fails to", () => Promise.reject(new Error("no right to ask"))],
    ])("does not stand in where the engine %s", async (_, identify) => {
      await start({ database: { ...database, identify } }).only("orders");
      const other = start({ database: { ...tables({ orders: OLD }).database, identify } });
      expect((await other.freshness.peek()).status).toBe("unknown");
      expect((await other.only("orders")).status).toBe("stale");
    });

    test.each([
      [undefined, undefined, "stale"],
      ["shop", "blog", "stale"],
      ["shop", undefined, "stale"],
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

    test("gives its facts to a job that finds the database down, under the same key", async () => {
      const first = start();
      await first.only("orders");
      const down = () => Promise.reject(new Error("down"));
      const job = start({ database: { ...database, query: down, identify: down } });
      expect(await job.only("orders")).toMatchObject({ status: "unknown", asOf: iso(T0) });
      expect(keyOf(job)).toBe(keyOf(first));
    });

    test.each([undefined, "shop"])(
      "keeps a late build late after a restart (name: %s)",
      async (name) => {
        let rawAt = OLD;
        const sources = {
          raw: { sla: "1h", read: () => rawAt },
          mart: { sla: "1d", read: () => T0, dependsOn: ["raw"] },
        };
        await start({ name, sources }).freshness.load();
        await sql("DELETE FROM freshness_history RETURNING 1");
        rawAt = clock.now += HOUR;
        expect(await start({ name, sources }).only("mart")).toMatchObject({
          status: "stale",
          upstream: { id: "raw" },
        });
      },
    );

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

  describe("two running apps with one id", () => {
    test.each([
      ["tables", edited],
      ["databases", () => start({ database: tables({ orders: OLD }).database })],
    ])("for other %s keep apart, and are told to set a name", async (_, second) => {
      const [a, b] = [start(), second()];
      await a.only("orders");
      await b.only("orders");
      await a.saveIncidents([{ source: "orders", sinceMs: T0 }]);
      await run(30, a, b);
      expect([await a.asOfsInHistory("orders"), await b.asOfsInHistory("orders")]).toEqual([
        [T0],
        [OLD],
      ]);
      expect((await b.store.incidents.list()).total).toBe(0);
      expect([await a.store.definitions.over(), await b.store.definitions.over()]).toEqual([
        [],
        [],
      ]);
      const told = [{ source: "orders", message: expect.stringContaining('name: "shop"') }];
      expect([a.errors, b.errors]).toMatchObject([told, told]);
    });

    test("are replicas where they read the same rows, and are told nothing", async () => {
      const [a, b] = [start(), start({ sources: orders({ sla: "1h", label: "Orders" }) })];
      await run(3, a, b);
      expect(keyOf(a)).toBe(keyOf(b));
      expect([...a.errors, ...b.errors]).toEqual([]);
    });

    test("share nothing under two names, even when one has stopped", async () => {
      await start({ name: "shop" }).only("orders");
      const blog = start({ name: "blog" });
      await run(30, blog);
      expect(await blog.asOfsInHistory("orders")).toEqual([]);
      expect([await blog.store.definitions.over(), blog.errors]).toEqual([[], []]);
    });

    test("do not inherit from each other after a day side by side", async () => {
      const [a, b] = [start(), edited()];
      await a.only("orders");
      for (let hour = 0; hour < 26; hour += 5, clock.now += 5 * HOUR) {
        await Promise.all([a.job(), b.job()]);
      }
      for (let hour = 0; hour < 30; hour += 5, clock.now += 5 * HOUR) await b.job();
      expect(await b.asOfsInHistory("orders")).toEqual([]);
      expect(await b.store.definitions.over()).toMatchObject([{ key: keyOf(a), successor: null }]);
    });

    test("leave nothing to the one that ran all along, when the other was used for an hour", async () => {
      const production = start();
      await run(30, production);
      const staging = start({ database: tables({ orders: OLD }).database });
      await staging.only("orders");
      await staging.freshness.setNotice("orders", { text: "Trying things out." });
      await run(60, production, staging);
      await run(20, production);
      expect(await production.asOfsInHistory("orders")).toEqual([]);
      expect((await production.only("orders")).notice).toBeUndefined();
    });

    test("do not take an outage of them both for the other's end", async () => {
      const [a, b] = [start(), edited()];
      await run(2, a, b);
      clock.now += 3 * HOUR;
      await run(2, a);
      expect(await a.store.definitions.over()).toEqual([]);
    });
  });

  describe("a definition that nobody renews", () => {
    test("passes its history and its open incident to the edited source", async () => {
      const old = start();
      await old.only("orders");
      await old.saveIncidents([{ source: "orders", sinceMs: T0 - HOUR }]);
      const next = edited();
      await run(2, next);
      await next.only("orders");
      await next.saveIncidents([{ source: "orders", sinceMs: T0 }]);
      expect(next.store.definitions.mayInherit("orders")).toEqual([keyOf(old)]);
      expect(await next.store.definitions.over()).toEqual([]);

      await run(9, next);
      expect(await next.asOfsInHistory("orders")).toEqual([T0, OLD]);
      expect(await next.store.definitions.over()).toEqual([
        { key: keyOf(old), source: "orders", successor: keyOf(next) },
      ]);
      const writer = createSql(store, 30_000);
      await writer.transact(moveOpenIncidents(writer, keyOf(old), keyOf(next)));
      expect((await next.store.incidents.list()).incidents).toMatchObject([
        { since: iso(T0 - HOUR) },
      ]);
      expect(next.errors).toEqual([]);
    });

    test.each([
      ["an edit", { sources: orders({ where: "at > 0" }) }],
      ["a new name", { name: "shop" }],
    ])("leaves one incident after %s, whose end its owner hears of", async (_, change) => {
      const { database: late, db } = tables({ orders: OLD });
      const told: string[] = [];
      const notify = ({ kind }) => void told.push(kind);
      async function runJob(times, options) {
        for (let runs = 0; runs < times; runs++, clock.now += 5 * MINUTE) {
          await createMonitor(start({ database: late, ...options }).freshness, {
            notify,
          }).runOnce();
        }
      }
      await runJob(4, {});
      await runJob(5, change);
      db.exec(`UPDATE orders SET at = ${clock.now - MINUTE}`);
      await runJob(3, change);
      expect(
        (await start({ database: late, ...change }).store.incidents.list()).incidents,
      ).toMatchObject([{ openedAt: iso(T0), endedAt: expect.any(String) }]);
      expect(told.filter((kind) => kind === "resolved")).toHaveLength(1);
    });

    test("has its rows again when it comes back", async () => {
      const [a, b] = [start(), edited()];
      await a.only("orders");
      await run(11, b);
      expect(await b.asOfsInHistory("orders")).toEqual([T0]);
      await run(1, a, b);
      expect([await a.asOfsInHistory("orders"), await b.asOfsInHistory("orders")]).toEqual([
        [T0],
        [],
      ]);
    });

    test("passes to the same app once that has a name", async () => {
      await start().only("orders");
      const named = start({ name: "shop" });
      await run(11, named);
      expect(await named.asOfsInHistory("orders")).toEqual([T0]);
    });

    test("has no successor where its source was removed", async () => {
      const old = start();
      await old.pass();
      const next = start({ sources: { archive: { sla: "1d", column: "at" } } });
      await run(11, next);
      expect(await next.store.definitions.over()).toEqual([
        { key: keyOf(old), source: "orders", successor: null },
      ]);
    });

    test.each([
      ["hourly", HOUR],
      ["daily", DAY],
    ])("is over for a job that runs %s only when it has missed runs", async (_, everyMs) => {
      const other = start({ sources: {} });
      for (let runs = 0; runs < 5; runs++) {
        await start().job();
        // A page of the same app, which must not shorten the wait.
        await start().only("orders");
        clock.now += everyMs + MINUTE;
        expect(await other.store.definitions.over()).toEqual([]);
      }
      clock.now += 3 * everyMs;
      expect(await other.store.definitions.over()).toHaveLength(1);
    });
  });

  test("an edit keeps its key at once under a name, or in a reload", async () => {
    const named = [
      start({ name: "shop" }),
      start({ name: "shop", sources: orders({ where: "1" }) }),
    ];
    const running = start();
    await run(1, ...named, running);
    expect(keyOf(named[0])).toBe(keyOf(named[1]));

    const key = keyOf(running);
    running.runtime.define({ database, sources: orders({ table: "archive" }) });
    await running.freshness.peek();
    await running.pass();
    const replica = edited();
    await replica.pass();
    expect([keyOf(running), keyOf(replica)]).toEqual([key, key]);
  });

  test("a database that restarts changes no key, but its old readings stand in no more", async () => {
    const identify = vi.fn(async () => "first start");
    const restarting = { ...database, identify };
    const running = start({ database: restarting, cacheTtl: "1h" });
    await running.only("orders");
    const key = keyOf(running);
    identify.mockResolvedValue("second start");
    await run(1, running);
    const replica = start({ database: restarting, cacheTtl: "1h" });
    await replica.only("orders");
    expect([keyOf(running), keyOf(replica), replica.checks()]).toEqual([key, key, 1]);
  });
});
