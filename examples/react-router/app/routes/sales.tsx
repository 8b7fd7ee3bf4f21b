import { FreshnessBadge, FreshnessProvider, StaleBanner } from "freshness-kit";
import { useRevalidator } from "react-router";
import { freshness, pool } from "../freshness.server";
import type { Route } from "./+types/sales";

export const loader = () =>
  freshness.loadWith({ dashboard: "sales" }, async () => {
    const { rows } = await pool.query<{ count: string }>("SELECT count(*) FROM orders");
    return rows[0].count;
  });

export default function Sales({ loaderData: { data, snapshot } }: Route.ComponentProps) {
  const { revalidate } = useRevalidator();
  return (
    <FreshnessProvider snapshot={snapshot} endpoint="/api/freshness" onNewData={revalidate}>
      <h1>Sales</h1>
      <StaleBanner />
      <p>{data} orders</p>
      <FreshnessBadge />
    </FreshnessProvider>
  );
}
