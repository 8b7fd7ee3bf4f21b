import fc from "fast-check";
import { expect, test } from "vitest";
import { renewed } from "../../packages/server/store/renewal.js";
import { heirOf, isOver } from "../../packages/server/store/succession.js";
import { HOUR, MINUTE, T0 } from "../server/support.js";

const step = fc.record({
  name: fc.constantFrom("", "", "shop", "blog"),
  digest: fc.constantFrom("a", "b"),
  place: fc.constantFrom("x", "y"),
  kind: fc.constantFrom("app", "app", "one-shot"),
  afterMs: fc.constantFrom(0, MINUTE, HOUR, 30 * HOUR, -HOUR),
});

test("history passes only from what is over, to an app, and never away from a name", () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 30 }), (steps) => {
      const stored = new Map();
      let nowMs = T0;
      for (const { afterMs, ...meaning } of steps) {
        nowMs += afterMs;
        const key = JSON.stringify(meaning);
        const name = meaning.kind === "app" ? meaning.name : "";
        const renewal = { ...meaning, name, key, source: "orders", site: null, retentionMs: HOUR };
        stored.set(key, renewed(stored.get(key), renewal, undefined, nowMs));
        const all = [...stored.values()];
        const passed = all
          .map((one) => [one, heirOf(one, all, nowMs)])
          .filter(([one, heir]) => one !== heir);
        for (const [one, heir] of passed) {
          expect([isOver(one, nowMs), heir.kind]).toEqual([true, "app"]);
          expect([heir.name, ""]).toContain(one.name);
          expect(heirOf(one, all.toReversed(), nowMs)).toBe(heir);
        }
      }
    }),
    { seed: 7, numRuns: 200 },
  );
});
