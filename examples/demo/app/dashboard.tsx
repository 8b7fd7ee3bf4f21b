import { useQuery } from "@tanstack/react-query";
import { FreshnessBadge, FreshnessTile, StaleBanner } from "freshness-kit";
import type { ComponentType } from "react";
import type { ChartName, Charts } from "../server/charts";
import { api } from "./api";
import { BestSellersChart, ProfitChart, RevenueChart, StockChart, type ChartProps } from "./charts";
import { WORKSPACES, workspaces, type Workspace } from "./shop";

interface Shown {
  workspace: Workspace;
  charts?: Partial<Charts>;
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
        <Card {...shown} name="revenue" title="Revenue" source="orders" Chart={RevenueChart} />
        <Card
          {...shown}
          name="sellers"
          title="Best sellers"
          source="best_sellers"
          Chart={BestSellersChart}
        />
        <Card {...shown} name="stock" title="In stock" source="inventory" Chart={StockChart} />
        <Card {...shown} name="profit" title="Profit" source="finance" Chart={ProfitChart} />
      </div>
    </main>
  );
}

interface CardProps<Name extends ChartName> extends Shown {
  name: Name;
  title: string;
  source: string;
  Chart: ComponentType<ChartProps<Name>>;
}

function Card<Name extends ChartName>(props: CardProps<Name>) {
  const { workspace, charts, name, title, source, Chart } = props;
  const queryKey = ["chart", workspace, name];
  const { data, isPending } = useQuery({
    queryKey,
    queryFn: () => api<Charts[Name]>(workspace, `charts/${name}`),
    initialData: () => charts?.[name] as Charts[Name] | undefined,
    // No timer: the tile has its query fetched again when its source changes.
    staleTime: Infinity,
  });
  return (
    <section aria-label={title}>
      <FreshnessTile sources={source} queryKeys={[queryKey]} className="card">
        {({ state, isBehind, coverage }) => (
          <>
            <header>
              <h2>{title}</h2>
              {/* In trouble, the tile has a badge of its own. */}
              {state === "fresh" && !isBehind && <FreshnessBadge sources={source} compact />}
            </header>
            {data?.length ? (
              <Chart rows={data} coverage={coverage} />
            ) : (
              <p className="empty">{isPending ? "Loading…" : "No data yet."}</p>
            )}
          </>
        )}
      </FreshnessTile>
    </section>
  );
}
