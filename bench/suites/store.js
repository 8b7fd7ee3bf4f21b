import assert from "node:assert/strict";
import Sqlite from "libsql";
import pg from "pg";
import { postgres } from "../../dist/databases/postgres/index.js";
import { sqlite } from "../../dist/databases/sqlite/index.js";
import { buildReport, createMonitor } from "../../dist/monitor/index.js";
import { createFreshness, createHandler } from "../../dist/server/index.js";
import { tenantsOf } from "../database.js";
import { createClock, timed } from "../measure.js";
import { numbered, tenfold } from "../tenfold.js";

const DAY_MS = 86_400_000;

const isFresh = async (snapshot) => assert.equal((await snapshot).status, "fresh");
let apps = 0;

/** A new app in the store, and a way to start further instances of it. Its sources cost nothing to read. */
async function createApp(store, count, sourceAt = (_, { now }) => ({ sla: "2h", read: now })) {
  const clock = createClock();
  const options = {
    name: `app${apps++}`,
    database: store,
    store,
    sources: numbered("s", count, (at) => sourceAt(at, clock)),
    wait: "30s",
    now: clock.now,
    onError: (error) => assert.fail(error),
  };
  const freshness = createFreshness(options);
  await freshness.setup();
  const ids = Object.keys(options.sources);
  return { freshness, ids, clock, name: options.name, replica: () => createFreshness(options) };
}

const passOf = (freshness, options) => {
  const monitor = createMonitor(freshness, { notify: async () => {}, ...options });
  return () => monitor.runOnce();
};

async function* readings(engine, store) {
  const sources = [200, "sources"];
  const tenants = [500, "tenants"];
  const perTenant = () => ({ sla: "2h", perTenant: true, read: () => Date.now() });
  const late = () => ({ sla: "2h", read: () => Date.now() - DAY_MS });

  yield tenfold(`${engine}: a monitor pass, each with a new load`, sources, async (count) => {
    const { freshness, clock } = await createApp(store, count);
    const pass = passOf(freshness);
    return timed(() => (clock.skip(60_000), pass()));
  });
  yield tenfold(`${engine}: \`peek\` on a cold instance`, sources, async (count) => {
    const { freshness, replica } = await createApp(store, count);
    await passOf(freshness)();
    return timed(() => isFresh(replica().peek()));
  });
  yield tenfold(`${engine}: \`peek\` on a cold instance, each tenant`, tenants, async (count) => {
    const { freshness, replica } = await createApp(store, 1, perTenant);
    await passOf(freshness, { tenants: tenantsOf(count) })();
    return timed(() => {
      const cold = replica();
      return Promise.all(tenantsOf(count).map((tenant) => isFresh(cold.peek({ tenant }))));
    });
  });
  yield tenfold(`${engine}: \`load\` of each tenant, all due`, tenants, async (count) => {
    const { freshness, clock } = await createApp(store, 1, perTenant);
    return timed(() => {
      clock.skip(60_000);
      return Promise.all(tenantsOf(count).map((tenant) => isFresh(freshness.load({ tenant }))));
    });
  });
  yield tenfold(
    `${engine}: a monitor pass with lineage, each built anew`,
    tenants,
    async (count) => {
      const { freshness, clock } = await createApp(store, 2, (at, { now }) =>
        at === 0
          ? { sla: "2h", perTenant: true, read: () => now() - 20_000 }
          : { sla: "2h", perTenant: true, read: () => now() - 10_000, dependsOn: ["s0"] },
      );
      const pass = passOf(freshness, { tenants: tenantsOf(count) });
      return timed(async () => (clock.skip(60_000), assert.deepEqual((await pass()).alerts, [])));
    },
    1,
  );
  for (const [size, turnStale] of [
    [sources, async (count) => passOf((await createApp(store, count, late)).freshness)],
    [
      tenants,
      async (count) =>
        passOf((await createApp(store, 1, () => ({ ...late(), perTenant: true }))).freshness, {
          tenants: tenantsOf(count),
        }),
    ],
  ]) {
    const sample = (count) => async () => {
      const pass = await turnStale(count);
      return timed(async () => assert.ok((await pass()).alerts.length > 0))();
    };
    yield tenfold(`${engine}: a monitor pass in which all turn stale`, size, sample, 1);
  }
}

async function* writes(engine, store) {
  yield tenfold(`${engine}: \`record\`, one after another`, [20, "loads"], async (count) => {
    const { freshness, ids } = await createApp(store, count, () => ({ sla: "2h" }));
    return timed(async () => {
      for (const id of ids) await isFresh(freshness.record(id, { asOf: new Date() }));
    });
  });
  yield tenfold(`${engine}: \`setNotice\`, one after another`, [20, "notices"], async (count) => {
    const { freshness, ids } = await createApp(store, count);
    return timed(async () => {
      for (const id of ids) await freshness.setNotice(id, { text: `Outage at ${Date.now()}` });
    });
  });
  yield tenfold(
    `${engine}: a cold \`load\`, each with a notice`,
    [50, "sources"],
    async (count) => {
      const { freshness, ids, replica } = await createApp(store, count);
      for (const id of ids) await freshness.setNotice(id, { text: "Provider outage." });
      return timed(async () => assert.ok((await replica().load()).sources.at(-1).notice));
    },
  );
}

/** An app with what a monitor leaves of sources whose newest record moves on at this interval. */
async function withHistory(server, store, count, days, everyMs) {
  const app = await createApp(store, count);
  await passOf(app.freshness)();
  const nowMs = Date.now();
  await server.sql(`INSERT INTO freshness_history
      (app, source_id, tenant, from_ms, until_ms, checked_at_ms, as_of_ms, warn_at_ms, stale_at_ms)
    SELECT app, source_id, '', at, at + ${everyMs + 75_000}, at + ${everyMs - 60_000}, at - 5000, at + 7200000, at + 10800000
    FROM freshness_readings, generate_series(${nowMs - days * DAY_MS}, ${nowMs - everyMs}, ${everyMs}) AS at
    WHERE app = '${app.name}';
    ANALYZE freshness_history`);
  return app.freshness;
}

async function* history(server, store) {
  yield tenfold("Postgres: the history route, a load every minute", [9, "days"], async (days) => {
    const freshness = await withHistory(server, store, 1, days, 60_000);
    const handler = createHandler(freshness, { authorize: () => true });
    const from = new Date(Date.now() - days * DAY_MS).toISOString();
    const url = `http://localhost/api/freshness/v1/datasets/s0/history?from=${from}`;
    return timed(async () => assert.ok((await (await handler(new Request(url))).json()).isMerged));
  });
  yield tenfold(
    "Postgres: the report on 30 days of hourly loads",
    [30, "sources"],
    async (count) => {
      const freshness = await withHistory(server, store, count, 30, 3_600_000);
      return timed(async () =>
        assert.ok((await buildReport(freshness, { days: 30 })).sources[0].cadence),
      );
    },
  );
}

export async function* run(server) {
  const pool = new pg.Pool({ connectionString: server.url });
  const stores = { Postgres: postgres(pool), SQLite: sqlite(new Sqlite(":memory:")) };
  for (const [engine, store] of Object.entries(stores)) {
    yield* readings(engine, store);
    yield* writes(engine, store);
  }
  yield* history(server, stores.Postgres);
  await pool.end();
}
