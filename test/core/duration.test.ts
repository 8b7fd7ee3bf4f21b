import { expect, test } from "vitest";
import { parseDuration } from "../../packages/core/duration.js";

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
])("reads %j", (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each([5, "5", "", "h", "5x", "-5m", "1,5h", "1h30", "1 month", "2h later", "9999999d", null])(
  "refuses %j",
  (text) => {
    expect(parseDuration(text)).toBeNull();
  },
);
