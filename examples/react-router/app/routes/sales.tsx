import { FreshnessBadge, FreshnessProvider, StaleBanner } from "freshness-kit";
import { useRevalidator } from "react-router";
import { freshness, pool } from "../freshness.server";
import type { Route } from "./+types/sales";

export async function loader() {
  const snapshot = await freshness.load({ dashboard: "sales" });
  const { rows } = await pool.query<{ count: string }>("SELECT count(*) FROM orders");
  return { snapshot, count: rows[0].count };
}

export default function Sales({ loaderData: { snapshot, count } }: Route.ComponentProps) {
  const { revalidate } = useRevalidator();
  return (
    <FreshnessProvider snapshot={snapshot} endpoint="/api/freshness" onNewData={revalidate}>
      <h1>Sales</h1>
      <StaleBanner />
      <p>{count} orders</p>
      <FreshnessBadge />
    </FreshnessProvider>
  );
}
