import { expect, test } from "vitest";
import { HOUR, instance, iso, memory, MINUTE, T0 } from "../support.js";

const FUTURE = { status: "unknown", asOf: null, problem: { reason: "future-timestamp" } };

test("a time seen in the future stays unknown when the clock catches up, until a new row", async () => {
  let read = () => T0 + 2 * HOUR;
  const { only, clock } = instance({ sources: { orders: { sla: "1h", read: () => read() } } });
  expect(await only("orders")).toMatchObject(FUTURE);

  clock.now += 2 * HOUR;
  expect(await only("orders")).toMatchObject(FUTURE);

  read = () => {
    throw new Error("down");
  };
  clock.now += MINUTE;
  expect((await only("orders")).problem.reason).toBe("query-failed");
  read = () => T0 + 2 * HOUR;
  clock.now += MINUTE;
  expect(await only("orders")).toMatchObject(FUTURE);

  read = () => clock.now;
  clock.now += MINUTE;
  expect((await only("orders")).status).toBe("fresh");
});

test("a store remembers a future time across a restart", async () => {
  const sources = { orders: { sla: "1h", read: () => T0 + 2 * HOUR } };
  const options = { store: memory().database, sources, wait: "30s" };
  const { freshness } = instance(options);
  await freshness.setup();
  await freshness.measure("orders");
  expect(await instance(options, { now: T0 + 2 * HOUR }).only("orders")).toMatchObject(FUTURE);
});

test.each([
  [5 * MINUTE, "fresh"],
  [5 * MINUTE + 1, "unknown"],
])("a record %i ms later than its own measurement is %s", async (aheadMs, status) => {
  const read = () => ({ asOf: iso(T0), measuredAt: iso(T0 - aheadMs) });
  const { only } = instance({ sources: { orders: { sla: "1h", read } } });
  expect((await only("orders")).status).toBe(status);
});

test.each([
  ["the same record", T0 - MINUTE],
  ["a new record", T0],
])("a clock that is an hour behind for a while, over %s, leaves no mark", async (_, newestMs) => {
  let asOf = T0 - MINUTE;
  const { only, clock } = instance({ sources: { orders: { sla: "2h", read: () => asOf } } });
  await only("orders");
  asOf = newestMs;
  const statuses = [];
  for (const offsetMs of [-HOUR, -HOUR + MINUTE, MINUTE, 2.5 * HOUR, 4 * HOUR]) {
    clock.now = T0 + offsetMs;
    statuses.push((await only("orders")).status);
  }
  expect(statuses).toEqual(["unknown", "unknown", "fresh", "warning", "stale"]);
});

test("a time that was seen in the future is never fresh, and still turns stale", async () => {
  const { only, clock } = instance({ sources: { orders: { sla: "2h", read: () => T0 + HOUR } } });
  const statuses = [];
  for (const hours of [0, 1, 2, 3.5, 5]) {
    clock.now = T0 + hours * HOUR;
    statuses.push((await only("orders")).status);
  }
  expect(statuses).toEqual(["unknown", "unknown", "unknown", "unknown", "stale"]);
});

test("a time that was seen in the future stays doubted through a reload of its table", async () => {
  let asOf = T0 + HOUR;
  const { only, clock } = instance({ sources: { orders: { sla: "2h", read: () => asOf } } });
  const reasons = [];
  for (asOf of [asOf, null, asOf]) {
    reasons.push((await only("orders")).problem?.reason);
    clock.now += HOUR;
  }
  expect(reasons).toEqual(["future-timestamp", "no-rows", "future-timestamp"]);
});
