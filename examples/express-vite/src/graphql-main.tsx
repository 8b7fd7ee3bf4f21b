import type { Fetcher } from "freshness-kit";
import { createRoot } from "react-dom/client";
import { Sales } from "./sales";

const query = "query ($check: Boolean) { freshness(check: $check) }";

const fetcher: Fetcher = async ({ check, signal }) => {
  const response = await fetch("/graphql", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ query, variables: { check } }),
    signal,
  });
  const { data, errors } = await response.json();
  if (errors) throw new Error(errors[0].message);
  return data.freshness;
};

createRoot(document.getElementById("app")!).render(<Sales fetcher={fetcher} />);
