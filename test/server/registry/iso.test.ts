import fc from "fast-check";
import { expect, test } from "vitest";
import { isoOf } from "../../../packages/server/registry/iso.js";

test("an instant is written as toISOString writes it", () => {
  const property = fc.property(fc.date({ noInvalidDate: true }), (date) => {
    expect(isoOf(date.getTime())).toBe(date.toISOString());
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
