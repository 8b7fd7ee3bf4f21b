import assert from "node:assert/strict";
import { drizzle as connect } from "drizzle-orm/node-postgres";
import { Kysely, PostgresDialect } from "kysely";
import pg from "pg";
import { Registry } from "prom-client";
import { drizzle } from "../../dist/databases/drizzle/index.js";
import { kysely } from "../../dist/databases/kysely/index.js";
import { postgres } from "../../dist/databases/postgres/index.js";
import { registerMetrics } from "../../dist/insights/prometheus.js";
import { createMonitor } from "../../dist/monitor/index.js";
import { fromDbt } from "../../dist/server/importers/dbt/index.js";
import { createFreshness, createHandler } from "../../dist/server/index.js";
import {
  createTable,
  createTables,
  createTenantTable,
  sourcesFor,
  tenantsOf,
} from "../database.js";
import { manifestText } from "../dbt-manifest.js";
import { createClock, timed } from "../measure.js";
import { numbered, tenfold } from "../tenfold.js";

const DAY_MS = 86_400_000;
const COLUMN = { sla: "1d", column: "updated_at" };
const timeZone = "Europe/Berlin";
const SLAS = {
  "a plain limit": "2h",
  "a cron": { cron: "0 6 * * 1-5", timeZone, warnAfter: "2h" },
  "a working day": { cron: "0 6 * * *", workingDay: 3, timeZone, warnAfter: "2h" },
  "business hours": { timeZone, warnAfter: "20h", businessHours: { from: "09:00", to: "17:00" } },
};

const isFresh = async (snapshot) => assert.equal((await snapshot).status, "fresh");
const loadEach = (freshness, tenants) =>
  Promise.all(tenants.map((tenant) => isFresh(freshness.load({ tenant }))));

/** Times work on one instance, whose readings have all expired before each sample. */
async function whenDue(options, prepare) {
  const clock = createClock();
  const freshness = createFreshness({ cacheTtl: "30s", wait: "30s", now: clock.now, ...options });
  const work = await prepare(freshness);
  return timed(() => (clock.skip(60_000), work()));
}

const loading = (freshness) => () => isFresh(freshness.load());

function scraping(freshness) {
  const registry = new Registry();
  registerMetrics(freshness, registry);
  return async () => assert.match(await registry.metrics(), /status="fresh"} [1-9]/);
}

async function* sources(server, database) {
  const due = (prepare) => async (count) => {
    const tables = await createTables(server, "many", count, 100);
    return whenDue({ database, sources: sourcesFor(tables, "1d") }, prepare);
  };
  const size = [200, "tables"];
  yield tenfold("`load`, all due", size, due(loading));
  yield tenfold("a scrape, all due", size, due(scraping));
  const passing = (freshness) => {
    const monitor = createMonitor(freshness, { notify: async () => {} });
    return async () => assert.deepEqual((await monitor.runOnce()).alerts, []);
  };
  yield tenfold("a monitor pass, all due", size, due(passing));

  for (const [name, sla] of Object.entries(SLAS)) {
    yield tenfold(`start-up and first \`load\` under ${name}`, [500, "sources"], (count) => {
      const given = numbered("t", count, (at) => ({ sla, read: () => Date.now() - at * 61_000 }));
      return timed(() => createFreshness({ sources: given }).load());
    });
  }
  yield tenfold("the handler, warm", [500, "sources"], (count) => {
    const given = numbered("t", count, () => ({ sla: "2h", read: () => Date.now() }));
    const handler = createHandler(createFreshness({ sources: given }), { public: true });
    return timed(async () => (await handler(new Request("http://localhost/api/freshness"))).text());
  });
}

