import { useQuery } from "@tanstack/react-query";
import { FreshnessBadge, StaleBanner } from "freshness-kit";
import "freshness-kit/styles.css";

async function fetchOrders(): Promise<{ count: string }> {
  const response = await fetch("/api/orders");
  if (!response.ok) throw new Error(`The server answered ${response.status}`);
  return response.json();
}

export function Sales() {
  const { data } = useQuery({
    queryKey: ["orders"],
    queryFn: fetchOrders,
    meta: { freshnessSources: ["orders"] },
    staleTime: Infinity, // The tag refetches it, when there is something new.
  });
  return (
    <>
      <h1>Sales</h1>
      <StaleBanner />
      <p>{data?.count ?? "…"} orders</p>
      <FreshnessBadge />
    </>
  );
}
