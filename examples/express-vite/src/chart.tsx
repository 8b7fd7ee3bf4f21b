import { FreshnessBadge, FreshnessTile, type FreshnessSnapshot } from "freshness-kit";
import useSWR from "swr";
import { Badge } from "./ui/badge";
import { Bars, type Bar } from "./ui/bars";
import { Card } from "./ui/card";

async function fetchBars([url]: string[]): Promise<{ data: Bar[]; snapshot: FreshnessSnapshot }> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The server answered ${response.status}`);
  return response.json();
}

const badge = (
  <FreshnessBadge asChild compact>
    <Badge className="data-[status=stale]:border-destructive data-[status=stale]:text-destructive" />
  </FreshnessBadge>
);

export function Chart({ by, workspace }: { by: string; workspace: string }) {
  const { data: orders, mutate } = useSWR([`/api/orders/${by}`, workspace], fetchBars);
  return (
    <FreshnessTile snapshot={orders?.snapshot} onNewData={() => mutate()} badge={false}>
      <Card title={`By ${by}`} action={badge}>
        {orders && <Bars bars={orders.data} />}
      </Card>
    </FreshnessTile>
  );
}