async function* tenants(server, database) {
  const table = await createTenantTable(server, 5000);
  const charges = { ...COLUMN, table, tenantColumn: "tenant_id" };
  const all = (options) => async (count) =>
    whenDue(await options(count), (freshness) => () => loadEach(freshness, tenantsOf(count)));
  const of = (source) => all(() => ({ database, sources: { source } }));
  const size = [500, "tenants"];

  yield tenfold("`load` by `tenantColumn`", size, of(charges));
  yield tenfold("the same with `by`", size, of({ ...charges, by: "region" }));
  yield tenfold("the same with `minRows`", size, of({ ...charges, minRows: 3 }));
  await server.sql(`CREATE TABLE unindexed AS TABLE ${table}`);
  yield tenfold(
    "the same with no index, 100,000 rows",
    size,
    of({ ...charges, table: "unindexed" }),
  );
  yield tenfold(
    "`load` by `read`",
    size,
    of({ sla: "1d", perTenant: true, read: () => new Date() }),
  );

  await server.sql(`CREATE TABLE tickets AS TABLE ${table};
    CREATE INDEX ON tickets (tenant_id, updated_at); ANALYZE tickets;
    ALTER TABLE tickets ENABLE ROW LEVEL SECURITY;
    CREATE POLICY own ON tickets USING (tenant_id = current_setting('app.tenant'));
    CREATE ROLE app; GRANT SELECT ON tickets TO app`);
  const asApp = new pg.Pool({ connectionString: server.url, options: "-c role=app" });
  const tickets = { ...COLUMN, tenantSetting: "app.tenant" };
  const secured = all(() => ({ database: postgres(asApp), sources: { tickets } }));
  yield tenfold("`load` by row-level security", [200, "tenants"], secured);
  await asApp.end();

  const ownTables = all(async (count) => {
    await createTables(server, "many", count, 100);
    const own = { ...COLUMN, table: ({ tenant }) => [tenant.replace("org", "many")] };
    return { database, sources: { own } };
  });
  yield tenfold("`load` by a table for each tenant", [200, "tenants"], ownTables);

  yield tenfold("`record` into the tenant log, all at once", [200, "tenants"], async (count) => {
    const freshness = createFreshness({
      database,
      sources: { log: { sla: "1d", perTenant: true } },
    });
    await freshness.setup();
    const record = (tenant) => isFresh(freshness.record("log", { tenant, asOf: new Date() }));
    return timed(() => Promise.all(tenantsOf(count).map(record)));
  });

  yield tenfold("the handler, a request for each tenant", size, (count) =>
    whenDue({ database, sources: { charges } }, (freshness) => {
      const handler = createHandler(freshness, {
        authorize: () => true,
        tenant: (request) => request.headers.get("org"),
      });
      const ask = async (org) =>
        (await handler(new Request("http://localhost/api/freshness", { headers: { org } }))).json();
      return () => Promise.all(tenantsOf(count).map((org) => isFresh(ask(org))));
    }),
  );
  yield tenfold("a scrape of tenants, all due", size, (count) =>
    whenDue({ database, sources: { charges } }, async (freshness) => {
      await loadEach(freshness, tenantsOf(count));
      return scraping(freshness);
    }),
  );
  yield tenfold("a monitor pass in which every tenant turns stale", [2000, "tenants"], (count) => {
    const late = { sla: "2h", perTenant: true, read: () => Date.now() - DAY_MS };
    return timed(async () => {
      const options = { notify: async () => {}, tenants: tenantsOf(count) };
      const { alerts } = await createMonitor(
        createFreshness({ sources: { late } }),
        options,
      ).runOnce();
      assert.equal(alerts[0].incidentCount, count);
    });
  });
}

