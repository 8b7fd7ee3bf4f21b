import { beforeEach, describe, expect, test } from "vitest";
import { buildReport } from "../../../packages/monitor/index.js";
import { createHandler } from "../../../packages/server/index.js";
import { runtimeOf, storeOf } from "../../../packages/server/runtime.js";
import { Sql } from "../../../packages/server/store/sql.js";
import { call } from "../http/openapi.js";
import { HOUR, iso, MINUTE, T0 } from "../support.js";
import { down, ENGINES, newStore } from "../../monitor/stores.js";
import { world } from "../../monitor/support.js";

const readHistory = (freshness, id, query = {}) =>
  storeOf(runtimeOf(freshness)).history.read(id, query);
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
    expect(history.incidents).toMatchObject([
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
    await readHistory(freshness, "a");
    const tables = new Sql(store, "shop", 30_000);
    const rows = Array.from({ length: 12_000 }, (_, at) => {
      const ms = T0 + at * MINUTE;
      const asOf = at === 7777 ? ms - HOUR : ms;
      return tables.row(["a", "", ms, ms + 2 * MINUTE, ms, asOf, asOf + HOUR / 6, asOf + HOUR / 4]);
    });
    await tables.transact([
      `INSERT INTO freshness_history
      (app, source_id, tenant, from_ms, until_ms, checked_at_ms, as_of_ms, warn_at_ms, stale_at_ms) VALUES ${rows.join()}`,
    ]);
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
    // One pass after a long silence could be a clock that jumped.
    await at(5000);
    await at(6500);
    expect((await readHistory(freshness, "a", { fromMs: 0 })).incidents).toMatchObject([
      { endedAt: null },
    ]);
    expect((await readHistory(freshness, "a", { fromMs: 0 })).readings).toHaveLength(2);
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
