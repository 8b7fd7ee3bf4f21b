import assert from "node:assert/strict";
import { postgres } from "../../dist/databases/postgres/index.js";
import { createFreshness } from "../../dist/server/index.js";
import { createTenantTable, meteredPool, tenantsOf } from "../database.js";
import { createClock, runChild, startChild, takeTurns, timed, timeOnce } from "../measure.js";
import { faster, within } from "../results.js";

async function* coldTenants(server, { pool, meter }, where, goal) {
  const table = await createTenantTable(server, 5000);
  const tenants = tenantsOf(5000).filter((_, at) => at % 10 === 0);
  function ours() {
    const freshness = createFreshness({
      database: postgres(pool),
      sources: { [table]: { sla: "2h", column: "updated_at", tenantColumn: "tenant_id" } },
    });
    const load = async (tenant) => assert.equal((await freshness.load({ tenant })).status, "fresh");
    return timeOnce(() => Promise.all(tenants.map(load)));
  }
  const max = (tenant) =>
    pool.query(`SELECT max(updated_at) FROM ${table} WHERE tenant_id = $1`, [tenant]);
  const plain = timed(() => Promise.all(tenants.map(max)));
  const ms = await takeTurns({ ours, plain }, { turnMs: 150 });
  yield faster(`500 cold tenants of 5,000, ${where}`, ms.ours, ["plain pool", ms.plain], goal);
  const [own, theirs] = [await meter(ours), await meter(plain)];
  yield within("their round trips", own.trips, ["plain pool", theirs.trips], undefined, "");
}

async function* regions(server, { pool }) {
  await server.sql(`CREATE TABLE sales AS
    SELECT 'region_' || floor(12 * random() ^ 2) AS region, now() - id * interval '10 ms' AS updated_at
    FROM generate_series(3000000, 1, -1) AS id;
    CREATE INDEX ON sales (region, updated_at)`);
  await server.sql("VACUUM ANALYZE sales");
  const clock = createClock();
  const freshness = createFreshness({
    database: postgres(pool),
    sources: { sales: { sla: "30d", column: "updated_at", by: "region" } },
    now: clock.now,
  });
  const ours = timed(async () => {
    clock.skip(60_000);
    const [{ groups, measuredAt }] = (await freshness.load()).sources;
    assert.ok(groups.count === 12 && clock.now() - Date.parse(measuredAt) < 60_000);
  });
  const grouped = timed(() => pool.query("SELECT region, max(updated_at) FROM sales GROUP BY 1"));
  const ms = await takeTurns({ ours, grouped }, { turns: 5, turnMs: 50 });
  await server.sql("DROP TABLE sales");
  yield faster("a check of 12 regions in 3M rows", ms.ours, ["`GROUP BY`", ms.grouped], 100);
}

/** Each in a process of its own, so that the heap is the monitor's. */
async function* monitorPass(server, suffix, withStore) {
  const pass = async (count) =>
    runChild("monitor-pass", server.url, await createTenantTable(server, count), count, withStore);
  const [small, large] = [await pass(5000), await pass(50_000)];
  const work = `a monitor pass over 50,000 tenants${suffix}`;
  yield within(work, large.ms, ["5,000", small.ms], 10);
  yield within("its live heap", large.mb, ["5,000", small.mb], 10, "MB");
  yield within("its round trips", large.trips, ["5,000", small.trips], undefined, "");
}

export async function* run(server) {
  const metered = meteredPool({ connectionString: server.url });
  yield* coldTenants(server, metered, "on loopback", 5);
  const distance = await startChild("distance", server.port);
  const remote = meteredPool({
    connectionString: server.url.replace(`:${server.port}/`, `:${distance.message}/`),
  });
  yield* coldTenants(server, remote, "1 ms away");
  await remote.pool.end();
  distance.child.kill();
  yield* regions(server, metered);
  await metered.pool.end();
  yield* monitorPass(server, "", "");
  yield* monitorPass(server, ", with a store", "yes");
}
