import assert from "node:assert/strict";
import { postgres } from "../../dist/databases/postgres/index.js";
import { createMonitor } from "../../dist/monitor/index.js";
import { createFreshness } from "../../dist/server/index.js";
import { meteredPool, tenantsOf } from "../database.js";
import { createClock, takeTurns, timeOnce } from "../measure.js";

const [url, table, count, withStore] = process.argv.slice(2);
const heapMb = () => (globalThis.gc(), process.memoryUsage().heapUsed / 2 ** 20);
const tenants = tenantsOf(Number(count));
const { pool, meter } = meteredPool({ connectionString: url });
const database = postgres(pool);
const clock = createClock();
const emptyMb = heapMb();
const freshness = createFreshness({
  name: table,
  database,
  store: withStore ? database : undefined,
  sources: { charges: { sla: "1d", table, column: "updated_at", tenantColumn: "tenant_id" } },
  // So that every pass checks every tenant. By default they would be spread out, to save the database.
  cacheTtl: "30s",
  now: clock.now,
});
await freshness.setup();
const monitor = createMonitor(freshness, { notify: async () => {}, tenants });

let trips;
async function pass() {
  clock.skip(60_000);
  const work = async () => assert.deepEqual((await monitor.runOnce()).alerts, []);
  return timeOnce(async () => ({ trips } = await meter(work)));
}
const { ms } = await takeTurns({ ms: pass }, { turns: 3 });
const mb = heapMb() - emptyMb;
const { status } = await freshness.peek({ tenant: tenants.at(-1) });
assert.equal(status, "fresh");
process.send({ ms, mb, trips });
