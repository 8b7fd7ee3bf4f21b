import { createRoot } from "react-dom/client";
import { FreshnessBadge, FreshnessProvider, StaleBanner } from "../../react/index.js";
import type { EmbedData } from "./data.js";
import { StatusPage } from "./status-page.js";
import { takeToken } from "./token.js";

function Embed({ name, snapshot, timeZone, token }: EmbedData) {
  return (
    <FreshnessProvider
      snapshot={snapshot}
      endpoint="../../api/freshness"
      headers={{ authorization: `Bearer ${token}` }}
      timeZone={timeZone}
      // The frame shows no data of its own, so it is never behind.
      onNewData={() => {}}
    >
      <main>
        <h1>{name}</h1>
        <FreshnessBadge />
        <StaleBanner />
      </main>
    </FreshnessProvider>
  );
}

export function start(): void {
  const element = document.getElementById("root");
  if (!element) return;
  const root = createRoot(element);
  const { embed } = element.dataset;
  if (embed) return root.render(<Embed {...(JSON.parse(embed) as EmbedData)} />);
  takeToken();
  // The page puts the reader back at their row itself, once that row has come.
  history.scrollRestoration = "manual";
  root.render(<StatusPage />);
}
