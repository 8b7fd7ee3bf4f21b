import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import express from "express";
import pg from "pg";
import { postgres } from "../../dist/databases/postgres/index.js";
import { createFreshness, createHandler, toNodeListener } from "../../dist/server/index.js";
import { bundle } from "../browser/bundle.js";
import { createTables, sourcesFor } from "../database.js";
import { median, timeOnce } from "../measure.js";
import { atMost } from "../results.js";
import { support } from "../support.js";

/** The commits are spread over two polls, so that they meet every phase of one. */
const SPREAD_MS = 30_000;
const CHARTS = 12;

/** From a commit to the changed chart in Chromium, with every default, in real time. */
export async function* run(server) {
  const tables = await createTables(server, "chart", 2 * CHARTS, 1000);
  const pool = new pg.Pool({ connectionString: server.url });
  const freshness = createFreshness({ database: postgres(pool), sources: sourcesFor(tables) });
  const count = async (table) => (await pool.query(`SELECT count(*) FROM ${table}`)).rows[0].count;
  const { script } = await bundle("chart.jsx");
  const site = express()
    .use("/api/freshness", toNodeListener(createHandler(freshness, { public: true })))
    .get("/chart/:id", async ({ params: { id } }, response) =>
      response.json(await freshness.loadWith({ sources: [id] }, () => count(id))),
    )
    .get("/page.js", (_, response) => response.type("js").send(script))
    .get("/", (_, response) => response.send('<script type="module" src="/page.js"></script>'))
    .listen(0, "127.0.0.1");
  await once(site, "listening");
  const browser = await (await support("chromium")).launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${site.address().port}/?sources=${tables.join(",")}`);
    const shows = (table, rows) =>
      page.waitForFunction(
        ([id, text]) => document.getElementById(id)?.textContent === text,
        [table, `${rows}`],
        { polling: 100, timeout: 120_000 },
      );
    for (const table of tables) await shows(table, 1000);

    const untilDrawn = (some, afterCommit) =>
      Promise.all(
        some.map(async (table, at) => {
          await sleep(((at + 0.5) * SPREAD_MS) / CHARTS);
          await server.sql(`INSERT INTO ${table} VALUES (0, now())`);
          return (
            (await timeOnce(() => Promise.all([afterCommit?.(table), shows(table, 1001)]))) / 1000
          );
        }),
      );
    const [plain, recorded] = await Promise.all([
      untilDrawn(tables.slice(0, CHARTS)),
      untilDrawn(tables.slice(CHARTS), (table) => freshness.record(table)),
    ]);
    yield atMost("from a commit to the changed chart, median", median(plain), undefined, "s");
    yield atMost(`the slowest of ${CHARTS}`, Math.max(...plain), undefined, "s");
    yield atMost("the same where the pipeline calls `record`", median(recorded), undefined, "s");
    yield atMost(`the slowest of ${CHARTS}`, Math.max(...recorded), undefined, "s");
  } finally {
    await browser.close();
    site.close().closeAllConnections();
    await pool.end();
  }
}
