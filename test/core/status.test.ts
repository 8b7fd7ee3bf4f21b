import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { rollUp, statusAt } from "../../packages/core/index.js";

const T = Date.parse("2026-06-15T12:00:00Z");
const HOUR = 3_600_000;
const iso = (ms) => (ms === null ? null : new Date(ms).toISOString());
const failure = { reason: "unreachable", meaning: "Down." };
const source = (overrides = {}) => ({
  id: "orders",
  asOf: iso(T),
  warnAt: iso(T + 2 * HOUR),
  staleAt: iso(T + 3 * HOUR),
  hasSla: true,
  problem: null,
  ...overrides,
});

describe("statusAt", () => {
  test.each([
    [-300_001, "unknown"],
    [-300_000, "fresh"],
    [0, "fresh"],
    [2 * HOUR, "fresh"],
    [2 * HOUR + 1, "warning"],
    [3 * HOUR, "warning"],
    [3 * HOUR + 1, "stale"],
  ])("at an age of %i ms is %s", (ageMs, status) => {
    expect(statusAt(source(), T + ageMs)).toBe(status);
    expect(statusAt(source(), new Date(T + ageMs))).toBe(status);
  });

  test.each([
    [0, "unknown"],
    [3 * HOUR, "unknown"],
    [3 * HOUR + 1, "stale"],
  ])("after a failed check, at an age of %i ms is %s", (ageMs, status) => {
    expect(statusAt(source({ problem: failure }), T + ageMs)).toBe(status);
  });

  test.each([
    ["no asOf", { asOf: null }],
    ["an unreadable asOf", { asOf: "soon" }],
    ["no deadline under an SLA", { warnAt: null, staleAt: null }],
    ["an unreadable warnAt", { warnAt: "soon" }],
    ["an unreadable staleAt", { staleAt: "soon" }],
  ])("is unknown with %s", (_, overrides) => {
    expect(statusAt(source(overrides), T)).toBe("unknown");
  });

  test("is unknown without a clock", () => {
    expect(statusAt(source(), NaN)).toBe("unknown");
    expect(statusAt(source(), undefined)).toBe("unknown");
  });

  test("never turns stale without a staleAt", () => {
    expect(statusAt(source({ staleAt: null }), T + 9000 * HOUR)).toBe("warning");
  });
});

describe("rollUp", () => {
  const fresh = source({ id: "fresh", warnAt: iso(T + 9 * HOUR), staleAt: null });
  const warning = source({ id: "warning", staleAt: null });
  const unknown = source({ id: "unknown", asOf: null });
  const stale = source({ id: "stale" });
  const now = T + 4 * HOUR;

  test.each([
    [[fresh], "fresh"],
    [[fresh, warning], "warning"],
    [[fresh, warning, unknown], "unknown"],
    [[fresh, warning, unknown, stale], "stale"],
  ])("is the worst source (%#)", (sources, status) => {
    expect(rollUp(sources, now)).toEqual({ status, worst: status });
  });

  test("among equals takes the oldest, and none is oldest of all", () => {
    const older = source({ id: "z", asOf: iso(T - 1) });
    expect(rollUp([stale, older], now).worst).toBe("z");
    expect(rollUp([source({ id: "a", problem: failure }), unknown], T).worst).toBe("unknown");
  });

  test("leaves reference data out, and is unknown with nothing left", () => {
    const reference = source({ id: "countries", hasSla: false, asOf: null });
    expect(rollUp([reference, fresh], now).status).toBe("fresh");
    expect(rollUp([reference], now)).toEqual({ status: "unknown", worst: null });
    expect(rollUp([], now)).toEqual({ status: "unknown", worst: null });
  });
});

describe("for any source", () => {
  const runs = { seed: 7, numRuns: 1000 };
  // Whole hours, so that ties and exact boundaries are common.
  const hours = fc.integer({ min: 0, max: 6 }).map((count) => count * HOUR);
  const moment = fc
    .tuple(hours, hours, fc.integer({ min: -1, max: 1 }))
    .map(([a, b, c]) => T + a + b + c);
  const anySource = fc
    .tuple(
      fc.string(),
      fc.option(hours),
      hours,
      fc.option(hours),
      fc.option(fc.constant(failure), { freq: 2 }),
    )
    .map(([id, at, warn, stale, problem]) => ({
      id,
      asOf: at === null ? null : iso(T + at),
      warnAt: at === null ? null : iso(T + at + warn),
      staleAt: at === null || stale === null ? null : iso(T + at + warn + stale),
      hasSla: true,
      problem,
    }));

  test("fresh needs a reading, no problem and no deadline passed", () => {
    fc.assert(
      fc.property(anySource, moment, (one, now) => {
        fc.pre(statusAt(one, now) === "fresh");
        expect([one.asOf === null, one.problem]).toEqual([false, null]);
        expect(now).toBeLessThanOrEqual(Date.parse(one.warnAt));
      }),
      runs,
    );
  });

  test("time alone never improves a reading that was not from the future", () => {
    const order = ["fresh", "warning", "unknown", "stale"];
    fc.assert(
      fc.property(anySource, moment, hours, (one, now, later) => {
        fc.pre(!(Date.parse(one.asOf) > now));
        const [before, after] = [now, now + later].map((at) => order.indexOf(statusAt(one, at)));
        expect(after).toBeGreaterThanOrEqual(before);
      }),
      runs,
    );
  });

  test("the roll-up ignores order", () => {
    const twoOrders = fc
      .uniqueArray(anySource, { selector: ({ id }) => id })
      .chain((all) =>
        fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
      );
    fc.assert(
      fc.property(twoOrders, moment, ([one, other], now) => {
        expect(rollUp(other, now)).toEqual(rollUp(one, now));
      }),
      runs,
    );
  });
});
