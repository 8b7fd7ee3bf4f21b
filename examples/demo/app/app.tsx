import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { FreshnessProvider, type FreshnessSnapshot } from "freshness-kit";
import { useEffect, useState } from "react";
import type { LoadedCharts } from "../server/charts";
import type { AlertLog } from "../server/freshness";
import type { SimulationState } from "../simulation/controls";
import { Alerts } from "./alerts";
import { DemoBar, Simulation } from "./controls";
import { Dashboard } from "./dashboard";
import { toWorkspace, type Workspace } from "./shop";

/** The server renders all of it. After a switch there is only the workspace, and the page asks. */
export interface PageData {
  workspace: Workspace;
  snapshot?: FreshnessSnapshot;
  charts?: Partial<LoadedCharts>;
  alerts?: AlertLog;
  simulation?: SimulationState;
}

export function App(rendered: PageData) {
  const [queryClient] = useState(() => new QueryClient());
  const [{ workspace, snapshot, charts, alerts, simulation }, setPage] = useState(rendered);

  function switchTo(next: Workspace) {
    history.pushState(null, "", `?workspace=${next}`);
    setPage({ workspace: next });
  }

  useEffect(() => {
    function followAddress() {
      const named = new URLSearchParams(location.search).get("workspace");
      setPage({ workspace: toWorkspace(named) ?? "aurora" });
    }
    addEventListener("popstate", followAddress);
    return () => removeEventListener("popstate", followAddress);
  }, []);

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
        <Simulation workspace={workspace} initial={simulation}>
          <DemoBar />
          <Dashboard workspace={workspace} charts={charts} onSwitch={switchTo} />
        </Simulation>
        <Alerts workspace={workspace} initial={alerts} />
      </FreshnessProvider>
    </QueryClientProvider>
  );
}
