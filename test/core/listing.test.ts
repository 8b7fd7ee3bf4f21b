import fc from "fast-check";
import { expect, test } from "vitest";
import { listSources } from "../../packages/core/index.js";
import { fakeSnapshot } from "../../packages/core/testing.js";

test("the pages of a filter hold each source that it counts, once", () => {
  const source = fc.record({
    status: fc.constantFrom("fresh", "warning", "stale", "unknown", "paused"),
    owner: fc.constantFrom(null, "finance", "finance-ops"),
  });
  const show = fc.constantFrom("all", "not-fresh", "fresh", "warning", "stale", "unknown", "calm");
  fc.assert(
    fc.property(fc.array(source), show, fc.integer({ min: 1, max: 4 }), (fakes, show, size) => {
      const snapshot = fakeSnapshot(Object.fromEntries(fakes.entries()));
      const expected = Object.keys(fakes).filter((id) => {
        const { status, owner } = fakes[id];
        const filters = ["all", status === "paused" ? "calm" : status];
        return (
          owner === "finance" &&
          (show === "not-fresh" ? status !== "fresh" : filters.includes(show))
        );
      });
      const list = (page) => listSources(snapshot, { show, owner: "finance", page }, size);
      const pages = Array.from({ length: list(Infinity).page }, (_, at) => list(at + 1).ids);
      expect(pages.flat().sort()).toEqual(expected.sort());
      expect([list(1).total, list(1).counts[show]]).toEqual([expected.length, expected.length]);
    }),
    { seed: 15 },
  );
});

test("reference data is neither fresh nor a trouble, and comes last", () => {
  const { ids, counts } = listSources(fakeSnapshot({ a: { sla: "none" }, b: "fresh", c: "stale" }));
  expect([ids, counts.all, counts.fresh, counts["not-fresh"]]).toEqual([["c", "b", "a"], 3, 1, 1]);
});

test("a search finds every word, in the id or the label, and not in the owner", () => {
  const snapshot = fakeSnapshot({ fct_orders: { label: "Daily Sales" }, b: { owner: "sales" } });
  for (const search of ["sales", " SALES  fct "]) {
    expect(listSources(snapshot, { search }).ids).toEqual(["fct_orders"]);
  }
});

test("a query from an address may be anything, but a page size must be a count", () => {
  const snapshot = fakeSnapshot("stale");
  expect(listSources(snapshot, { show: "x", page: "-2", search: null }).ids).toEqual(["orders"]);
  expect(() => listSources(snapshot, {}, 0)).toThrow("pageSize: cannot use 0");
});
