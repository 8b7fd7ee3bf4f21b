import fc from "fast-check";
import { expect, test } from "vitest";
import { formatAge } from "../../packages/core/index.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

test.each([
  [-4 * MINUTE, "just now"],
  [MINUTE - 1, "just now"],
  [MINUTE, "1 minute ago"],
  [2 * HOUR - 1, "119 minutes ago"],
  [2 * HOUR, "2 hours ago"],
  [48 * HOUR - 1, "47 hours ago"],
  [48 * HOUR, "2 days ago"],
  [400 * 24 * HOUR, "400 days ago"],
])("an age of %i ms is %s", (ageMs, text) => {
  expect(formatAge(ageMs)).toBe(text);
});

test("follows the locale", () => {
  expect([formatAge(3 * HOUR, "de"), formatAge(0, "de")]).toEqual(["vor 3 Stunden", "jetzt"]);
  expect(formatAge(3 * HOUR)).toBe("3 hours ago");
});

test.each([NaN, undefined, null])("does not call a missing age (%s) just now", (ageMs) => {
  expect(() => formatAge(ageMs)).toThrow(RangeError);
});

test("the text always covers more than half of the age", () => {
  const unitMs = { minute: MINUTE, hour: HOUR, day: 24 * HOUR };
  fc.assert(
    fc.property(fc.integer({ min: MINUTE, max: 500 * HOUR }), (ageMs) => {
      const [, count, unit] = /^(\d+) (minute|hour|day)/.exec(formatAge(ageMs));
      expect(count * unitMs[unit]).toBeLessThanOrEqual(ageMs);
      expect(count * unitMs[unit]).toBeGreaterThan(ageMs / 2);
    }),
    { seed: 7 },
  );
});
