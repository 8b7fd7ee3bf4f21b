import { readFileSync } from "node:fs";
import { renderToString } from "react-dom/server";
import { App, type PageData } from "../app/app";
import type { Workspace } from "../app/shop";
import { simulationState } from "../simulation/controls";
import { chartNames, loadChart, type ChartName } from "./charts";
import { alertLog, freshness } from "./freshness";

const template = readFileSync(new URL("../client/index.html", import.meta.url), "utf8");

async function loadPage(workspace: Workspace): Promise<PageData> {
  const snapshot = await freshness.load({ dashboard: "sales", tenant: workspace });
  // With the database away the page still renders, and the snapshot says why it is empty.
  const read = async (name: ChartName) => [name, await loadChart(name, workspace).catch(() => {})];
  const charts = Object.fromEntries(await Promise.all(chartNames.map(read)));
  return {
    workspace,
    snapshot,
    charts,
    alerts: alertLog(),
    simulation: simulationState(workspace),
  };
}

export async function renderPage(workspace: Workspace): Promise<string> {
  const data = await loadPage(workspace);
  const html = renderToString(<App {...data} />);
  const json = JSON.stringify(data).replaceAll("<", "\\u003c");
  return template.replace(
    "<!--app-->",
    () => `<div id="app">${html}</div><script id="data" type="application/json">${json}</script>`,
  );
}
