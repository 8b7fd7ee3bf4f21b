import { readFileSync } from "node:fs";
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { samplesOf } from "../../../scripts/doc-samples.js";
import { HOUR, instance, iso, MINUTE, T0, watched } from "../../server/support.js";
import { clonePostgres, startPostgres } from "../support/postgres.js";

const GUIDE = "docs/guides/quiet-sources.md";
const [PUBLISH, BEAT, REFRESH] = samplesOf(GUIDE, readFileSync(GUIDE, "utf8"), ["sql"]).map(
  ({ code }) => code,
);
const DAY = 24 * HOUR;
const HEARTBEAT = { sla: "5m", column: "beat_at" };
const QUIET = { sla: "1h", column: "created_at", syncedBy: "heartbeat", quietFor: "7d" };

/** The guide's SQL, on the test's clock. */
const at = (sql, ms) => sql.replaceAll("now()", `'${iso(ms)}'::timestamptz`);
const refund = (ms) => at("INSERT INTO refunds VALUES (now())", ms);

let origin, copy, standby;
beforeAll(async () => {
  [origin, copy] = await Promise.all([startPostgres({ wal_level: "logical" }), startPostgres()]);
  const table = "CREATE TABLE refunds (created_at timestamptz PRIMARY KEY)";
  await origin.sql(`${table}; ${refund(T0 - 3 * DAY)}; ${at(PUBLISH, T0)}`);
  await copy.sql(`${table}; CREATE TABLE heartbeat (id int PRIMARY KEY, beat_at timestamptz)`);
  await copy.sql(`CREATE SUBSCRIPTION shop CONNECTION '${origin.url}' PUBLICATION shop`);
  await until(copy, "SELECT count(*) = 2 AS ok FROM pg_subscription_rel WHERE srsubstate = 'r'");
}, 120_000);
afterAll(() => Promise.all([origin, copy, standby].map((server) => server?.stop())));

function until(server, sql) {
  const test = async () => expect(await server.sql(sql)).toEqual([{ ok: true }]);
  return vi.waitFor(test, { timeout: 30_000, interval: 50 });
}

function engineOf({ url }) {
  const pool = new pg.Pool({ connectionString: url });
  onTestFinished(() => pool.end());
  return watched(postgres(pool));
}

const beat = (ms) => origin.sql(at(BEAT, ms));
const arrived = (server, ms) =>
  until(server, at("SELECT beat_at = now() AS ok FROM heartbeat", ms));

test("a logical copy is fresh while quiet, stale once stopped, and fresh when it resumes", async () => {
  const database = engineOf(copy);
  const sources = { heartbeat: HEARTBEAT, refunds: QUIET };
  const { only, clock } = instance({ database, sources, wait: "30s" });
  const { revision } = await only("refunds");
  const statements = [];
  for (let hour = 0; hour < 6; hour++) {
    await beat((clock.now += HOUR) - MINUTE);
    await arrived(copy, clock.now - MINUTE);
    database.statements.length = 0;
    const quiet = { status: "fresh", asOf: iso(T0 - 3 * DAY), syncedAt: iso(clock.now - MINUTE) };
    expect(await only("refunds")).toMatchObject(quiet);
    statements.push(database.statements.length);
  }
  // The sync costs no round trip of its own.
  expect(statements).toEqual([1, 1, 1, 1, 1, 1]);
  const before = await only("refunds");

  await copy.sql("ALTER SUBSCRIPTION shop DISABLE");
  await until(copy, "SELECT count(pid) = 0 AS ok FROM pg_stat_subscription");
  await origin.sql(refund((clock.now += 9 * HOUR) - HOUR));
  await beat(clock.now);
  const { asOf, syncedAt } = before;
  expect(await only("refunds")).toMatchObject({ status: "stale", asOf, syncedAt, revision });

  await copy.sql("ALTER SUBSCRIPTION shop ENABLE");
  await arrived(copy, clock.now);
  const caughtUp = { status: "fresh", asOf: iso(clock.now - HOUR), syncedAt: iso(clock.now) };
  clock.now += MINUTE;
  const resumed = await only("refunds");
  expect(resumed).toMatchObject(caughtUp);
  expect(resumed.revision).not.toBe(revision);
}, 120_000);

