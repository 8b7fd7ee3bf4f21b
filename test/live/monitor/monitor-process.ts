// A monitor in a process of its own, for tests that end it.
import pg from "pg";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { createMonitor, webhook } from "../../../packages/monitor/index.js";
import { createFreshness } from "../../../packages/server/index.js";

const { databaseUrl, hookUrl, ids, aheadMs } = JSON.parse(process.argv[2]);
const database = postgres(new pg.Pool({ connectionString: databaseUrl, allowExitOnIdle: true }));
const freshness = createFreshness({
  name: "shop",
  database,
  store: database,
  cacheTtl: "0s",
  now: () => Date.now() + aheadMs,
  // An owner each, so that there are many alerts to be killed among.
  sources: Object.fromEntries(
    ids.map((id) => [id, { sla: "1d", owner: id, table: "loads", column: "at" }]),
  ),
});
await freshness.setup();
const monitor = createMonitor(freshness, { every: "200ms", notify: webhook(hookUrl) });
process.once("SIGTERM", () => void monitor.stop());
monitor.start();
process.stdout.write("started");
