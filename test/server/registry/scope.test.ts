import { expect, test } from "vitest";
import { instance, T0 } from "../support.js";

test.each([
  { dashboard: null },
  { dashboard: ["sales", "ops"] },
  { sources: null },
  { sources: 5 },
  { sources: { orders: "1" } },
])(
  "the scope %j, as a query parser gives it, is unknown in a well-formed snapshot",
  async (scope) => {
    const sources = { orders: { sla: "1h", read: () => T0 } };
    const { freshness } = instance({ sources, dashboards: { sales: ["orders"] } });
    const snapshot = await freshness.load(scope);
    expect(snapshot).toMatchObject({
      status: "unknown",
      dashboard: "dashboard" in scope ? expect.any(String) : null,
      sources: [{ id: expect.any(String), problem: { reason: "not-configured" } }],
    });
  },
);
