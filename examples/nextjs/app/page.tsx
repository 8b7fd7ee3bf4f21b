import { FreshnessBadge, StaleBanner } from "freshness-kit";
import { connection } from "next/server";
import { freshness, pool } from "@/lib/freshness";
import { LiveFreshness } from "./live-freshness";

export default async function Sales() {
  await connection(); // Render for each request, not once at build time.
  const snapshot = await freshness.load({ dashboard: "sales" });
  const { rows } = await pool.query<{ count: string }>("SELECT count(*) FROM orders");
  return (
    <LiveFreshness snapshot={snapshot}>
      <h1>Sales</h1>
      <StaleBanner />
      <p>{rows[0].count} orders</p>
      <FreshnessBadge />
    </LiveFreshness>
  );
}
