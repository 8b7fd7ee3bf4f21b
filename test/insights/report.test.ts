import { describe, expect, test } from "vitest";
import { buildReport } from "../../packages/monitor/index.js";
import { newStore } from "../monitor/stores.js";
import { world } from "../monitor/support.js";
import { HOUR, instance, MINUTE, T0 } from "../server/support.js";

const DAY = 24 * HOUR;

describe("the report", () => {
  /** Checks every half hour. `newestAt` gives the newest record at an instant, or undefined for no check. */
  async function reportAfter(days, source, newestAt, options = {}) {
    const { boot, data } = world({ a: source }, { store: await newStore("sqlite"), ...options });
    const { at, freshness } = boot({ every: "30m" });
    for (let minute = 0; minute <= days * 1440; minute += 30) {
      data.a = newestAt(T0 + minute * MINUTE);
      if (data.a !== undefined) await at(minute);
    }
    return (await buildReport(freshness, { days })).sources[0];
  }
  const floor = (ms, unitMs) => ms - (ms % unitMs);

  test("points out a limit that is red every weekend", async () => {
    const lastWeekday = (ms) =>
      floor(ms, DAY) - ({ 6: DAY, 0: 2 * DAY }[new Date(ms).getUTCDay()] ?? 0);
    const report = await reportAfter(22, { sla: "26h" }, lastWeekday);
    expect(report).toMatchObject({
      limit: "26 hours",
      alerts: 3,
      criesWolf: true,
      observed: 1,
      cadence: { text: "about every 24 hours, except on Saturday and Sunday" },
      suggested: { limit: "26 business hours", alerts: 0 },
    });
    expect(report.incidents).toHaveLength(3);
    expect(report.withinSla).toBeCloseTo(1 - (3 * 46) / (22 * 24));
  });

  test("takes a quiet table's syncs for its loads, and says how long it was quiet", async () => {
    const newestAt = (ms) => ({ asOf: floor(ms, DAY), lastLoadedAt: floor(ms, HOUR) });
    expect(await reportAfter(3, { sla: "2h", quietFor: "7d" }, newestAt)).toMatchObject({
      withinSla: 1,
      alerts: 0,
      cadence: { kind: "hourly" },
      longestQuietMs: 23 * HOUR,
    });
  });

  test("keeps a limit that caught a real outage, and tries the dashboards' limits too", async () => {
    const isOut = (ms) => ms > T0 + DAY && ms < T0 + DAY + 6 * HOUR;
    const newestAt = (ms) => (isOut(ms) ? T0 + DAY : floor(ms, HOUR));
    const options = { dashboards: { ops: { a: "20m" } } };
    expect(await reportAfter(4, { sla: "2h" }, newestAt, options)).toMatchObject({
      alerts: 1,
      criesWolf: false,
      suggested: { sla: "90m", alerts: 1 },
      overrides: [{ dashboards: ["ops"], limit: "20 minutes", criesWolf: true }],
    });
  });

  test("allows for data that is already old when it arrives", async () => {
    const yesterday = (ms) => floor(ms - 6 * HOUR, DAY) - DAY;
    const report = await reportAfter(8, { sla: "2d" }, yesterday);
    expect(report).toMatchObject({ criesWolf: true, suggested: { sla: "56h", alerts: 0 } });
  });

  test("does not take time that nobody checked for a gap in the loads", async () => {
    const byDay = (ms) => (new Date(ms).getUTCHours() >= 12 ? floor(ms, HOUR) : undefined);
    const report = await reportAfter(5, { sla: "2h" }, byDay);
    expect(report).toMatchObject({ withinSla: 1, suggested: { sla: "90m" } });
    expect(report.observed).toBeCloseTo(0.52, 1);
  });

  test("claims nothing of a source that was never checked, and refuses an unknown one", async () => {
    const { freshness } = world({ a: { sla: "1h" } }, { store: await newStore("sqlite") }).boot();
    expect((await buildReport(freshness)).sources).toMatchObject([
      { withinSla: null, observed: 0, cadence: null, suggested: null },
    ]);
    await expect(buildReport(freshness, { sources: ["aa"] })).rejects.toThrow('did you mean "a"?');
  });

  test("gives each tenant its own history, and none without a tenant", async () => {
    const sources = {
      syncs: {
        sla: "1h",
        perTenant: true,
        read: ({ tenant }) => T0 - (tenant === "7" ? 9 * HOUR : 0),
      },
      rates: { sla: "1h", read: () => T0 },
    };
    const { freshness, clock } = instance({
      store: await newStore("sqlite"),
      sources,
      wait: "30s",
    });
    for (const tenant of ["acme", 7]) await freshness.load({ tenant });
    clock.now += MINUTE;
    const shares = async (options) =>
      (await buildReport(freshness, options)).sources.map(({ id, withinSla }) => [id, withinSla]);
    expect(await shares({ tenant: "acme" })).toEqual([
      ["syncs", 1],
      ["rates", 1],
    ]);
    expect(await shares({ tenant: 7 })).toEqual([
      ["syncs", 0],
      ["rates", 1],
    ]);
    expect(await shares({})).toEqual([["rates", 1]]);
    expect((await buildReport(freshness, { tenant: 7 })).tenant).toBe("7");
    await expect(shares({ sources: ["syncs"] })).rejects.toThrow("tenant: is missing");
    await expect(shares({ tenant: "" })).rejects.toThrow("tenant: ");
  });
});
