import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { HOUR, instance, iso, manualRead, memory, MINUTE, T0 } from "../support.js";

beforeEach(() => vi.useFakeTimers({ now: T0 }));
afterEach(() => vi.useRealTimers());

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const after = async (ms, promise) => (await vi.advanceTimersByTimeAsync(ms), promise);

/** An engine on which each statement takes `costMs`, and whose table has the newest record `asOf()`. */
function slowSource(costMs, source = {}, asOf = () => Date.now()) {
  const startsMs = [];
  const read = async () => (startsMs.push(Date.now() - T0), await sleep(costMs), asOf());
  const made = instance({ now: () => Date.now(), sources: { a: { sla: "2h", read, ...source } } });
  async function readFor(durationMs) {
    for (let ms = 0; ms < durationMs; ms += 5000) await after(5000, made.freshness.load());
  }
  return { ...made, startsMs, readFor };
}

test("a check of half a second takes at most 1% of the time", async () => {
  const { startsMs, readFor } = slowSource(500);
  await readFor(HOUR);
  expect(startsMs.length * 500).toBeLessThanOrEqual(HOUR / 100);
  expect(startsMs.length).toBeGreaterThan(50);
});

test("a costly source is reused for a tenth of its limit, and gets its look at the deadline", async () => {
  const { startsMs, readFor } = slowSource(4000, { sla: "1h" }, () => T0 - 45 * MINUTE);
  await readFor(26 * MINUTE);
  // After the deadline at 900 seconds it is late, and reused for 5 minutes.
  expect(startsMs.map((ms) => ms / 1000)).toEqual([0, 20, 380, 740, 905, 1205, 1505]);
});

test("a cacheTtl that is given is kept, whatever a check costs", async () => {
  const { startsMs, readFor } = slowSource(2000, { cacheTtl: "8s" });
  await readFor(40_000);
  expect(startsMs).toEqual([0, 10_000, 20_000, 30_000]);
});

test("a source that always times out backs off to a tenth of the time", async () => {
  const { startsMs, readFor } = slowSource(HOUR);
  await readFor(4 * HOUR);
  const gapsMs = startsMs.slice(1).map((ms, at) => ms - startsMs[at]);
  expect(gapsMs[0]).toBe(35_000);
  expect(startsMs.length * 30_000).toBeLessThanOrEqual((4 * HOUR) / 10);
  expect(Math.max(...gapsMs)).toBeLessThan(6 * MINUTE);
});

test("a cacheTtl that is given bounds failures too", async () => {
  const { startsMs, readFor } = slowSource(HOUR, { cacheTtl: "10m" });
  await readFor(25 * MINUTE);
  expect(startsMs).toEqual([0, 10.5 * MINUTE, 21 * MINUTE]);
});

test("a source that was late when it was read stays late during a slow check", async () => {
  const { only, readFor } = slowSource(3000, {}, () => T0 - 2.5 * HOUR);
  await readFor(5000);
  await after(MINUTE);
  expect(await after(1000, only("a"))).toMatchObject({ status: "warning", problem: null });
});

function frozenMidCheck() {
  const { calls, read } = manualRead();
  const made = instance({ now: () => Date.now(), sources: { a: { sla: "2h", read } } });
  async function freeze() {
    await after(1000, made.freshness.load());
    vi.setSystemTime(Date.now() + HOUR);
  }
  return { ...made, calls, freeze };
}

test("a process that wakes does not take an old answer for a new one", async () => {
  const { freshness, only, calls, freeze } = frozenMidCheck();
  await freeze();
  await after(0, calls[0].resolve(T0));
  expect((await freshness.peek()).sources[0].measuredAt).toBe(iso(T0));
  const next = only("a");
  await after(0);
  calls[1].resolve(T0 + HOUR);
  expect((await next).asOf).toBe(iso(T0 + HOUR));
});

test("a process that wakes does not wait for a check from before, nor blame the source for it", async () => {
  const { only, calls, freeze, errors } = frozenMidCheck();
  await freeze();
  const next = only("a");
  await after(0);
  calls[1].resolve(T0 + HOUR);
  expect((await next).status).toBe("fresh");
  await after(30_000);
  expect([errors, vi.getTimerCount()]).toEqual([[], 0]);
});

test("a statement that itself blocks the process past its timeout is reported, and backs off", async () => {
  const { database } = memory("CREATE TABLE a (at)");
  const query = vi.fn(() => (vi.setSystemTime(Date.now() + 40_000), new Promise(() => {})));
  const { freshness, only, errors } = instance({
    now: () => Date.now(),
    database: { ...database, query },
    sources: { a: { sla: "2h", column: "at" } },
  });
  const reasons = [];
  for (let loads = 0; loads < 2; loads++) {
    await after(30_000, only("a"));
    reasons.push((await after(0, freshness.peek())).sources[0].problem.reason);
  }
  expect(reasons).toEqual(["checking", "timeout"]);
  expect(errors).toMatchObject([{ reason: "timeout" }]);
  query.mockClear();
  await after(1000, only("a"));
  expect(query).not.toHaveBeenCalled();
});

test("waitUntil is given work that ends with the check", async () => {
  const { freshness, calls } = frozenMidCheck();
  const ended = vi.fn();
  await after(1000, freshness.load({}, { waitUntil: (work) => void work.then(ended) }));
  expect(ended).not.toHaveBeenCalled();
  await after(0, calls[0].resolve(T0));
  expect(ended).toHaveBeenCalledOnce();
});
