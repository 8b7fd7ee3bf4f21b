// Never run: the type checker is the test. It is a program of its own, since Register is global.
import { useQuery } from "@tanstack/react-query";
import { fakeSnapshot } from "../../../packages/core/testing.js";
import {
  FreshnessBadge,
  FreshnessProvider,
  FreshnessTable,
  FreshnessTile,
  FreshnessTimeline,
  StaleBanner,
  useFreshness,
} from "../../../packages/react/index.js";
import { createFreshness, type Database } from "../../../packages/server/index.js";

declare const database: Database;
const freshness = createFreshness({
  database,
  sources: { orders: { sla: "2h" }, stock: { sla: "2h" } },
  dashboards: { sales: ["orders"] },
});

declare module "../../../packages/react/index.js" {
  interface Register {
    freshness: typeof freshness;
  }
}

export function Right() {
  useFreshness("orders");
  useFreshness({ sources: ["orders", "stock"], snapshot: fakeSnapshot({ stock: "stale" }) });
  useQuery({ queryKey: [], meta: { freshnessSources: ["orders"], toast: true } });
  return (
    <FreshnessProvider dashboard="sales" fetcher={(request) => freshness.load(request)}>
      <StaleBanner sources={["orders", "stock"]} />
      <FreshnessTile sources="stock" />
    </FreshnessProvider>
  );
}

export function Misspelt() {
  // @ts-expect-error
  useFreshness("ordrs");
  // @ts-expect-error
  useFreshness({ sources: ["orders", "stok"] });
  // @ts-expect-error
  useQuery({ queryKey: [], meta: { freshnessSources: ["ordrs"] } });
  // @ts-expect-error
  fakeSnapshot({ ordrs: "stale" });
  // @ts-expect-error
  fakeSnapshot("stale", { dashboard: "sals" });
  return [
    // @ts-expect-error
    <FreshnessProvider key={1} dashboard="sals" />,
    // @ts-expect-error
    <FreshnessProvider key={2} sources="ordrs" />,
    // @ts-expect-error
    <FreshnessBadge key={3} sources="ordrs" />,
    // @ts-expect-error
    <StaleBanner key={4} sources={["ordrs"]} />,
    // @ts-expect-error
    <FreshnessTile key={5} sources="ordrs" />,
    // @ts-expect-error
    <FreshnessTable key={6} sources="ordrs" />,
    // @ts-expect-error
    <FreshnessTimeline key={7} source="ordrs" />,
  ];
}
