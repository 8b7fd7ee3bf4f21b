import { createRoot } from "react-dom/client";
import useSWR from "swr";
import { FreshnessProvider, FreshnessTile } from "../../dist/react/index.js";
import "../../dist/react/styles.css";

const fetchJson = async (url) => (await fetch(url)).json();

function Chart({ id }) {
  const { data: chart, mutate } = useSWR(`/chart/${id}`, fetchJson);
  return (
    <FreshnessTile snapshot={chart?.snapshot} onNewData={() => mutate()}>
      <output id={id}>{chart?.data}</output>
    </FreshnessTile>
  );
}

const ids = new URLSearchParams(location.search).get("sources").split(",");
createRoot(document.body.appendChild(document.createElement("main"))).render(
  <FreshnessProvider endpoint="/api/freshness" sources={ids}>
    {ids.map((id) => (
      <Chart key={id} id={id} />
    ))}
  </FreshnessProvider>,
);
