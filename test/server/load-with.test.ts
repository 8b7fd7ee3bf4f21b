import { expect, test } from "vitest";
import { ConfigError } from "../../packages/server/index.js";
import { HOUR, instance, iso, T0 } from "./support.js";

test("the snapshot is from before the query, so a load between them is not vouched for", async () => {
  let newestMs = T0 - 9 * HOUR;
  const { freshness } = instance({ sources: { orders: { sla: "2h", read: () => newestMs } } });
  const loaded = await freshness.loadWith({ sources: ["orders"] }, async () => {
    newestMs = T0;
    await freshness.measure("orders");
    return "rows";
  });
  expect(loaded).toMatchObject({
    data: "rows",
    snapshot: { status: "stale", sources: [{ asOf: iso(T0 - 9 * HOUR) }] },
  });
});

test("a query that is already running is refused, and a query's own error is passed on", async () => {
  const { freshness } = instance({ sources: { orders: { sla: "2h", read: () => T0 } } });
  await expect(freshness.loadWith({}, Promise.resolve("rows"))).rejects.toThrow(ConfigError);
  const failure = new Error("no rows");
  await expect(freshness.loadWith({}, () => Promise.reject(failure))).rejects.toBe(failure);
});
