import assert from "node:assert/strict";
import { mixedAges } from "../browser/ages.js";
import { mountingMs, withTabs } from "../browser/tabs.js";
import { projectWith, runCommand, startServe } from "../command.js";
import { createTables, createTenantTable, sourcesFor } from "../database.js";
import { timed, timeOnce } from "../measure.js";
import { tenfold } from "../tenfold.js";

async function* commandLine(server, browser) {
  const ofTables = async (count) => ({
    database: server.url,
    sources: sourcesFor(await createTables(server, "many", count, 100), "1d"),
  });
  const ofTenants = async (count) => {
    const table = await createTenantTable(server, count);
    return {
      database: server.url,
      sources: { charges: { sla: "30m", table, column: "updated_at", tenantColumn: "tenant_id" } },
      monitor: { tenants: { query: `SELECT DISTINCT tenant_id FROM ${table}` } },
    };
  };
  const tables = [200, "tables"];

  yield tenfold("`check`, with start-up", tables, async (count) => {
    const folder = projectWith(await ofTables(count));
    return timed(() => runCommand(folder, "check"));
  });

  let serving;
  const statusPage = (configOf, path, shown) => async (count) => {
    serving?.child.kill();
    serving = await startServe(projectWith(await configOf(count)));
    return async () => {
      const page = await browser.newPage();
      const ms = await timeOnce(async () => {
        await page.goto(serving.url + path);
        await page.waitForSelector(shown);
      });
      await page.close();
      return ms;
    };
  };
  const work = "the status page, until its table shows";
  yield tenfold(work, tables, statusPage(ofTables, "/", 'table [data-status="fresh"]'));
  const lateTenants = statusPage(ofTenants, "/?source=charges", "table >> text=org_");
  yield tenfold("the same for a source's late tenants", [2000, "tenants"], lateTenants);
  serving?.child.kill();
}

/** The main thread's CPU time, with style, layout and paint. */
async function* components(open) {
  const sources = [500, "sources"];
  yield tenfold("mounting `FreshnessTable`", sources, (count) => {
    const freshness = mixedAges(count);
    return () => mountingMs(open, freshness, "table", { count: 1 });
  });
  yield tenfold("typing 8 keys into its search", sources, (count) => async () => {
    const tab = await open(mixedAges(count));
    assert.equal(await tab.mount("table", { count: 1 }), 1);
    const beforeMs = await tab.cpuMs();
    await tab.type("input[type=search]", "table_42");
    const spentMs = (await tab.cpuMs()) - beforeMs;
    await tab.close();
    return spentMs;
  });
  yield tenfold("mounting `FreshnessTile` over 20 sources", [100, "tiles"], (count) => {
    const freshness = mixedAges();
    return () => mountingMs(open, freshness, "tile", { count });
  });
}

export const run = (server) =>
  withTabs(async function* (open, browser) {
    yield* commandLine(server, browser);
    yield* components(open);
  });
