import { beforeEach, describe, expect, test, vi } from "vitest";
import { engines } from "./support.js";
import { HOUR, instance, iso, manualRead, memory, MINUTE, T0 } from "../support.js";

describe.each(Object.keys(engines))("a %s store", (engine) => {
  let store, sql, clock;
  // A long wait, so that a busy machine does not make the store look slow.
  const make = (read, options = {}, source = {}) =>
    instance(
      {
        name: "shop",
        store,
        wait: "20s",
        sources: { a: { sla: "2h", read, ...source } },
        ...options,
      },
      clock,
    );
  const spans = async () =>
    (
      await sql("SELECT from_ms, checked_at_ms, as_of_ms FROM freshness_history ORDER BY from_ms")
    ).map((row) => Object.values(row).map((ms) => (ms - T0) / MINUTE));

  beforeEach(async () => {
    clock = { now: T0 };
    ({ store, sql } = await engines[engine]());
    await Promise.all([make(() => T0).freshness.setup(), make(() => T0).freshness.setup()]);
  });

  test("lets a new instance peek at a reading, and says when it was taken", async () => {
    await make(() => ({ asOf: "2026-06-15", lastLoadedAt: T0 - MINUTE })).freshness.measure("a");
    clock.now += HOUR;
    const read = vi.fn();
    expect((await make(read).freshness.peek()).sources).toMatchObject([
      {
        status: "stale",
        asOfDay: "2026-06-15",
        lastLoadedAt: iso(T0 - MINUTE),
        measuredAt: iso(T0),
      },
    ]);
    expect(read).not.toHaveBeenCalled();
  });

  test("makes ten instances cause one check per TTL", async () => {
    const read = vi.fn(() => T0);
    const instances = Array.from({ length: 10 }, () => make(read));
    for (let round = 1; round <= 3; round++, clock.now += 15_000) {
      const sources = await Promise.all(instances.map(({ only }) => only("a")));
      expect(sources.map(({ measuredAt }) => measuredAt)).toEqual(Array(10).fill(iso(clock.now)));
      expect(read).toHaveBeenCalledTimes(round);
    }
  });

  test("checks for itself when the instance with the claim has died", async () => {
    const { calls, read } = manualRead();
    await make(read).freshness.load(undefined, { wait: "0s" });
    await vi.waitFor(() => expect(calls).toHaveLength(1));
    clock.now += 5000;
    expect((await make(() => T0).only("a")).status).toBe("fresh");
    calls[0].resolve(T0);
  });

  test("keeps a measurement that overtook another instance's slow check", async () => {
    const { calls, read } = manualRead();
    const slow = make(read).only("a");
    await vi.waitFor(() => expect(calls).toHaveLength(1));
    await make(() => T0).freshness.measure("a");
    calls[0].resolve(T0 - 9 * HOUR);
    await slow;
    expect((await make(read).freshness.peek()).sources[0].asOf).toBe(iso(T0));
    expect(await spans()).toEqual([[0, 0, 0]]);
  });

  test("gives a new instance the last good facts, but not another's failure", async () => {
    await make(() => T0).only("a");
    clock.now += MINUTE;
    const broken = await make(() => Promise.reject(new Error("wrong password"))).only("a");
    expect(broken).toMatchObject({ status: "unknown", asOf: iso(T0), measuredAt: iso(T0) });
    expect((await make(() => T0).only("a")).status).toBe("fresh");
  });

  test("ignores a reading taken under another definition of the source", async () => {
    await make(() => "2026-06-15 11:00").only("a");
    const changed = make(() => "2026-06-15 11:00", {}, { timeZone: "Asia/Tokyo" });
    expect((await changed.freshness.peek()).sources[0].problem.reason).toBe("no-record");
    expect((await changed.only("a")).status).toBe("stale");
    expect((await make(() => null, {}, { timeZone: "Asia/Tokyo" }).freshness.peek()).status).toBe(
      "stale",
    );
  });

  test("is not held by an instance whose clock ran ahead", async () => {
    await instance(
      { name: "shop", store, sources: { a: { sla: "2h", read: () => T0 } } },
      { now: T0 + 99 * HOUR },
    ).freshness.measure("a");
    expect((await make(() => T0 - 5 * HOUR).only("a")).status).toBe("stale");
    expect((await make(() => null).freshness.peek()).status).toBe("stale");
  });

  test("keeps equal readings as one span of history, until a change or a gap", async () => {
    let asOf = T0;
    const { freshness } = make(() => asOf);
    for (const minute of [0, 1, 2, 3, 4, 30]) {
      clock.now = T0 + minute * MINUTE;
      if (minute === 3) asOf = clock.now;
      await freshness.measure("a");
    }
    expect(await spans()).toEqual([
      [0, 2, 0],
      [3, 4, 3],
      [30, 30, 3],
    ]);
  });

  test("drops history after 90 days", async () => {
    const { freshness } = make(() => T0);
    for (const day of [0, 2, 90.5, 91, 91.6]) {
      clock.now = T0 + day * 24 * HOUR;
      await freshness.measure("a");
    }
    expect((await spans()).map(([from]) => from / 1440)).toEqual([2, 90.5, 91, 91.6]);
  });

  test("keeps awkward text as it is", async () => {
    const id = `o'r"d\\ers; -- 注文`;
    const sources = {
      [id]: { sla: "1h", read: () => ({ problem: { reason: "no-rows", meaning: id } }) },
    };
    await instance({ name: "shop", store, sources }).freshness.measure(id);
    expect(
      (await instance({ name: "shop", store, sources }).freshness.peek()).sources,
    ).toMatchObject([{ id, problem: { meaning: id } }]);
  });

  test("refuses to set up over a newer schema", async () => {
    await sql("INSERT INTO freshness_schema VALUES (999) RETURNING version");
    await expect(make(() => T0).freshness.setup()).rejects.toThrow("schema version 999");
  });

  test.each([
    ["is down", () => Promise.reject(new Error("ECONNREFUSED"))],
    ["hangs", () => new Promise(() => {})],
  ])("that %s does not break load", async (_, failure) => {
    store.failure = failure;
    const { only, freshness } = make(() => T0, { wait: "3s" });
    expect((await only("a")).status).toBe("fresh");
    expect((await freshness.peek()).status).toBe("fresh");
  });
});

test("a store that was not set up is reported once, and reads create nothing", async () => {
  const { db, database: store } = memory();
  const { freshness, errors } = instance({ store, sources: { a: { sla: "2h", read: () => T0 } } });
  expect((await freshness.load()).status).toBe("fresh");
  await freshness.measure("a");
  expect(errors).toMatchObject([
    { source: null, message: expect.stringContaining("has setup() run?") },
  ]);
  expect(db.prepare("SELECT name FROM sqlite_master").all()).toEqual([]);
});
