import { readFileSync } from "node:fs";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { createMonitor } from "../../../../packages/monitor/index.js";
import { checkFreshness } from "../../../../packages/server/index.js";
import { HOUR, iso, MINUTE, T0 } from "../../support.js";
import { app, engines } from "../support.js";

const sources = {
  orders: { sla: "2h", owner: "data-eng" },
  refunds: { sla: "9d", owner: "data-eng", read: () => T0 + 9 * MINUTE },
  legacy: { sla: "1h", owner: "finance", read: () => T0 - 9 * HOUR },
  ledger: { sla: "9d", read: () => "2026-06-15" },
  tokyo: { sla: "none", read: () => T0 + 2 * HOUR },
};

describe.each(Object.keys(engines))("a %s store that 0.1.0 wrote", (engine) => {
  let store, sql, exec, clock, told;
  const start = (options = {}) => app({ database: store, store, sources, ...options }, clock);
  function monitorOf({ freshness }) {
    const pager = ({ kind, incidents }) =>
      void told.push(`${kind} ${incidents.map(({ source }) => source.id).join()}`);
    return createMonitor(freshness, { notify: pager, remindEvery: "30d" });
  }

  beforeEach(async () => {
    [clock, told] = [{ now: T0 + 21 * MINUTE }, []];
    ({ store, sql, exec } = await engines[engine]());
    await exec(readFileSync(new URL(`release-0.1.0/${engine}.sql`, import.meta.url), "utf8"));
  });

  test("keeps its history and incidents", async () => {
    const one = start();
    await Promise.all([one.freshness.setup(), start().freshness.setup()]);
    expect(await one.store.history.read("refunds", { fromMs: T0 })).toMatchObject({
      timeMs: { fresh: 16 * MINUTE, warning: 5 * MINUTE, unobserved: 0 },
    });
    await one.freshness.load();
    expect((await start().store.incidents.list()).incidents).toMatchObject([
      { source: "orders", since: iso(T0 + 15 * MINUTE), endedAt: null },
      { source: "legacy", status: "stale", endedAt: null },
      { source: "refunds", endedAt: iso(T0 + 10 * MINUTE) },
    ]);
    // The same facts go on in the span that 0.1.0 began.
    expect((await one.store.history.read("orders")).readings).toMatchObject([{ from: iso(T0) }]);
  });

  test("gives its facts and its times in the future, but vouches for nothing", async () => {
    clock.now = T0 + 2 * HOUR + MINUTE;
    const { freshness, only } = start();
    await freshness.setup();
    expect((await freshness.peek({ sources: "ledger" })).sources).toMatchObject([
      { status: "unknown", asOfDay: "2026-06-15", measuredAt: iso(T0 + 20 * MINUTE) },
    ]);
    expect((await only("tokyo")).problem?.reason).toBe("future-timestamp");
  });

  test("delivers the alert that waited once, repeats none, and tells of the recovery", async () => {
    const replicas = [start(), start()];
    await replicas[0]?.freshness.setup();
    const monitors = replicas.map(monitorOf);
    async function run(minutes) {
      for (let minute = 0; minute < minutes; minute++, clock.now += MINUTE) {
        for (const monitor of monitors) await monitor.runOnce();
      }
    }
    await run(10);
    expect(told).toEqual(["opened orders"]);
    await replicas[0]?.freshness.record("orders", { asOf: clock.now });
    await run(10);
    expect(told).toEqual(["opened orders", "resolved orders"]);
  });

  test("keeps the rows of a source that the app no longer has, and says so once", async () => {
    const { legacy: _, ...rest } = sources;
    const one = start({ sources: rest });
    await one.freshness.setup();
    await one.freshness.setup();
    expect(one.errors).toMatchObject([
      { message: expect.stringContaining("legacy (id '1:legacy'") },
    ]);
    await start().freshness.setup();
    expect((await start().store.incidents.list({ sources: ["legacy"] })).total).toBe(1);
  });

  test("goes to one of two apps that start together with other tables under one id", async () => {
    const apps = ["a", "b"].map((table) =>
      start({ name: table, sources: { orders: { sla: "2h", table } } }),
    );
    await Promise.all(apps.map(({ freshness }) => freshness.setup()));
    const lists = await Promise.all(apps.map((one) => one.store.incidents.list()));
    expect(lists.map(({ total }) => total).sort((a, b) => a - b)).toEqual([0, 1]);
  });

  test("is left alone until setup() has run, and used from then on", async () => {
    const before = await sql("SELECT * FROM freshness_readings");
    const { freshness, only, errors } = start({ sources: { ledger: sources.ledger } });
    expect((await only("ledger")).status).toBe("fresh");
    expect(errors).toMatchObject([{ message: expect.stringContaining("has setup() run?") }]);
    expect(await sql("SELECT * FROM freshness_readings")).toEqual(before);

    await freshness.setup();
    clock.now += MINUTE;
    await freshness.measure("ledger");
    expect(
      await sql(`SELECT 1 FROM freshness_readings WHERE checked_at_ms = ${clock.now}`),
    ).toHaveLength(1);
  });

  test("is not upgraded under its app by a one-shot check", async () => {
    const logged = vi.spyOn(console, "error").mockImplementation(() => {});
    const rule = { tableName: "freshness_log", toleranceMinutes: 1 };
    expect((await checkFreshness(store, rule, store)).status).not.toBe("failed");
    expect(await sql("SELECT version FROM freshness_schema")).toEqual([{ version: 1 }]);
    expect(logged.mock.calls.join()).toContain("upgrade its app");
    logged.mockRestore();
  });

  // These are the ways in which an instance of 0.1.0 that still runs could harm the new rows.
  test.each([
    "DELETE FROM freshness_history WHERE source IN ('orders')",
    "DELETE FROM freshness_incidents WHERE source IN ('orders')",
    "INSERT INTO freshness_readings (source, turn) VALUES ('orders', 1)",
    "SELECT id, letter FROM freshness_outbox",
  ])("refuses afterwards: %s", async (statement) => {
    await start().freshness.setup();
    await expect(exec(statement)).rejects.toThrow(/source|freshness_outbox/);
  });
});
