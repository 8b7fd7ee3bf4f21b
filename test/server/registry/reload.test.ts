import { expect, test, vi } from "vitest";
import { runtimeOf } from "../../../packages/server/runtime.js";
import { HOUR, instance, iso, manualRead, memory, T0 } from "../support.js";

function running(options) {
  const made = instance(options);
  return { ...made, define: (next) => runtimeOf(made.freshness).define({ ...options, ...next }) };
}

test("a source keeps its reading under a new limit and name", async () => {
  const read = vi.fn(() => T0 - HOUR);
  const { only, define } = running({ sources: { a: { sla: "2h", read } } });
  await only("a");
  define({ sources: { a: { sla: "10m", label: "A", read } } });
  expect(await only("a")).toMatchObject({ status: "stale", label: "A" });
  expect(read).toHaveBeenCalledTimes(1);
});

test("sources and dashboards come and go", async () => {
  const source = { sla: "2h", read: () => T0 };
  const { freshness, only, define } = running({ sources: { a: source } });
  await only("a");
  define({ sources: { b: source }, dashboards: { sales: ["b"] } });
  expect((await only("a")).problem.reason).toBe("not-configured");
  expect(await freshness.load({ dashboard: "sales" })).toMatchObject({
    status: "fresh",
    worst: "b",
  });
});

test("bad options change nothing", async () => {
  const { only, define } = running({ sources: { a: { sla: "2h", read: () => T0 } } });
  expect(() => define({ sources: { a: { sla: "soon" } } })).toThrow("sources.a.sla");
  expect((await only("a")).status).toBe("fresh");
});

const table = (atMs) =>
  memory(`CREATE TABLE a (t, u); INSERT INTO a VALUES (${atMs}, ${T0 - 9 * HOUR})`).database;

test.each([
  ["column", { column: "u" }],
  ["database", { database: table(T0 - 9 * HOUR) }],
  ["function", { column: undefined, read: () => T0 - 9 * HOUR }],
])("a reading does not pass to a source with another %s", async (_, change) => {
  const a = { sla: "2h", column: "t" };
  const { freshness, only, define } = running({ database: table(T0), sources: { a }, wait: "30s" });
  expect((await only("a")).status).toBe("fresh");
  define({ sources: { a: { ...a, ...change } } });
  expect((await freshness.peek()).status).toBe("unknown");
  expect((await only("a")).status).toBe("stale");
});

// old read   |--------------| T0, dropped
// reload          ^
test("the answer of a function that was replaced meanwhile counts for nothing", async () => {
  const { calls, read } = manualRead();
  const { only, define } = running({ sources: { a: { sla: "2h", read } }, wait: "30s" });
  const waiting = only("a");
  await vi.waitFor(() => expect(calls).toHaveLength(1));
  define({ sources: { a: { sla: "2h", read: () => T0 - 9 * HOUR } } });
  calls[0].resolve(T0);
  expect((await waiting).status).toBe("unknown");
  expect(await only("a")).toMatchObject({ status: "stale", asOf: iso(T0 - 9 * HOUR) });
});