async function* syncsAndCopies(server, database) {
  const size = [200, "tables"];
  const many = (count) => createTables(server, "many", count, 100);
  const heartbeat = { ...COLUMN, table: await createTable(server, "heartbeat", 1) };
  const quiet = { ...COLUMN, syncedBy: "heartbeat", quietFor: "7d" };
  const synced = (prepare) => async (count) => {
    const tables = await many(count);
    const given = Object.fromEntries(tables.map((table) => [table, quiet]));
    return whenDue({ database, sources: { ...given, heartbeat } }, prepare);
  };
  yield tenfold("`load` of tables with one sync, all due", size, synced(loading));
  yield tenfold("a scrape of them", size, synced(scraping));
  yield tenfold("a monitor pass in which their sync has stopped", size, (count) => {
    const table = { ...quiet, sla: "1h", read: () => Date.now() - 3 * DAY_MS, column: undefined };
    const given = numbered("t", count, () => table);
    const stopped = { sla: "1h", read: () => Date.now() - DAY_MS };
    return timed(async () => {
      const freshness = createFreshness({ sources: { ...given, heartbeat: stopped } });
      const { alerts } = await createMonitor(freshness, { notify: async () => {} }).runOnce();
      assert.equal(alerts.length, 1);
    });
  });
  yield tenfold("`load` of tenants with a sync and `failedAt`", [500, "tenants"], async (count) => {
    const ofTenant = { table: await createTenantTable(server, 5000), tenantColumn: "tenant_id" };
    const failedAt = "CASE WHEN region = 'failed' THEN updated_at END";
    const given = {
      heartbeat: { ...COLUMN, ...ofTenant, failedAt },
      charges: { ...quiet, ...ofTenant },
    };
    return whenDue({ database, sources: given }, (one) => () => loadEach(one, tenantsOf(count)));
  });

  const pools = [1, 2].map(() => new pg.Pool({ connectionString: server.url }));
  const over = (options) => async (count) =>
    whenDue({ ...options, sources: sourcesFor(await many(count), "1d") }, loading);
  const replicas = pools.map((pool) => postgres(pool));
  yield tenfold("`load` on two replicas, all due", size, over({ database, replicas }));
  const dialect = new PostgresDialect({ pool: pools[1] });
  yield tenfold("`load` through Drizzle", size, over({ database: drizzle(connect(pools[0])) }));
  yield tenfold("`load` through Kysely", size, over({ database: kysely(new Kysely({ dialect })) }));
  await Promise.all(pools.map((pool) => pool.end()));
}

async function* groupsAndRows(server, database) {
  yield tenfold("`load` with `by`", [1000, "groups"], async (count) => {
    const table = await createTenantTable(server, count);
    return whenDue({ database, sources: { [table]: { ...COLUMN, by: "tenant_id" } } }, loading);
  });
  yield tenfold("`load` with `minRows`, of 1M", [10_000, "rows"], async (minRows) => {
    const table = await createTable(server, "million", 1e6);
    return whenDue({ database, sources: { [table]: { ...COLUMN, minRows } } }, loading);
  });
}

/** Each source is built from up to three earlier ones, as in a dbt project. */
function graphOf(count, readRoot) {
  const parentsOf = (at) =>
    [2, 3, 5].map((step) => `m${Math.floor(((at - 1) * (step - 1)) / step)}`);
  const builtAt = new Date();
  return numbered("m", count, (at) =>
    at < count / 10
      ? { sla: "2h", read: readRoot }
      : { sla: "2h", read: () => builtAt, dependsOn: [...new Set(parentsOf(at))] },
  );
}

async function* lineage() {
  const size = [500, "sources"];
  const quiet = { onError() {}, wait: "30s" };
  yield tenfold("lineage: start-up and first `load`", size, (count) => {
    const loadedAt = Date.now() - 60_000;
    const given = graphOf(count, () => loadedAt);
    return timed(() => isFresh(createFreshness({ sources: given, ...quiet }).load()));
  });
  yield tenfold("lineage: a monitor pass with every root stale", size, (count) => {
    const loadedAt = Date.now() - DAY_MS;
    const given = graphOf(count, () => loadedAt);
    return timed(async () => {
      const freshness = createFreshness({ sources: given, ...quiet });
      const { alerts } = await createMonitor(freshness, { notify: async () => {} }).runOnce();
      assert.ok(alerts.length > 0);
    });
  });
  yield tenfold("lineage: a manifest of 10 kB a model, and start-up", [500, "models"], (models) => {
    const text = manifestText(models);
    const options = { results: () => ({}), lineage: true };
    return timed(() => createFreshness({ ...fromDbt(JSON.parse(text), options), ...quiet }));
  });
}

export async function* run(server) {
  const pool = new pg.Pool({ connectionString: server.url });
  for (const part of [sources, tenants, syncsAndCopies, groupsAndRows, lineage])
    yield* part(server, postgres(pool));
  await pool.end();
}
