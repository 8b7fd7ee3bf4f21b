import { beforeEach, describe, expect, test } from "vitest";
import { buildReport } from "../../packages/monitor/index.js";
import { createHandler } from "../../packages/server/index.js";
import { runtimeOf } from "../../packages/server/runtime.js";
import { readHistory, readIncidents } from "../../packages/server/store/history.js";
import { call } from "../server/openapi.js";
import { HOUR, iso, MINUTE, T0 } from "../server/support.js";
import { down, ENGINES, newStore } from "./stores.js";
import { world } from "./support.js";

const DAY = 24 * HOUR;
const inMinutes = (timeMs) =>
  Object.fromEntries(Object.entries(timeMs).map(([key, ms]) => [key, ms / MINUTE]));

describe.each(ENGINES)("history in %s", (engine) => {
  let store, boot, load, data, clock;
  beforeEach(async () => {
    store = await newStore(engine);
    ({ boot, load, data, clock } = world({ a: { sla: "10m", cacheTtl: "0s" } }, { store }));
  });

  test("splits time by status, and counts a gap as unobserved", async () => {
    const { through, freshness } = boot();
    await through(0, 20);
    await through(60, 64, (minute) => load("a", minute));
    await through(65, 68, () => (data.a = null));
    const history = await readHistory(freshness, "a", { fromMs: T0 + MINUTE });
    expect(inMinutes(history.timeMs)).toEqual({
      fresh: 14,
      warning: 5,
      stale: 7,
      unknown: 3,
      unobserved: 38,
    });
    expect(history.readings[0]).toMatchObject({
      from: iso(T0 + MINUTE),
      to: iso(T0 + 22 * MINUTE),
      status: "stale",
      maxAgeMs: 22 * MINUTE,
    });
    expect(history.readings.at(-1)).toMatchObject({ reason: "no-rows", maxAgeMs: null });
    expect(history.incidents).toEqual([
      {
        source: "a",
        since: iso(T0 + 10 * MINUTE),
        openedAt: iso(T0 + 11 * MINUTE),
        endedAt: iso(T0 + HOUR),
        status: "stale",
        reason: null,
      },
    ]);
  });

  test("observes the time between checks that are far apart on purpose", async () => {
    const { at, freshness } = boot({ every: "0 * * * *" });
    for (const minute of [0, 60, 120]) await at(minute);
    expect((await readHistory(freshness, "a", { fromMs: T0 })).timeMs.unobserved).toBe(0);
  });

  test("stays within its limit, and keeps the peak and the totals", async () => {
    const { freshness } = boot();
    const { store: tables } = runtimeOf(freshness);
    const rows = Array.from({ length: 12_000 }, (_, at) => {
      const ms = T0 + at * MINUTE;
      const asOf = at === 7777 ? ms - HOUR : ms;
      return tables.tuple([
        "a",
        ms,
        ms + 2 * MINUTE,
        ms,
        asOf,
        null,
        asOf + HOUR / 6,
        asOf + HOUR / 4,
        null,
      ]);
    });
    await tables.transact([`INSERT INTO freshness_history VALUES ${rows.join()}`]);
    clock.now = T0 + 12_000 * MINUTE;
    const { readings, isMerged, timeMs } = await readHistory(freshness, "a", {
      fromMs: T0,
      limit: 50,
    });
    expect([isMerged, readings.length]).toEqual([true, 50]);
    expect(inMinutes(timeMs)).toMatchObject({ fresh: 11_999, stale: 1, unobserved: 0 });
    expect(readings.filter(({ status }) => status !== "fresh")).toMatchObject([
      { status: "stale", maxAgeMs: 61 * MINUTE, observedMs: 240 * MINUTE },
    ]);
  });

  test("forgets what ended before the retention, but no open incident", async () => {
    const { at, freshness } = boot({}, { retention: "2d" });
    await at(11);
    load("a", 12);
    await at(12);
    await at(500);
    await at(5000);
    expect(await readIncidents(freshness, { fromMs: 0 })).toMatchObject([{ endedAt: null }]);
    expect((await readHistory(freshness, "a", { fromMs: 0 })).readings).toHaveLength(1);
  });

  test("is served to those who may see it, as the OpenAPI file says", async () => {
    const { through, freshness } = boot();
    await through(9, 12);
    const handler = createHandler(freshness, { authorize: () => true });
    const get = (query, id = "a") => call(handler, `/v1/datasets/${id}/history${query}`);
    expect((await get("")).body).toEqual(await readHistory(freshness, "a"));
    expect((await get("?from=2026-06-15T14:10:00+02:00&to=2099-01-01")).body).toMatchObject({
      from: iso(T0 + 10 * MINUTE),
      to: iso(clock.now),
      incidents: [{ status: "warning" }],
    });
    for (const query of ["?from=x", "?limit=0", "?limit=5001", "?from=2026-02-01&to=2026-01-01"]) {
      expect((await get(query)).status).toBe(400);
    }
    expect((await get("", "b")).status).toBe(404);
    expect(
      (await call(createHandler(freshness, { public: true }), "/v1/datasets/a/history")).status,
    ).toBe(403);
    store.failure = down;
    expect(await get("")).toMatchObject({ status: 503, body: { error: { code: "store-failed" } } });
  });
});

test("without a store, history says what is missing", async () => {
  const { freshness } = world({ a: { sla: "1h" } }).boot();
  await expect(buildReport(freshness)).rejects.toThrow("store: is missing");
  const handler = createHandler(freshness, { authorize: () => true });
  expect((await call(handler, "/v1/datasets/a/history")).body.error.code).toBe("no-store");
});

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
});
