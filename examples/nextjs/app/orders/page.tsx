import { FreshnessBadge, StaleBanner } from "freshness-kit";
import { connection } from "next/server";
import { Suspense } from "react";
import { freshness } from "@/lib/freshness";
import { countOrders } from "@/lib/orders";
import { LiveFreshness } from "./live-freshness";

export default function Page() {
  return (
    <Suspense fallback="Loading…">
      <Orders />
    </Suspense>
  );
}

async function Orders() {
  await connection();
  // Freshness first, and outside every cache. The page's data is then at least as new as it says.
  const snapshot = await freshness.load({ dashboard: "sales" });
  const orders = snapshot.sources.find(({ id }) => id === "orders");
  const count = await countOrders(orders?.revision);
  return (
    <LiveFreshness snapshot={snapshot}>
      <StaleBanner />
      <p>{count} orders</p>
      <FreshnessBadge />
    </LiveFreshness>
  );
}
