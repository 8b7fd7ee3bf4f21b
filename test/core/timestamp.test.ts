import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCommonTimestamp } from "../../packages/core/timestamp.js";
import { parseTimestamp } from "../../packages/server/time/timestamp.js";
import shared from "../cases/timestamps.json";

test.each([
  [20270101, "2027-01-01T00:00:00Z", "2027-01-01"],
  ["2027-01-01", "2027-01-01T00:00:00Z", "2027-01-01"],
  ["2027-01-01T20:11:08+00", "2027-01-01T20:11:08Z", null],
  ["2027-01-01 20:11:08 -0130", "2027-01-01T21:41:08Z", null],
  ["2027-01-01 20:11", "2027-01-01T20:11:00Z", null],
  ["1781524800", "2026-06-15T12:00:00Z", null],
  [1781524800500, "2026-06-15T12:00:00.500Z", null],
  [new Date(1781524800000), "2026-06-15T12:00:00Z", null],
])("a badge reads %s", (value, asOf, asOfDay) => {
  expect(parseCommonTimestamp(value)).toMatchObject({ asOfMs: Date.parse(asOf), asOfDay });
});

test.each([42, 0, null, undefined, "", "2026-02-30", "1970-01-01", new Date(NaN), [1781524800]])(
  "a badge finds no time in %j",
  (value) => {
    expect(parseCommonTimestamp(value)).toBeNull();
  },
);

test("a badge gives the server's answer or none, never another time", () => {
  const instant = fc.date({ min: new Date(-1e12), max: new Date(4e12), noInvalidDate: true });
  const iso = instant.map((date) => date.toISOString());
  const ending = fc.constantFrom(
    "",
    "Z",
    " UTC",
    "+02",
    "-0530",
    " PM",
    "+25",
    " Asia/Tokyo",
    "-1",
  );
  const value = fc.oneof(
    instant,
    fc.constantFrom(...shared.cases.map((each) => each.value)),
    fc.bigInt({ min: -10n, max: 10n ** 20n }),
    fc.double(),
    fc.tuple(iso, fc.nat(23), ending).map(([text, length, end]) => text.slice(0, length) + end),
    fc.tuple(iso, fc.nat(17)).map(([text, length]) => text.replace(/\D/g, "").slice(0, length)),
  );
  let answers = 0;
  fc.assert(
    fc.property(value, (each) => {
      const read = parseCommonTimestamp(each);
      if (read === null) return;
      answers++;
      expect(read).toEqual(parseTimestamp(each, "UTC"));
    }),
    { seed: 7, numRuns: 3000 },
  );
  expect(answers).toBeGreaterThan(500);
});
