import assert from "node:assert/strict";
import { setFlagsFromString } from "node:v8";
import pg from "pg";
import { postgres } from "../../dist/databases/postgres/index.js";
import { createFreshness } from "../../dist/server/index.js";
import { sourcesFor } from "../database.js";
import { takeTurns, timed } from "../measure.js";

const [work, url, count, flag] = process.argv.slice(2);
if (flag) setFlagsFromString(flag);
const tables = Array.from({ length: Number(count) }, (_, at) => `many_${at}`);
const database = postgres(new pg.Pool({ connectionString: url }));
let aheadMs = 0;
const freshness = createFreshness({
  database,
  store: work === "pass" ? database : undefined,
  sources: sourcesFor(tables, "1d"),
  now: () => Date.now() + aheadMs,
});
await freshness.setup();

const works = {
  load: async () => async () =>
    assert.equal((await freshness.load({}, { wait: "30s" })).status, "fresh"),
  async scrape() {
    const { registerMetrics } = await import("../../dist/insights/prometheus.js");
    const { register } = await import("prom-client");
    registerMetrics(freshness, register);
    return async () => assert.ok((await register.metrics()).length > 500 * count);
  },
  async pass() {
    const { createMonitor } = await import("../../dist/monitor/index.js");
    const monitor = createMonitor(freshness, { notify: async () => {} });
    return async () => assert.deepEqual((await monitor.runOnce()).alerts, []);
  },
};
const round = await works[work]();
// Every round finds every reading expired.
const { ms } = await takeTurns({ ms: timed(() => ((aheadMs += 60_000), round())) });
globalThis.gc();
process.send({
  ms,
  mb: process.resourceUsage().maxRSS / 1024,
  liveMb: process.memoryUsage().heapUsed / 2 ** 20,
});
