import { readFileSync } from "node:fs";
import { renderToString } from "react-dom/server";
import { App, type PageData } from "../app/app";
import { simulationState } from "../simulation/controls";
import { chartNames, readChart } from "./charts";
import { alerts, freshness } from "./freshness";

const template = readFileSync(new URL("../client/index.html", import.meta.url), "utf8");

async function loadPage(): Promise<PageData> {
  // Freshness first: read after the charts, it could vouch for rows that they do not show.
  const snapshot = await freshness.load({ dashboard: "sales" });
  const charts: PageData["charts"] = {};
  for (const name of chartNames) {
    // With the database away the page still renders, and the snapshot says why it is empty.
    charts[name] = await readChart(name).catch(() => undefined);
  }
  return { snapshot, charts, alerts, simulation: simulationState() };
}

export async function renderPage(): Promise<string> {
  const data = await loadPage();
  const html = renderToString(<App {...data} />);
  const json = JSON.stringify(data).replaceAll("<", "\\u003c");
  return template.replace(
    "<!--app-->",
    () => `<div id="app">${html}</div><script id="data" type="application/json">${json}</script>`,
  );
}
