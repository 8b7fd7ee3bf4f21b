import fc from "fast-check";
import { expect, test } from "vitest";
import { cadenceOf } from "../../packages/insights/cadence.js";
import { parseSla } from "../../packages/server/sla/sla.js";
import { HOUR, MINUTE } from "../server/support.js";

const DAY = 24 * HOUR;
const MONDAY = Date.parse("2026-06-01T00:00:00Z");
const every = (gapMs, count, startMs = MONDAY + 6 * HOUR) =>
  Array.from({ length: count }, (_, at) => startMs + at * gapMs);
const except = (days, instants) =>
  instants.filter((ms) => !days.includes(new Date(ms).getUTCDay()));
const withRows = (loads) => loads.flatMap((ms) => every(20, 300, ms));
const jittered = (loads, byMs) => loads.map((ms, at) => ms + ((at * 7) % 10) * (byMs / 10));
const onWeekdays = (warnAfter, days = ["mon", "tue", "wed", "thu", "fri"]) => ({
  warnAfter,
  businessHours: { days },
});

test.each([
  ["every second", every(1000, 5000), "streaming", "5m"],
  ["every 10 minutes", every(10 * MINUTE, 200), "streaming", "15m"],
  ["hourly", every(HOUR, 100), "hourly", "90m"],
  ["hourly, up to 15 minutes late", jittered(every(HOUR, 100), 15 * MINUTE), "hourly", "2h"],
  ["hourly, with many rows in each load", withRows(every(HOUR, 20)), "hourly", "90m"],
  ["hourly, with an outage", every(HOUR, 100).toSpliced(40, 20), "hourly", "90m"],
  ["hourly, after a dead month", [MONDAY - 30 * DAY, ...every(HOUR, 100)], "hourly", "90m"],
  [
    "hourly, beside rows from years ago",
    [0, MONDAY - 900 * DAY, MONDAY - 400 * DAY, ...every(HOUR, 100)],
    "hourly",
    "90m",
  ],
  ["daily", every(DAY, 30), "daily", "26h"],
  ["daily, three times", withRows(every(DAY, 3)), "daily", "26h"],
  ["daily, twice", withRows(every(DAY, 2)), "daily", "26h"],
  ["daily, with a missed load", every(DAY, 30).toSpliced(8, 1), "daily", "26h"],
  ["every third day", every(3 * DAY, 6), "other", "74h"],
  ["weekly", every(7 * DAY, 10), "weekly", "8d"],
  ["every 6 hours", every(6 * HOUR, 40), "other", "8h"],
  ["daily on weekdays", except([0, 6], every(DAY, 30)), "daily", onWeekdays("26h")],
  ["hourly on weekdays", except([0, 6], every(HOUR, 250)), "hourly", onWeekdays("90m")],
  [
    "daily from Tuesday to Saturday",
    except([0, 1], every(DAY, 30)),
    "daily",
    onWeekdays("26h", ["tue", "wed", "thu", "fri", "sat"]),
  ],
])("loads %s get a fitting limit", (_, instants, kind, sla) => {
  expect(cadenceOf(instants)).toMatchObject({ kind, sla });
});

test("says the cadence in words, and counts days in the table's zone", () => {
  const sydneyMornings = except([5, 6], every(DAY, 30, MONDAY + 20 * HOUR));
  expect(cadenceOf(sydneyMornings, { timeZone: "Australia/Sydney" })).toMatchObject({
    text: "about every 24 hours, except on Saturday and Sunday",
    sla: { ...onWeekdays("26h"), timeZone: "Australia/Sydney" },
  });
});

test.each([[[]], [every(DAY, 2)], [every(20, 1000)], [every(0, 50)]])(
  "suggests nothing from too little (%#)",
  (instants) => expect(cadenceOf(instants)).toBeNull(),
);

test("a steady schedule never crosses its suggested limit, whichever days it rests", () => {
  const schedule = fc.record({
    gapMs: fc.constantFrom(5 * MINUTE, 30 * MINUTE, HOUR, 4 * HOUR, DAY),
    days: fc.integer({ min: 15, max: 40 }),
    startMs: fc.integer({ min: MONDAY, max: MONDAY + 7 * DAY }),
    rests: fc.constantFrom([], [0], [0, 6], [5, 6], [0, 1], [0, 5, 6], [0, 2, 4, 6]),
  });
  fc.assert(
    fc.property(schedule, ({ gapMs, days, startMs, rests }) => {
      const loads = except(rests, every(gapMs, (days * DAY) / gapMs, startMs));
      const sla = parseSla(cadenceOf(loads).sla, []);
      const late = loads.filter((ms, at) => at > 0 && ms > sla.deadlines(loads[at - 1]).warnAtMs);
      expect(late).toEqual([]);
    }),
    { seed: 6, numRuns: 200 },
  );
});
