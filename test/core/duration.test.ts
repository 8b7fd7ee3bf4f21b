import { expect, test } from "vitest";
import { adviseDuration, parseDuration } from "../../packages/core/duration.js";
import { parsePlainSla } from "../../packages/core/limits.js";
import { createFreshness } from "../../packages/server/index.js";

test.each([
  ["250ms", 250],
  ["90s", 90_000],
  ["15m", 900_000],
  ["15 mins", 900_000],
  ["1h30m", 5_400_000],
  ["1 hour, 30 minutes", 5_400_000],
  ["1.5h", 5_400_000],
  [" 26 hours ", 93_600_000],
  ["2\u00a0hrs", 7_200_000],
  ["2 Days", 172_800_000],
  ["1w", 604_800_000],
  ["1H30M", 5_400_000],
  ["5 MIN", 300_000],
  ["PT1M", 60_000],
  ["PT1.5H", 5_400_000],
  ["P1W", 604_800_000],
  ["P2DT12H", 216_000_000],
  ["2:00:00", 7_200_000],
  ["0:00:01.500000", 1500],
  ["1 day, 2:00:00", 93_600_000],
  ["1 days 02:00:00", 93_600_000],
  ["1.02:00:00", 93_600_000],
  ["datetime.timedelta(days=1, seconds=7200)", 93_600_000],
])("reads %j", (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each([
  5,
  "5",
  "",
  "h",
  "5x",
  "-5m",
  "1,5h",
  "1h30",
  "1 month",
  "2h later",
  "9999999d",
  null,
  "P",
  "PT",
  "-1 day, 23:00:00",
  "1:75:00",
])("refuses %j", (text) => {
  expect(parseDuration(text)).toBeNull();
});

test.each([
  ["1M", "months or minutes"],
  ["3 M", "months or minutes"],
  ["1M15d", "months or minutes"],
  ["P1M", "give days"],
  ["1mo", "give days"],
  ["1 year", "give days"],
  ["1:30", "hours or minutes"],
])("names what is unclear about %j, on the server and in a badge", (text, advice) => {
  const sources = { t: { sla: "1h", read: () => null } };
  expect(() => parsePlainSla(text, adviseDuration)).toThrow(advice);
  expect(() => createFreshness({ sources: { t: { ...sources.t, sla: text } } })).toThrow(advice);
  expect(() => createFreshness({ sources, cacheTtl: text })).toThrow(advice);
});