test("a paused standby decides, while setup and record write to the primary", async () => {
  const clock = { now: T0 + 2 * DAY };
  await origin.sql(at("CREATE TABLE orders AS SELECT now() AS created_at", clock.now));
  await beat(clock.now);
  standby = await clonePostgres(origin, "replica");
  const { freshness } = instance(
    {
      database: engineOf(origin),
      replicas: [engineOf(standby)],
      sources: {
        orders: { sla: "1h", column: "created_at" },
        job: { sla: "1h" },
        heartbeat: HEARTBEAT,
        refunds: QUIET,
      },
      wait: "30s",
    },
    clock,
  );
  const statuses = async () => (await freshness.load()).sources.map(({ status }) => status);
  await freshness.setup();
  await freshness.record("job", { asOf: clock.now });
  await beat((clock.now += MINUTE));
  await arrived(standby, clock.now);
  expect(await statuses()).toEqual(["fresh", "fresh", "fresh", "fresh"]);

  await standby.sql("SELECT pg_wal_replay_pause()");
  await until(standby, "SELECT pg_get_wal_replay_pause_state() = 'paused' AS ok");
  await origin.sql(at("INSERT INTO orders VALUES (now())", (clock.now += 9 * HOUR)));
  expect((await freshness.record("job", { asOf: clock.now })).status).toBe("stale");
  await beat(clock.now);
  expect(await statuses()).toEqual(["stale", "stale", "stale", "stale"]);

  await standby.sql("SELECT pg_wal_replay_resume()");
  await arrived(standby, clock.now);
  clock.now += MINUTE;
  expect(await statuses()).toEqual(["fresh", "fresh", "fresh", "fresh"]);
}, 120_000);

test("a materialized view goes by the table of runs, and shows a failed one", async () => {
  await copy.sql(`CREATE TABLE sync_runs (finished_at timestamptz, status text);
    CREATE MATERIALIZED VIEW daily_refunds AS SELECT min(created_at) AS created_at FROM refunds`);
  const sync = {
    sla: "1h",
    table: "sync_runs",
    column: "finished_at",
    where: "status = 'ok'",
    failedAt: "CASE WHEN status = 'failed' THEN finished_at END",
  };
  const sources = { sync, daily_refunds: { ...QUIET, syncedBy: "sync" } };
  const { only, clock } = instance({ database: engineOf(copy), sources, wait: "30s" });
  await copy.sql(at(REFRESH, T0));
  expect(await only("daily_refunds")).toMatchObject({ status: "fresh", syncedAt: iso(T0) });
  await copy.sql(at("INSERT INTO sync_runs VALUES (now(), 'failed')", (clock.now += 9 * HOUR)));
  expect(await only("daily_refunds")).toMatchObject({
    status: "stale",
    syncedAt: iso(T0),
    failedAt: iso(clock.now),
  });
});

test("a job that records its runs speaks for its table", async () => {
  await copy.sql(at("CREATE TABLE disputes AS SELECT now() AS created_at", T0 - DAY));
  const database = engineOf(copy);
  const sources = { job: { sla: "1h" }, disputes: { ...QUIET, syncedBy: "job" } };
  const options = { name: "shop", database, store: database, sources, wait: "30s" };
  const { freshness, only, clock } = instance(options);
  await freshness.setup();
  await freshness.record("job", { asOf: new Date(T0) });
  clock.now += MINUTE;
  await freshness.record("job", { failed: true });
  expect(await only("disputes")).toMatchObject({
    status: "fresh",
    syncedAt: iso(T0),
    failedAt: iso(clock.now),
  });
});
