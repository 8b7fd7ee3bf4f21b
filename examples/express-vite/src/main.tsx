import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { FreshnessProvider } from "freshness-kit";
import { createRoot } from "react-dom/client";
import { Sales } from "./sales";

createRoot(document.getElementById("app")!).render(
  <QueryClientProvider client={new QueryClient()}>
    <FreshnessProvider endpoint="/api/freshness" dashboard="sales">
      <Sales />
    </FreshnessProvider>
  </QueryClientProvider>,
);
