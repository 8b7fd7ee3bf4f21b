import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { createFreshness } from "../../../packages/server/index.js";
import { HOUR, instance, iso, manualRead, MINUTE, T0 } from "../support.js";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const after = async (ms, promise) => (await vi.advanceTimersByTimeAsync(ms), promise);
const one = (read, options = {}) => instance({ sources: { a: { sla: "2h", read } }, ...options });

describe("a reading", () => {
  test("is reused for 15 seconds, under the clock of each answer", async () => {
    const read = vi.fn(() => T0);
    const { freshness, clock } = one(read);
    await freshness.load();
    clock.now += 14_999;
    expect(await freshness.load()).toMatchObject({
      now: iso(clock.now),
      sources: [{ measuredAt: iso(T0) }],
    });
    clock.now += 1;
    await freshness.load();
    expect(read).toHaveBeenCalledTimes(2);
  });

  test("follows the source's own cacheTtl", async () => {
    const read = vi.fn(() => T0);
    const { only } = instance({
      cacheTtl: "1h",
      sources: { a: { sla: "2h", cacheTtl: "0s", read } },
    });
    expect([(await only("a")).status, (await only("a")).status]).toEqual(["fresh", "fresh"]);
    expect(read).toHaveBeenCalledTimes(2);
  });

  test("expires when it crosses a deadline, a dashboard's included", async () => {
    const read = vi.fn(() => T0);
    const { freshness, clock } = one(read, { cacheTtl: "1d", dashboards: { ops: { a: "10m" } } });
    const seen = [];
    for (const ageMs of [0, 10 * MINUTE, 10 * MINUTE + 1, 15 * MINUTE, 15 * MINUTE + 1, HOUR]) {
      clock.now = T0 + ageMs;
      seen.push(`${(await freshness.load({ dashboard: "ops" })).status} ${read.mock.calls.length}`);
    }
    expect(seen).toEqual(["fresh 1", "fresh 1", "warning 2", "warning 2", "stale 3", "stale 3"]);
    expect((await freshness.load()).status).toBe("fresh");
  });

  test("expires when the clock is set back", async () => {
    const read = vi.fn(() => T0 - HOUR);
    const { only, clock } = one(read);
    await only("a");
    clock.now -= 30 * MINUTE;
    expect((await only("a")).measuredAt).toBe(iso(clock.now));
  });

  test("is shared by concurrent callers", async () => {
    const { calls, read } = manualRead();
    const { freshness } = one(read);
    const loads = Promise.all(Array.from({ length: 200 }, () => freshness.load()));
    await after(10);
    calls[0].resolve(T0);
    expect(new Set((await loads).map(({ status }) => status))).toEqual(new Set(["fresh"]));
    expect(calls).toHaveLength(1);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("cannot be changed through a snapshot", async () => {
    const { freshness } = one(() => T0 - 9 * HOUR);
    const snapshot = await freshness.load();
    expect(() => (snapshot.sources[0].status = "fresh")).toThrow(TypeError);
    snapshot.sources.pop();
    expect((await freshness.load()).sources).toMatchObject([{ status: "stale" }]);
  });
});

describe("a failed check", () => {
  function failing() {
    const read = vi.fn(() => ({ asOf: T0, lastLoadedAt: T0 }));
    return { read, ...one(read) };
  }

  test("keeps the last good facts as unknown, which still age to stale", async () => {
    const { read, only, clock } = failing();
    const good = await only("a");
    read.mockRejectedValue(new Error("connect to postgres://app:hunter2@db failed"));
    clock.now += MINUTE;
    const problem = { reason: "query-failed", meaning: "The check of this source failed." };
    expect(await only("a")).toEqual({ ...good, status: "unknown", problem });
    clock.now += 3 * HOUR;
    expect(await only("a")).toEqual({ ...good, status: "stale", problem });
  });

  test("is kept for 5 seconds, and reported once with no password", async () => {
    const { read, only, clock, errors } = failing();
    read.mockImplementation(() => {
      throw new Error("connect to postgres://app:hunter2@db failed");
    });
    for (const stepMs of [0, 4999, 1]) {
      clock.now += stepMs;
      await only("a");
    }
    expect(read).toHaveBeenCalledTimes(2);
    expect(errors).toEqual([
      { source: "a", reason: "query-failed", message: expect.stringContaining("app:***@db") },
    ]);
    read.mockReturnValue(T0);
    clock.now += 5000;
    expect(await only("a")).toMatchObject({ status: "fresh", problem: null });
  });

  test("differs from one that finds nothing, which keeps no facts", async () => {
    const { read, only, clock } = failing();
    await only("a");
    read.mockReturnValue(null);
    clock.now += MINUTE;
    expect(await only("a")).toMatchObject({
      asOf: null,
      warnAt: null,
      measuredAt: null,
      problem: { reason: "no-rows" },
    });
  });

  test("logs one line for sources that fail together, and survives a broken onError", async () => {
    const log = vi.spyOn(console, "error").mockImplementation(() => {});
    const source = { sla: "1h", read: () => Promise.reject(new Error("down")) };
    const sources = { a: source, b: source, c: source, d: source };
    await createFreshness({ sources }).load();
    expect(log.mock.calls).toEqual([
      ["freshness-kit: a, b, c and 1 more: The check of this source failed. Details: down"],
    ]);
    const onError = () => Promise.reject(new Error("no logger"));
    expect((await createFreshness({ sources, onError }).load()).status).toBe("unknown");
    await after(0);
    log.mockRestore();
  });
});

describe("a slow check", () => {
  test("is answered as checking after a second, and then fills the cache", async () => {
    const { calls, read } = manualRead();
    const { freshness, only } = instance({
      sources: { a: { sla: "2h", read }, b: { sla: "2h", read: () => T0 } },
    });
    expect((await after(1000, freshness.load())).sources).toMatchObject([
      { status: "unknown", problem: { reason: "checking" } },
      { status: "fresh" },
    ]);
    await after(0, calls[0].resolve(T0));
    expect((await only("a")).status).toBe("fresh");
    expect(calls).toHaveLength(1);
  });

  test.each([
    [MINUTE, "fresh", undefined],
    [2.5 * HOUR, "unknown", "checking"],
    [4 * HOUR, "stale", "checking"],
  ])("leaves a reading aged %i ms as %s", async (ageMs, status, reason) => {
    const read = vi.fn(() => new Promise(() => {})).mockReturnValueOnce(T0);
    const { only, clock } = one(read);
    await only("a");
    clock.now += ageMs;
    const source = await after(1000, only("a"));
    expect([source.status, source.problem?.reason, source.asOf]).toEqual([status, reason, iso(T0)]);
  });

  test("is cancelled at the timeout, and its late answer is dropped", async () => {
    const { calls, read } = manualRead();
    const { freshness, only } = one(read);
    const patient = freshness.load(undefined, { wait: "1m" });
    await after(29_999);
    expect(calls[0].signal.aborted).toBe(false);
    expect((await after(1, patient)).sources[0].problem.reason).toBe("timeout");
    expect(calls[0].signal.aborted).toBe(true);
    await after(0, calls[0].resolve(T0));
    expect((await only("a")).status).toBe("unknown");
  });

  // load     |--------------------| T0 - 9h, or a failure
  // measure      |----| T0
  test.each(["resolve", "reject"])("never overwrites a later measurement (%s)", async (ending) => {
    const { calls, read } = manualRead();
    const { freshness, only } = one(read);
    const waiting = only("a");
    await after(10);
    const measured = freshness.measure("a");
    await after(0);
    calls[1].resolve(T0);
    expect([(await measured).asOf, (await waiting).asOf]).toEqual([iso(T0), iso(T0)]);
    await after(0, calls[0][ending](T0 - 9 * HOUR));
    expect(await only("a")).toMatchObject({ status: "fresh", asOf: iso(T0) });
  });
});

describe("a scope", () => {
  const read = vi.fn(() => T0);
  const make = () =>
    instance({
      sources: { a: { sla: "2h", read, label: "A", owner: "data-eng" }, b: { sla: "none", read } },
      dashboards: { sales: ["b", "a"], ops: { a: "15m", b: true } },
    }).freshness;

  test("gives plain JSON in the order asked for", async () => {
    const snapshot = await make().load({ sources: ["b", "a", "b"] });
    const facts = {
      asOf: iso(T0),
      asOfDay: null,
      lastLoadedAt: null,
      measuredAt: iso(T0),
      dueAt: null,
      problem: null,
      revision: expect.any(String),
    };
    expect(snapshot).toStrictEqual({
      version: 1,
      now: iso(T0),
      dashboard: null,
      status: "fresh",
      worst: "a",
      sources: [
        {
          ...facts,
          id: "b",
          label: "b",
          owner: null,
          status: "fresh",
          hasSla: false,
          warnAt: null,
          staleAt: null,
        },
        {
          ...facts,
          id: "a",
          label: "A",
          owner: "data-eng",
          status: "fresh",
          hasSla: true,
          warnAt: iso(T0 + 2 * HOUR),
          staleAt: iso(T0 + 3 * HOUR),
        },
      ],
    });
  });

  test("of dashboards shares readings under different SLAs", async () => {
    const freshness = make();
    const sales = await freshness.load({ dashboard: "sales" });
    const ops = await freshness.load({ dashboard: "ops" });
    expect([sales.sources[1].warnAt, ops.sources[0].warnAt]).toEqual([
      iso(T0 + 2 * HOUR),
      iso(T0 + 15 * MINUTE),
    ]);
    expect(ops.sources[1].hasSla).toBe(false);
  });

  test.each(["typo", "__proto__", "constructor"])(
    "is unknown with the id %s, and reads nothing",
    async (id) => {
      read.mockClear();
      const freshness = make();
      const expected = {
        status: "unknown",
        worst: id,
        sources: [{ id, problem: { reason: "not-configured" } }],
      };
      expect(await freshness.load({ sources: [id] })).toMatchObject(expected);
      expect(await freshness.load({ dashboard: id })).toMatchObject(expected);
      expect((await freshness.measure(id)).status).toBe("unknown");
      expect(read).not.toHaveBeenCalled();
    },
  );

  test("can be peeked at without a check", async () => {
    read.mockClear();
    const freshness = make();
    await freshness.measure("a");
    expect((await freshness.peek()).sources).toMatchObject([
      { status: "fresh" },
      { problem: { reason: "no-record" } },
    ]);
    expect(read).toHaveBeenCalledTimes(1);
  });
});
