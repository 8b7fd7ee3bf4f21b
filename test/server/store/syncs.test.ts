import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, describe, expect, test } from "vitest";
import { buildReport } from "../../../packages/monitor/index.js";
import { createInstance } from "../../../packages/server/host.js";
import { HOUR, iso, MINUTE, T0, watched } from "../support.js";
import { app, DAY, engines, tables } from "./support.js";

describe.each(Object.keys(engines))("in a %s store", (engine) => {
  let store, clock, database, db;
  const sources = {
    sync: { sla: "1h", column: "at" },
    refunds: { sla: "1h", column: "at", syncedBy: "sync", quietFor: "7d" },
    signups: { sla: "1h", column: "at", whenEmpty: "first-load" },
    imports: { sla: "1h", perTenant: true, read: () => T0 - MINUTE },
  };
  const start = (options = {}) => app({ store, database, sources, ...options }, clock);

  beforeEach(async () => {
    clock = { now: T0 };
    ({ store } = await engines[engine]());
    ({ database, db } = tables({ sync: T0 - MINUTE, refunds: T0 - 3 * DAY, signups: T0 }));
    await start().freshness.setup();
  });

  test("a quiet table's history and report go by its sync", async () => {
    const one = start({ cacheTtl: "0s" });
    for (let runs = 0; runs < 30; runs++, clock.now += 2 * MINUTE) {
      if (runs % 5 === 0) db.exec(`UPDATE sync SET at = ${clock.now}`);
      await one.only("refunds");
    }
    const { readings, timeMs } = await one.store.history.read("refunds", { fromMs: T0 });
    expect(timeMs).toMatchObject({ fresh: HOUR, warning: 0, stale: 0 });
    expect(readings).toHaveLength(6);
    expect(readings[0]).toMatchObject({
      asOf: iso(T0 - 3 * DAY),
      syncedAt: iso(T0),
      maxAgeMs: 10 * MINUTE,
    });
    const report = await buildReport(one.freshness, { sources: ["refunds"] });
    expect(report.sources).toMatchObject([{ withinSla: 1, alerts: 0 }]);
  });

  test("a job that finds the database down does not take a quiet table for a stale one", async () => {
    await start().freshness.measure("refunds");
    clock.now += MINUTE;
    const flaky = watched(database);
    flaky.failure = () => Promise.reject(new Error("down"));
    const job = start({ database: flaky });
    expect(await job.only("refunds")).toMatchObject({
      status: "unknown",
      syncedAt: iso(T0 - MINUTE),
    });

    // Nothing has shown that the stored sync was of these rows.
    flaky.failure = undefined;
    db.exec("DROP TABLE sync");
    clock.now += MINUTE;
    expect((await job.freshness.measure("refunds")).status).toBe("stale");
  });

  test("a restore is not forgotten by new processes on a database that lends no reading", async () => {
    const statusNow = async () => {
      clock.now += MINUTE;
      const { freshness } = start({ database: { ...database, identify: undefined } });
      return (await freshness.measure("refunds")).status;
    };
    expect(await statusNow()).toBe("fresh");
    db.exec(`UPDATE refunds SET at = ${T0 - 5 * DAY}`);
    expect([await statusNow(), await statusNow()]).toEqual(["stale", "stale"]);
    db.exec(`UPDATE sync SET at = ${clock.now}`);
    expect([await statusNow(), await statusNow()]).toEqual(["fresh", "fresh"]);
  });

  test("a new process reads the sync again before it says that a table is late", async () => {
    const slow = { sources: { ...sources, sync: { sla: "26h", column: "at", cacheTtl: "1d" } } };
    await start(slow).freshness.measure("refunds");
    db.exec(`UPDATE sync SET at = ${(clock.now += HOUR)}`);
    expect((await start(slow).only("refunds")).status).toBe("fresh");
  });

  test("a table's stored reading does not outlast a correction of its sync", async () => {
    await start().freshness.measure("refunds");
    const corrected = { ...sources, sync: { ...sources.sync, where: "at < 0" } };
    expect((await start({ sources: corrected }).only("refunds")).status).toBe("stale");
  });

  test("a good run ends a failure although the store is slower than a page waits", async () => {
    await start().freshness.record("sync", { failed: true });
    const query = (...given) => sleep(300).then(() => store.query(...given));
    await start({ wait: "250ms", store: { ...store, query } }).freshness.record("sync");
    clock.now += MINUTE;
    expect((await start().only("sync")).failedAt).toBeUndefined();
  });

  test.each([
    ["shares readings", {}],
    ["lends none", { identify: undefined }],
  ])("a failed run reaches an instance whose engine %s, until one succeeds", async (_, more) => {
    const page = start({ database: { ...database, ...more } });
    await page.only("refunds");
    await start().freshness.record("sync", { failed: true });
    clock.now += MINUTE;
    expect(await page.only("refunds")).toMatchObject({ status: "fresh", failedAt: iso(T0) });
    expect((await start({ name: "blog" }).only("sync")).failedAt).toBeUndefined();

    await start().freshness.record("sync");
    clock.now += MINUTE;
    expect((await page.only("sync")).failedAt).toBeUndefined();
  });

  test("the report counts each failed run once", async () => {
    const { freshness } = start();
    for (const failed of [true, true, false, true]) {
      await freshness.record("sync", { failed });
      clock.now += MINUTE;
      await freshness.measure("refunds");
    }
    const { sources: reported } = await buildReport(freshness);
    expect(reported.map(({ failedRuns }) => failedRuns)).toEqual([3, 3, 0]);
  });

  test("a failed run is one tenant's, and is refused while the store is down", async () => {
    await start().freshness.record("imports", { failed: true, tenant: "acme" });
    const failedFor = async (tenant) =>
      (await start().freshness.load({ sources: "imports", tenant })).sources[0].failedAt;
    expect([await failedFor("acme"), await failedFor("globex")]).toEqual([iso(T0), undefined]);
    store.failure = () => Promise.reject(new Error("down"));
    await expect(start().freshness.record("sync", { failed: true })).rejects.toThrow("down");
  });

  describe("a table that has had rows is no longer new", () => {
    const reasonOf = async (one) => (await one.only("signups")).problem?.reason;
    beforeEach(async () => {
      await start().only("signups");
      db.exec("DELETE FROM signups");
      clock.now += MINUTE;
    });

    test("after a restart or an edit, but it is to another app", async () => {
      const edited = { signups: { ...sources.signups, where: "at > 0" } };
      expect(await reasonOf(start())).toBe("no-rows");
      expect(await reasonOf(start({ sources: edited }))).toBe("no-rows");
      expect(await reasonOf(start({ name: "blog" }))).toBe("first-load");
    });

    test("to an instance that only reads", async () => {
      const options = {
        name: "shop",
        store,
        database,
        sources,
        now: () => clock.now,
        onError() {},
      };
      const { problem } = await createInstance(options, "read-only").measure("signups");
      expect(problem?.reason).toBe("no-rows");
    });

    test.each([
      ["load", async (one) => (await one.load({ sources: "signups" }, { wait: "20s" })).sources[0]],
      ["measure", (one) => one.measure("signups")],
    ])("to a cold %s whose database and store are slower than a page waits", async (_, ask) => {
      const slowly =
        (send) =>
        (...given) =>
          sleep(300).then(() => send(...given));
      const { freshness } = start({
        wait: "250ms",
        database: { ...database, identify: slowly(database.identify) },
        store: { ...store, query: slowly(store.query) },
      });
      expect((await ask(freshness)).problem?.reason).toBe("no-rows");
    });
  });
});
