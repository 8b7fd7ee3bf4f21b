import { ApolloClient, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { ApolloProvider, useQuery as useApolloQuery } from "@apollo/client/react";
import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { createTRPCClient, httpBatchLink } from "@trpc/client";
import { createTRPCOptionsProxy } from "@trpc/tanstack-react-query";
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import useSWR, { mutate as mutateKey } from "swr";
import { FreshnessBadge, FreshnessProvider, FreshnessTile } from "../../../packages/react/index.js";

const queryClient = new QueryClient({ defaultOptions: { queries: { retry: false } } });
const apollo = new ApolloClient({ link: new HttpLink(), cache: new InMemoryCache() });
const trpc = createTRPCOptionsProxy({
  client: createTRPCClient({ links: [httpBatchLink({ url: "/trpc" })] }),
  queryClient,
});

const ORDERS = gql`
  query ($tenant: String!, $isHealthy: Boolean) {
    orders(tenant: $tenant, isHealthy: $isHealthy) {
      data
      snapshot
    }
  }
`;

async function getJson(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The server answered ${response.status}`);
  return response.json();
}

const urlOf = (tenant) => `/orders?tenant=${tenant}`;
const useOrders = (tenant) => useSWR(urlOf(tenant), getJson, { shouldRetryOnError: false });

const Chart = ({ orders, ...props }) => (
  <FreshnessTile {...props}>
    <output>{orders?.data}</output>
  </FreshnessTile>
);

function SwrChart({ tenant }) {
  const { data, mutate } = useOrders(tenant);
  return <Chart orders={data} snapshot={data?.snapshot} onNewData={() => mutate()} />;
}

function ApolloChart(variables) {
  const { data, refetch } = useApolloQuery(ORDERS, { variables });
  const orders = data?.orders;
  return <Chart orders={orders} snapshot={orders?.snapshot} onNewData={() => refetch()} />;
}

function TrpcChart({ tenant }) {
  const { data, refetch } = useQuery(trpc.orders.queryOptions(tenant, { staleTime: Infinity }));
  return <Chart orders={data} snapshot={data?.snapshot} onNewData={() => refetch()} />;
}

function TaggedChart({ tenant }) {
  const { data } = useQuery({
    queryKey: [tenant],
    queryFn: () => getJson(urlOf(tenant)),
    staleTime: Infinity,
    meta: { freshnessSources: ["orders"] },
  });
  return <Chart orders={data} />;
}

const BareSwrChart = ({ tenant }) => <Chart orders={useOrders(tenant).data} />;

const BareApolloChart = (variables) => (
  <Chart orders={useApolloQuery(ORDERS, { variables }).data?.orders} />
);

const CHARTS = {
  SWR: SwrChart,
  // The two snapshots have a source of the same id, which Apollo's default cache must keep apart.
  Apollo: ({ tenant }) => (
    <>
      <ApolloChart tenant={tenant} />
      <ApolloChart tenant={tenant} isHealthy />
    </>
  ),
  tRPC: TrpcChart,
  "a tagged query": TaggedChart,
  "SWR with no snapshot": BareSwrChart,
  "Apollo with no snapshot": BareApolloChart,
};

const RELOADS = {
  "SWR with no snapshot": (tenant) => mutateKey(urlOf(tenant)),
  "Apollo with no snapshot": () => apollo.refetchQueries({ include: "active" }).then(() => true),
};

function App({ fetcher }) {
  const [tenant, setTenant] = useState("a");
  const [Orders, reload] = [CHARTS[fetcher], RELOADS[fetcher]];
  return (
    <FreshnessProvider
      endpoint={`/api/freshness?org=${tenant}`}
      tenant={tenant}
      pollInterval={300}
      onNewData={reload && (() => reload(tenant))}
    >
      <button onClick={() => setTenant(tenant === "a" ? "b" : "a")}>Switch</button>
      <FreshnessBadge id="badge" />
      <Orders tenant={tenant} />
    </FreshnessProvider>
  );
}

// What a reader could have seen: the page at the end of each task that changed it.
const seen = new Set();
const { port1, port2 } = new MessageChannel();
port1.onmessage = () => {
  const [chart, tile, badge] = ["output", ".fk-tile", "#badge"].map((selector) =>
    document.querySelector<HTMLElement>(selector),
  );
  seen.add(`${chart.textContent}: ${tile.dataset.status}, ${badge.dataset.status}`);
};
new MutationObserver(() => port2.postMessage(0)).observe(document.body, {
  subtree: true,
  childList: true,
  attributes: true,
  characterData: true,
});
Object.assign(window, { seen });

createRoot(document.querySelector("main")).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <ApolloProvider client={apollo}>
        <App fetcher={decodeURIComponent(location.hash.slice(1))} />
      </ApolloProvider>
    </QueryClientProvider>
  </StrictMode>,
);
