import { FreshnessBadge, FreshnessProvider, StaleBanner, useFreshness } from "freshness-kit";
import { statusAt, type FreshnessSnapshot, type Status } from "freshness-kit/core";
import { createMonitor, webhook } from "freshness-kit/monitor";
import { postgres } from "freshness-kit/postgres";
import { createFreshness, createHandler } from "freshness-kit/server";
import { fakeSnapshot } from "freshness-kit/testing";
import "freshness-kit/styles.css";
import pg from "pg";

const freshness = createFreshness({
  database: postgres(new pg.Pool()),
  sources: { orders: { sla: "2h", column: "updated_at" }, inventory: { sla: "26h" } },
  dashboards: { sales: ["orders", "inventory"], ops: { orders: "15m" } },
});

const snapshot: FreshnessSnapshot = await freshness.load({ dashboard: "sales" });
await freshness.load({ sources: ["orders"] });
await freshness.record("inventory", { asOf: new Date() });
createMonitor(freshness, { notify: webhook({ url: "https://example.com/", secret: "s" }) });

export const handler: (request: Request) => Promise<Response> = createHandler(freshness, {
  public: true,
});
export const status: Status = statusAt(snapshot.sources[0]!, Date.now());

// Exported, so that its inferred type must be one that a consumer's declarations can name.
export { freshness };

export function Page() {
  const { ageText } = useFreshness("orders");
  return (
    <FreshnessProvider snapshot={fakeSnapshot({ orders: "stale" })} endpoint="/api/freshness">
      <StaleBanner dismissible />
      <FreshnessBadge sources="orders" title={ageText ?? ""} />
    </FreshnessProvider>
  );
}

// @ts-expect-error a misspelt dashboard
await freshness.load({ dashboard: "sails" });
// @ts-expect-error a misspelt source
await freshness.load({ sources: ["order"] });
// @ts-expect-error a misspelt source
await freshness.measure("order");
// @ts-expect-error a misspelt source
await freshness.record("inventry");
// @ts-expect-error a misspelt source in a dashboard's list
createFreshness({ sources: { orders: { sla: "2h" } }, dashboards: { sales: ["order"] } });
// @ts-expect-error a misspelt source among a dashboard's limits
createFreshness({ sources: { orders: { sla: "2h" } }, dashboards: { sales: { order: "1h" } } });
// @ts-expect-error a misspelt option
createFreshness({ sources: { orders: { sla: "2h", colum: "updated_at" } } });
