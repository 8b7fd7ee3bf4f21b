import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { fromDbt } from "../../../../packages/server/importers/dbt/index.js";
import { HOUR, instance, iso, memory, MINUTE, T0 } from "../../support.js";
import { limit, manifest, metadata, model, source, UNSET } from "./project.js";

const run = (results, kind = "sources", version = 3) => ({
  metadata: metadata(kind, version),
  results,
});
const passed = (name, max_loaded_at) => ({
  unique_id: `source.shop.raw.${name}`,
  max_loaded_at,
  snapshotted_at: "2026-06-15T11:50:00.123456+00:00",
  status: "pass",
});

test.each([
  ["sources", 1],
  ["sources", 2],
  ["sources", 3],
  ["freshness", 0],
])("reads %s.json v%i with no database, and judges by our own clock", async (kind, version) => {
  const project = manifest(["orders", "empty", "failed", "missing"].map((name) => source(name)));
  const rows = [
    passed("orders", iso(T0 - 3 * HOUR)),
    passed("empty", "0001-01-01T00:00:00+00:00"),
    {
      unique_id: "source.shop.raw.failed",
      error: "password hunter2 refused",
      status: "runtime error",
    },
  ];
  const snapshot = await instance(
    fromDbt(project, { results: () => run(rows, kind, version) }),
  ).freshness.load();
  expect(snapshot.sources).toMatchObject([
    { status: "stale", measuredAt: "2026-06-15T11:50:00.123Z" },
    { status: "unknown", problem: { reason: "no-rows" } },
    { status: "unknown", problem: { reason: "query-failed" } },
    { status: "unknown", problem: { meaning: expect.stringContaining("has no result") } },
  ]);
  expect(JSON.stringify(snapshot)).not.toContain("hunter2");
});

test("loads the results once for all sources, and again when readings expire", async () => {
  const results = vi.fn(async () =>
    run(["a", "b"].map((name) => passed(name, iso(T0 - 15 * MINUTE)))),
  );
  const { freshness, clock, errors } = instance(
    fromDbt(manifest([source("a"), source("b")]), { results }),
  );
  expect((await freshness.load()).status).toBe("fresh");
  results.mockResolvedValue(run([], "run-results", 6));
  clock.now += MINUTE;
  expect((await freshness.load()).sources[1].problem.reason).toBe("query-failed");
  expect(errors[1].message).toMatch(/run_results.json.*target\/sources.json/);
  expect(results).toHaveBeenCalledTimes(2);
});

test.each([
  [undefined, "results: is missing"],
  [[null], "results.0: is empty"],
])("results of %j, which dbt never writes, are refused with their place", async (rows, cause) => {
  const { only, errors } = instance(fromDbt(manifest([source("a")]), { results: () => run(rows) }));
  expect((await only("a")).problem.reason).toBe("query-failed");
  expect(errors[0].message).toContain(`${cause}; this is not as dbt writes it`);
});

test("probes what dbt does not check, where a database is given", async () => {
  const { database } = memory(
    `CREATE TABLE mart (updated_at TEXT); INSERT INTO mart VALUES ('${iso(T0)}')`,
  );
  const project = manifest([
    model("mart", [], { relation_name: 'main."mart"', meta: { freshness: "1h" } }),
  ]);
  const status = async (options) =>
    (await instance(fromDbt(project, { results: () => run([]), ...options })).freshness.load())
      .status;
  expect([await status({}), await status({ database })]).toEqual(["unknown", "fresh"]);
});

test.each([
  [{ loaded_at_field: null }, "modified-time-only"],
  [{ meta: { freshness: { by: "region" } } }, "not-configured"],
  [{ meta: { freshness: { tenantColumn: "org" } } }, "not-configured"],
])("a result is no evidence for a source with %j", async (overrides, reason) => {
  const results = () => run([passed("a", iso(T0 - 15 * MINUTE))]);
  const { only } = instance(fromDbt(manifest([source("a", overrides)]), { results }));
  expect(await only("a")).toMatchObject({ status: "unknown", asOf: null, problem: { reason } });
});

test("gives dbt's verdict for any thresholds and age", async () => {
  const threshold = fc.oneof(
    fc.constantFrom(UNSET, null, undefined),
    fc.nat(4).map((count) => limit(count)),
    fc.constant(limit(90, "minute")),
    fc.constant(limit(1, "day")),
  );
  const age = fc
    .tuple(fc.integer({ min: 1, max: 50 }), fc.integer({ min: -1, max: 1 }))
    .map(([halves, ms]) => halves * 30 * MINUTE + ms);
  await fc.assert(
    fc.asyncProperty(threshold, threshold, age, async (warn_after, error_after, ageMs) => {
      const exceeds = (one) =>
        one?.period &&
        ageMs > one.count * { minute: MINUTE, hour: HOUR, day: 24 * HOUR }[one.period];
      const verdict = exceeds(error_after) ? "stale" : exceeds(warn_after) ? "warning" : "fresh";
      const project = manifest([source("a", { freshness: { warn_after, error_after } })]);
      const { only } = instance(
        fromDbt(project, { results: () => run([passed("a", iso(T0 - ageMs))]) }),
      );
      expect((await only("a")).status).toBe(verdict);
    }),
    { seed: 7, numRuns: 400 },
  );
});
