import { fileURLToPath } from "node:url";
import express from "express";
import { createHandler, toNodeListener } from "freshness-kit/server";
import { controls, startPipelines } from "../simulation/controls";
import { chartNames, readChart } from "./charts";
import { alerts, freshness, monitor } from "./freshness";
import { renderPage } from "./page";

await freshness.setup();
await startPipelines();
monitor.start();

const app = express();
app.get("/", async (_, response) => response.send(await renderPage()));
app.use("/assets", express.static(fileURLToPath(new URL("../client/assets", import.meta.url))));

app.use("/api/freshness", toNodeListener(createHandler(freshness, { public: true })));
app.use("/api/simulation", controls);
app.get("/api/alerts", (_, response) => response.json(alerts));
for (const name of chartNames) {
  app.get(`/api/charts/${name}`, (_, response) =>
    readChart(name).then(
      (points) => response.json(points),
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
