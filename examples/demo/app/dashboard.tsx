import { useQuery } from "@tanstack/react-query";
import { FreshnessBadge, FreshnessTile, StaleBanner } from "freshness-kit";
import type { ComponentType } from "react";
import type { ChartName, LoadedCharts } from "../server/charts";
import { api } from "./api";
import {
  BestSellersChart,
  OrdersChart,
  ProfitChart,
  RefundsChart,
  StockChart,
  type ChartProps,
} from "./charts";
import { PipelineControls } from "./controls";
import { LABELS, WORKSPACES, workspaces, type Workspace } from "./shop";

interface Shown {
  workspace: Workspace;
  charts?: Partial<LoadedCharts>;
}

export function Dashboard({ onSwitch, ...shown }: Shown & { onSwitch: (to: Workspace) => void }) {
  return (
    <main>
      <header>
        <h1>Sales overview</h1>
        <fieldset className="switch" aria-label="Workspace">
          {workspaces.map((id) => (
            <label key={id}>
              <input
                type="radio"
                name="workspace"
                checked={id === shown.workspace}
                onChange={() => onSwitch(id)}
              />
              {WORKSPACES[id]}
            </label>
          ))}
        </fieldset>
        <FreshnessBadge />
      </header>
      <StaleBanner />
      <div className="cards">
        <Card {...shown} source="orders" Chart={OrdersChart} />
        <Card {...shown} source="best_sellers" Chart={BestSellersChart} />
        <Card {...shown} source="refunds" Chart={RefundsChart} />
        <Card {...shown} source="inventory" Chart={StockChart} />
        <Card {...shown} source="finance" Chart={ProfitChart} />
      </div>
    </main>
  );
}

interface CardProps<Name extends ChartName> extends Shown {
  source: Name;
  Chart: ComponentType<ChartProps<Name>>;
}

function Card<Name extends ChartName>({ workspace, charts, source, Chart }: CardProps<Name>) {
  const {
    data: chart,
    errorUpdateCount,
    refetch,
  } = useQuery({
    queryKey: ["chart", workspace, source],
    queryFn: () => api<LoadedCharts[Name]>(workspace, `charts/${source}`),
    initialData: () => charts?.[source] as LoadedCharts[Name] | undefined,
    // The tile says when its source has changed. A timer is only for after a failure.
    staleTime: Infinity,
    retry: false,
    refetchInterval: ({ state }) => state.status === "error" && 3000,
  });
  const withoutChart = errorUpdateCount > 0 ? "This chart could not be loaded." : "Loading…";
  return (
    <section aria-label={LABELS[source]}>
      <FreshnessTile
        sources={source}
        snapshot={chart?.snapshot}
        onNewData={() => refetch({ throwOnError: true })}
        badge={false}
        className="card"
      >
        {({ coverage }) => (
          <>
            <header>
              <h2>{LABELS[source]}</h2>
              <FreshnessBadge compact />
            </header>
            {chart?.data.length ? (
              <Chart rows={chart.data} coverage={coverage} />
            ) : (
              <p className="empty">{chart ? "No data yet." : withoutChart}</p>
            )}
            <PipelineControls source={source} />
          </>
        )}
      </FreshnessTile>
    </section>
  );
}
