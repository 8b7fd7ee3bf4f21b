import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { parseTime, parseTimestamp, textOrderOf } from "../../../packages/server/time/timestamp.js";
import shared from "../../cases/timestamps.json";
import { instance, iso } from "../support.js";

const NOON = "2026-06-15T12:00:00.000Z";

function read(value, timeZone) {
  const sources = { t: { sla: "2h", timeZone, read: () => value } };
  return instance({ sources }, { now: Date.parse(shared.now) }).only("t");
}

afterEach(() => vi.unstubAllEnvs());

describe.each(["UTC", "America/Los_Angeles", "Asia/Tokyo"])("in a process in %s", (zone) => {
  test.each(shared.cases)("$name", async ({ value, timeZone, expect: { reason, ...facts } }) => {
    vi.stubEnv("TZ", zone);
    expect(Intl.DateTimeFormat().resolvedOptions().timeZone).toBe(zone);
    expect(await read(value, timeZone)).toMatchObject(
      reason ? { status: "unknown", asOf: null, problem: { reason } } : { ...facts, problem: null },
    );
  });
});

test.each([
  new Date(NOON),
  1781524800000000000n,
  "1.7815248E9",
  "1781524800.000000",
  202606151200,
  "20260615T120000Z",
  "2026-06-15t12:00:00z",
  "2026-6-15 12:00",
  "2026.06.15 12:00:00",
  "2026-06-15T12:00:00,000Z",
  "2026-06-15 12:00 PM",
  "2026-06-15\u00a012:00:00\r\n",
  "2026-06-15 17:30:00+0530",
  "2026-06-15 14:00:00 +02:00",
  "2026-06-15 08:00:00.000 America/New_York",
  "2026-06-15T14:00:00+02:00[Europe/Berlin]",
  "2026-06-15 12:00:00 +0000 UTC",
  "Mon Jun 15 2026 14:00:00 GMT+0200 (Central European Summer Time)",
  "Mon, 15 Jun 2026 05:00:00 -0700",
  "June 15, 2026 12:00",
  "2026061512",
  "2026/06/15/12",
  "2026-06-15 12",
  "2026-06-15T14+02:00",
  "2026-06-15_12-00",
  "2026-06-15T12-00-00Z",
  "2026-06-15-12.00.00.000000",
  "20260615-120000",
  "20260615T12",
  "20260615120000Z",
  "dt=2026-06-15/hr=12",
  "dt=2026-06-15-12",
  "ts=2026-06-15 12%3A00%3A00",
  "year=2026/month=6/day=15/hour=12",
  "p2026061512",
  "scheduled__2026-06-15T12:00:00+00:00",
  "Mon Jun 15 14:00:00 2026 +0200",
  "Mon Jun 15 12:00:00 UTC 2026",
  "Mon Jun 15 14:00:00 +0200 2026",
  "Mon Jun 15 12:00:00.000 2026 UTC",
  "1781524800 +0200",
  "\\/Date(1781524800000)\\/",
  "15/Jun/2026:14:00:00 +0200",
  "15JUN2026:12:00:00",
  "15-JUN-2026 12.00.00.000000 PM +00:00",
  "2026-Jun-15 12:00:00",
  "Jun 15 2026 12:00:00:000PM",
  "June 15th, 2026 at 2:00:00\u202fPM UTC+2",
  "2026-06-15T12:00Z[UTC]",
  "2026-06-15 12:00:00 +0000 UTC m=+0.000012",
])("reads %s as noon", async (value) => {
  expect(await read(value)).toMatchObject({ asOf: NOON, asOfDay: null });
});

test.each(["dt=2026-06-15", "p20260615", "events_20260615", "orders$20260615", "2026_06_15"])(
  "reads the partition %s as a day",
  async (value) => {
    expect(await read(value)).toMatchObject({ asOfDay: "2026-06-15", problem: null });
  },
);

