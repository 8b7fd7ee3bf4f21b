import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { checkFreshness, createFreshness } from "../../../packages/server/index.js";
import { HOUR, iso, MINUTE, T0 } from "../support.js";
import { app, DAY, engines, tables } from "./support.js";

const YEAR = 365 * DAY;
const sources = { orders: { sla: "2h", column: "at" } };
const rule = { tableName: "orders", timestampColumn: "at", toleranceMinutes: 1 };

afterEach(() => vi.useRealTimers());

test.each(["12m", "23h"])("a retention of %s is refused, with how to write months", (retention) => {
  expect(() => createFreshness({ sources: {}, retention } as never)).toThrow(
    /^retention: .*"365d"/,
  );
});

describe.each(Object.keys(engines))("in a %s store", (engine) => {
  let store, sql, clock, database, db;
  const start = (options = {}) => app({ store, database, sources, ...options }, clock);
  const rows = async (table) => (await sql(`SELECT 1 FROM freshness_${table}`)).length;
  /** A check on each of these days. */
  async function runOn(days, ...apps) {
    for (const day of days) {
      clock.now = T0 + day * DAY;
      for (const one of apps) await one.freshness.measure("orders");
    }
  }

  beforeEach(async () => {
    clock = { now: T0 };
    ({ store, sql } = await engines[engine]());
    ({ database, db } = tables({ orders: T0, archive: T0 }));
    await start().freshness.setup();
  });

  test("a daily job keeps its retention's worth, and any open incident", async () => {
    const job = start({ retention: "2d" });
    await runOn([0], job);
    await job.saveIncidents([
      { source: "orders", sinceMs: T0 - HOUR, endedAtMs: T0 },
      { source: "orders", sinceMs: T0 },
    ]);
    await runOn([1, 2, 3, 4, 5], job);
    expect([await rows("history"), await rows("incidents")]).toEqual([3, 1]);
  });

  test.each([
    ["reads the same rows", {}],
    ["reads another table", { sources: { orders: { ...sources.orders, table: "archive" } } }],
    ["has another name", { name: "blog" }],
  ])("an instance with a short retention that %s prunes none of another's", async (_, options) => {
    const long = start({ retention: "400d" });
    await runOn([0, 1], long, start({ retention: "1d", ...options }));
    await runOn([2, 3, 4, 5], start({ retention: "1d", ...options }));
    const { readings } = await long.store.history.read("orders", { fromMs: 0 });
    expect(readings[0]?.from).toBe(iso(T0));
  });

  test("a lowered retention takes effect after 30 days", async () => {
    await runOn([0], start({ retention: "400d" }));
    const short = start({ retention: "1d" });
    await runOn([1, 29, 30], short);
    expect(await rows("history")).toBe(4);
    await runOn([31, 32], short);
    expect(await rows("history")).toBe(2);
  });

  test("a removed source's rows go when the retention has passed", async () => {
    await start({ retention: "3d", sources: { archive: sources.orders } }).only("archive");
    await runOn([0, 1, 2], start({ retention: "3d" }));
    expect(await rows("readings")).toBe(2);
    await runOn([3, 4], start({ retention: "3d" }));
    expect(await rows("readings")).toBe(1);
  });

  test("a one-shot check deletes nothing, and leaves the app as it was", async () => {
    const running = start({ retention: "400d" });
    await runOn([0, 100, 200], running);
    const before = await running.store.history.read("orders", { fromMs: 0 });
    vi.useFakeTimers({ now: clock.now, toFake: ["Date"] });
    for (const day of [200, 201, 202, 203]) {
      vi.setSystemTime(T0 + day * DAY + MINUTE);
      expect((await checkFreshness(database, rule, store)).status).toBe("alert");
    }
    expect(await rows("history")).toBe(7);

    clock.now = Date.now();
    const range = { fromMs: 0, toMs: Date.parse(before.to) };
    expect(await running.store.history.read("orders", range)).toEqual(before);
    expect(running.errors).toEqual([]);
  });

  test("an app called checkFreshness has the history of one-shot checks", async () => {
    vi.useFakeTimers({ now: T0, toFake: ["Date"] });
    await checkFreshness(database, rule, store);
    clock.now += HOUR;
    expect(await start({ name: "checkFreshness" }).asOfsInHistory("orders")).toEqual([T0]);
  });

  describe.each([
    ["years", 5 * YEAR],
    ["a month", 30 * DAY],
  ])("a check under a clock that is %s ahead", (_, aheadMs) => {
    let running;
    beforeEach(async () => {
      running = start({ retention: "10d" });
      await runOn([0, 1, 2], running);
      for (const laterMs of [0, 2 * HOUR]) {
        clock.now = T0 + aheadMs + laterMs;
        await running.only("orders");
      }
      clock.now = T0 + 2 * DAY + HOUR;
    });

    test("deletes nothing", async () => {
      expect(await running.asOfsInHistory("orders")).toHaveLength(3);
    });

    test("leaves the instance giving readings to others, and taking theirs", async () => {
      await running.only("orders");
      const other = start();
      expect((await other.only("orders")).measuredAt).toBe(iso(clock.now));
      expect(other.checks()).toBe(0);

      db.exec(`UPDATE orders SET at = ${(clock.now += MINUTE)}`);
      await other.only("orders");
      const checks = running.checks();
      expect((await running.only("orders")).asOf).toBe(iso(clock.now));
      expect(running.checks()).toBe(checks);
    });
  });
});
