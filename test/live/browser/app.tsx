import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import {
  FreshnessBadge,
  FreshnessProvider,
  FreshnessTable,
  FreshnessTile,
  FreshnessTimeline,
  StaleBanner,
} from "../../../packages/react/index.js";

function Chart() {
  const { data } = useQuery({
    queryKey: ["chart"],
    queryFn: async () => (await fetch("/api/chart")).json(),
    retry: false,
    staleTime: Infinity,
    meta: { freshnessSources: ["orders"] },
  });
  return (
    <FreshnessTile style={{ margin: "24px 0", padding: 16 }}>
      <span id="chart">{data ?? "empty"}</span>
    </FreshnessTile>
  );
}

/** The page under test, drawn by the server and hydrated by the browser. */
export function App(props) {
  const [queryClient] = useState(() => new QueryClient());
  return (
    <QueryClientProvider client={queryClient}>
      <Dashboard {...props} />
    </QueryClientProvider>
  );
}

function Dashboard({ asOf, hasChart, history, ...props }) {
  return (
    <FreshnessProvider {...props}>
      <StaleBanner />
      <div style={{ overflow: "hidden", height: 40, transform: "scale(1)" }}>
        <p style={{ margin: 0 }}>
          <FreshnessBadge id="badge" />
        </p>
      </div>
      {hasChart && <Chart />}
      {asOf && <FreshnessBadge id="lone" asOf={asOf} sla="2h" />}
      {history && (
        <>
          <FreshnessTable />
          <FreshnessTimeline source={history.source} history={history} />
        </>
      )}
      <div style={{ position: "fixed", right: 0, bottom: 0 }}>
        <FreshnessBadge id="corner" compact />
      </div>
    </FreshnessProvider>
  );
}
