// Never run: the type checker is the test.
import { fromDbt } from "../../packages/server/importers/dbt/index.js";
import { createFreshness, discoverSources, type Database } from "../../packages/server/index.js";

declare const database: Database;
declare const fromRequest: string;

const typed = createFreshness({
  database,
  sources: { orders: { sla: "2h" }, stock: { sla: "2h" } },
  dashboards: { sales: ["orders"] },
});
await typed.load({ dashboard: "sales" });
await typed.load({ sources: ["orders", "stock"] });
await typed.load({ dashboard: fromRequest });
await typed.peek({ sources: [fromRequest] });
await typed.measure(fromRequest);
// @ts-expect-error A misspelt dashboard.
await typed.load({ dashboard: "sale" });
// @ts-expect-error A misspelt source.
await typed.load({ sources: ["orders", "stok"] });
// @ts-expect-error A misspelt source.
await typed.measure("order");

// @ts-expect-error A misspelt source.
await typed.loadWith({ sources: ["ordrs"] }, () => 1);
(await typed.loadWith({ dashboard: "sales" }, async () => 1)).data satisfies number;

createFreshness({
  database,
  sources: {
    sync: { sla: "1h" },
    orders: { sla: "2h", syncedBy: "sync", quietFor: null },
    sales: { sla: "2h", dependsOn: ["orders", "sync"] },
    // @ts-expect-error A misspelt source.
    returns: { sla: "2h", dependsOn: "ordres" },
    // @ts-expect-error A misspelt source.
    refunds: { sla: "2h", syncedBy: "snyc", quietFor: "7d" },
    // @ts-expect-error Two origins.
    stock: { sla: "2h", column: "at", query: "SELECT 1" },
    // @ts-expect-error Two origins.
    rates: { sla: "2h", column: "at", read: () => null },
  },
});

const dbt = fromDbt({});
const withDbt = createFreshness({
  database,
  sources: { ...dbt.sources, own: { sla: "2h" } },
  dashboards: { ...dbt.dashboards, mixed: ["own", "imported"] },
});
await withDbt.load({ dashboard: "an_exposure" });

const discovered = createFreshness({
  database,
  sources: { ...(await discoverSources(database)), own: { sla: "2h" } },
  dashboards: { mixed: { own: true, imported: "15m" } },
});
await discovered.record("imported");
