import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { FreshnessProvider, type Fetcher } from "freshness-kit";
import { createRoot } from "react-dom/client";
import { Sales } from "./sales";

const query = `query ($dashboard: String!) {
  freshness(dashboard: $dashboard) {
    version now dashboard tenant status worst
    sources {
      id label owner status asOf asOfDay lastLoadedAt measuredAt
      dueAt warnAt staleAt hasSla businessLimitMs problem { reason meaning }
      revision groups { count oldest { key asOf warnAt staleAt } }
      isThin upstream { id label } notice { text url from until }
    }
  }
}`;

const fetcher: Fetcher = async ({ dashboard, signal }) => {
  const response = await fetch("/graphql", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ query, variables: { dashboard } }),
    signal,
  });
  const { data, errors } = await response.json();
  if (errors) throw new Error(errors[0].message);
  return data.freshness;
};

createRoot(document.getElementById("app")!).render(
  <QueryClientProvider client={new QueryClient()}>
    <FreshnessProvider fetcher={fetcher} dashboard="sales">
      <Sales />
    </FreshnessProvider>
  </QueryClientProvider>,
);
