import { createRoot } from "react-dom/client";
import { FreshnessBadge, FreshnessProvider, StaleBanner } from "../../react/index.js";
import type { EmbedData } from "./data.js";
import { StatusPage } from "./status-page.js";
import { takeToken, tokenHeaders } from "./token.js";

function Embed({ name, snapshot, timeZone }: EmbedData) {
  return (
    <FreshnessProvider
      snapshot={snapshot}
      endpoint="../../api/freshness"
      headers={tokenHeaders}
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
  const root = document.getElementById("root")!;
  const { embed } = root.dataset;
  takeToken(embed !== undefined);
  createRoot(root).render(embed ? <Embed {...(JSON.parse(embed) as EmbedData)} /> : <StatusPage />);
}
