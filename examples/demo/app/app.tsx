import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { FreshnessProvider, type FreshnessSnapshot } from "freshness-kit";
import type { Alert } from "freshness-kit/monitor";
import { useState } from "react";
import type { SimulationState } from "../simulation/controls";
import { Alerts } from "./alerts";
import { Controls } from "./controls";
import { Dashboard, type Charts } from "./dashboard";

export interface PageData {
  snapshot: FreshnessSnapshot;
  charts: Charts;
  alerts: Alert[];
  simulation: SimulationState;
}

export function App({ snapshot, charts, alerts, simulation }: PageData) {
  const [queryClient] = useState(() => new QueryClient());
  return (
    <QueryClientProvider client={queryClient}>
      <FreshnessProvider snapshot={snapshot} endpoint="/api/freshness" pollInterval="3s">
        <Dashboard charts={charts} />
        <aside>
          <Controls initial={simulation} />
          <Alerts initial={alerts} />
        </aside>
      </FreshnessProvider>
    </QueryClientProvider>
  );
}
