import { useQuery } from "@tanstack/react-query";
import { FreshnessBadge, StaleBanner } from "freshness-kit";
import type { ComponentType } from "react";
import type { ChartName, Point } from "../server/charts";
import { api } from "./api";
import { ProfitChart, RevenueChart, StockChart } from "./charts";

export type Charts = { [Name in ChartName]?: Point[] };

export function Dashboard({ charts }: { charts: Charts }) {
  return (
    <main>
      <header>
        <h1>Sales overview</h1>
        <FreshnessBadge />
      </header>
      <StaleBanner />
      <div className="cards">
        <Card name="revenue" title="Revenue" source="orders" Chart={RevenueChart} charts={charts} />
        <Card name="stock" title="In stock" source="inventory" Chart={StockChart} charts={charts} />
        <Card name="profit" title="Profit" source="finance" Chart={ProfitChart} charts={charts} />
      </div>
    </main>
  );
}

interface CardProps {
  name: ChartName;
  title: string;
  source: string;
  Chart: ComponentType<{ points: Point[] }>;
  charts: Charts;
}

function Card({ name, title, source, Chart, charts }: CardProps) {
  const { data } = useQuery({
    queryKey: ["chart", name],
    queryFn: () => api<Point[]>(`charts/${name}`),
    initialData: charts[name],
    // No timer: the provider refetches a tagged query when its source has newer data.
    meta: { freshnessSources: [source] },
    staleTime: Infinity,
  });
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <FreshnessBadge sources={source} />
      </header>
      {data?.length ? <Chart points={data} /> : <p className="empty">No data to show.</p>}
    </section>
  );
}
