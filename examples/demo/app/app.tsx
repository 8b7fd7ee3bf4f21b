import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { FreshnessProvider, type FreshnessSnapshot } from "freshness-kit";
import type { Alert } from "freshness-kit/monitor";
import { useState } from "react";
import type { Charts } from "../server/charts";
import type { SimulationState } from "../simulation/controls";
import { Alerts } from "./alerts";
import { Controls } from "./controls";
import { Dashboard } from "./dashboard";
import type { Workspace } from "./shop";

/** The server renders all of it. After a switch there is only the workspace, and the page asks. */
export interface PageData {
  workspace: Workspace;
  snapshot?: FreshnessSnapshot;
  charts?: Partial<Charts>;
  alerts?: Alert[];
  simulation?: SimulationState;
}

export function App(rendered: PageData) {
  const [queryClient] = useState(() => new QueryClient());
  const [{ workspace, snapshot, charts, alerts, simulation }, setPage] = useState(rendered);

  function switchTo(next: Workspace) {
    history.replaceState(null, "", `?workspace=${next}`);
    setPage({ workspace: next });
  }

  return (
    <QueryClientProvider client={queryClient}>
      <FreshnessProvider
        snapshot={snapshot}
        dashboard="sales"
        tenant={workspace}
        endpoint="/api/freshness"
        headers={{ workspace }}
        pollInterval="3s"
      >
        <Dashboard workspace={workspace} charts={charts} onSwitch={switchTo} />
        <aside>
          <Controls workspace={workspace} initial={simulation} />
          <Alerts workspace={workspace} initial={alerts} />
        </aside>
      </FreshnessProvider>
    </QueryClientProvider>
  );
}
