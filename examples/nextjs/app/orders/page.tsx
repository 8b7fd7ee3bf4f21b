import { FreshnessTile, StaleBanner } from "freshness-kit";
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
  // Outside the cache, since it also tells the page the time.
  const snapshot = await freshness.load({ dashboard: "sales" });
  const orders = await countOrders();
  return (
    <LiveFreshness snapshot={snapshot}>
      <StaleBanner />
      <FreshnessTile snapshot={orders.snapshot}>
        <p>{orders.data} orders</p>
      </FreshnessTile>
    </LiveFreshness>
  );
}