test.each([
  ["dt=2026-06-15/region=12", "not a date or time"],
  ["batch_20260615_17", "not a date or time"],
  ["id=1781524800", "not a date or time"],
  ["2026-06-15T12-05", "not a date or time"],
  ["2026-06-15-05:00", "not a date or time"],
  ["15-JUN-26", "not a date or time"],
  ["2026-06-15 13:00 PM", "does not exist"],
  ["2026-06-15 12:00:00+00 BC", "time zone is unknown"],
  ["2026-06-15 12:00:00 CST", "could mean several"],
  ["2026-06-15 12:00:00 Mars/Olympus", "time zone is unknown"],
  ["2026-06-15 12:00:00+25:00", "time zone is unknown"],
  ["15/06/2026", "could be swapped"],
  ["2026-06-15 25:00", "does not exist"],
  [20261345, "does not exist"],
  [123456789, "row id"],
  [-1781524800, "row id"],
  [2461207.5, "row id"],
  ["12:00:00", "not a date or time"],
  [undefined, "not a date or time"],
  [true, "not a date or time"],
  [NaN, "not a date or time"],
  [new Date(NaN), "not a date or time"],
  [{ timestamp: NOON }, "not a date or time"],
  ["9".repeat(1e6), "not a date or time"],
])("says why a value is unreadable (%#)", async (value, advice) => {
  expect((await read(value)).problem).toMatchObject({
    reason: "unreadable-timestamp",
    meaning: expect.stringContaining(advice),
  });
});

test.each([
  [0, "no-rows"],
  ["", "no-rows"],
  ["1970-01-01", "no-rows"],
  ["1970-01-01 09:00:00", "no-rows"],
  ["1969-12-31 16:00:00", "no-rows"],
  [new Date(0), "no-rows"],
  ["1900-01-01 00:00:00.000", "no-rows"],
  ["-infinity", "no-rows"],
  [99991231, "future-timestamp"],
  ["12026-01-01T00:00:00+00:00", "future-timestamp"],
  ["2026-06-15T18:05:00.001Z", "future-timestamp"],
])("takes %j for %s", async (value, reason) => {
  expect((await read(value)).problem.reason).toBe(reason);
});

test("a time that the clocks skipped is the moment of the change", async () => {
  expect((await read("2026-03-08 02:30", "America/New_York")).asOf).toBe(
    "2026-03-08T07:00:00.000Z",
  );
  expect((await read("2025-09-07", "America/Santiago")).asOf).toBe("2025-09-07T04:00:00.000Z");
});

test("a wall time is never read as later than it was", async () => {
  const zones = fc.constantFrom("Europe/London", "America/St_Johns", "Australia/Lord_Howe");
  const seconds = fc.integer({ min: 1_600_000_000, max: 1_780_000_000 });
  await fc.assert(
    fc.asyncProperty(zones, seconds, async (timeZone, second) => {
      const wall = new Date(second * 1000).toLocaleString("sv-SE", { timeZone });
      const { asOf } = await read(wall, timeZone);
      expect([0, 1800, 3600].map((early) => iso((second - early) * 1000))).toContain(asOf);
    }),
    { seed: 7, numRuns: 200 },
  );
});

test.each([
  ["2026-09-30 10:00:00", { kind: "by-time" }],
  ["20260930", { kind: "by-time" }],
  ["1781524800000", { kind: "by-time" }],
  ["dt=2026-09-30/hr=09", { kind: "by-time" }],
  ["2026-09-30T10:00:00Z", { kind: "same-zone", zone: "Z" }],
  ["2026-09-30 10:00:00 +02:00", { kind: "same-zone", zone: "+02:00" }],
  ["2026-09-30 10:00:00 +0000 UTC m=+0.1", { kind: "same-zone", zone: "+0000 UTC" }],
  ["Sep 30, 2026 10:00", { kind: "not-by-time" }],
  ["Wed, 30 Sep 2026 10:00:00 GMT", { kind: "not-by-time" }],
  ["2026-Oct-10 10:10", { kind: "not-by-time" }],
  ["2026-9-30", { kind: "not-by-time" }],
  ["2026-09-30 9:00", { kind: "not-by-time" }],
  ["2026-09-30 11:00 AM", { kind: "not-by-time" }],
  ["1.78E9", { kind: "not-by-time" }],
  ["pending", undefined],
])("tells how text such as %s sorts", (text, order) => {
  expect(textOrderOf(text)).toEqual(order);
});

test("a record's time in ISO form is read as any other time is, also where it is impossible", () => {
  const two = (max) => fc.nat(max).map((value) => String(value).padStart(2, "0"));
  const day = fc.constantFrom("00", "01", "28", "29", "30", "31", "32");
  const fraction = fc.constantFrom("", ".5", ".999", ".999999");
  const zone = fc.constantFrom("Z", "+00:00", "-09:30", "+14:00", "+14:60", "+19:00");
  const fields = fc.tuple(two(30), two(13), day, two(24), two(60), two(60), fraction, zone);
  const property = fc.property(fields, ([year, month, day, hour, minute, second, ...rest]) => {
    const text = `20${year}-${month}-${day}T${hour}:${minute}:${second}${rest.join("")}`;
    expect(parseTimestamp(text, "UTC"), text).toEqual(parseTime(text, "UTC"));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
