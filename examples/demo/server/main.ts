import { fileURLToPath } from "node:url";
import express from "express";
import { createHandler, toNodeListener } from "freshness-kit/server";
import { toWorkspace } from "../app/shop";
import { controls, startSimulation } from "../simulation/controls";
import { chartNames, loadChart } from "./charts";
import { alertLog, freshness, monitor } from "./freshness";
import { renderPage } from "./page";

await freshness.setup();
await startSimulation();
monitor.start();

// The demo has no login, so a reader may name any workspace. An app takes it from the session.
const handler = createHandler(freshness, {
  tenant: (request) => toWorkspace(request.headers.get("workspace")) ?? null,
  authorize: (_, { action, tenant }) => action === "read" && tenant !== null,
});

const app = express();
app.get("/", async (request, response) =>
  response.send(await renderPage(toWorkspace(request.query.workspace) ?? "aurora")),
);
app.use("/assets", express.static(fileURLToPath(new URL("../client/assets", import.meta.url))));

app.use("/api/freshness", toNodeListener(handler));
app.use("/api", (request, response, next) => {
  response.set("cache-control", "no-store");
  response.locals.workspace = toWorkspace(request.get("workspace"));
  return response.locals.workspace ? next() : response.sendStatus(403);
});
app.use("/api/simulation", controls);
app.get("/api/alerts", (_, response) => response.json(alertLog()));
for (const name of chartNames) {
  app.get(`/api/charts/${name}`, (_, response) =>
    loadChart(name, response.locals.workspace).then(
      (chart) => response.json(chart),
      () => response.sendStatus(503),
    ),
  );
}

const host = process.env.HOST || "127.0.0.1";
const port = Number(process.env.PORT || 3000);
app.listen(port, host, (error) => {
  if (error) {
    console.error(`${error.message}. Set PORT or HOST to choose another address.`);
    process.exit(1);
  }
  console.log(`The demo is at http://${host}:${port}`);
});
