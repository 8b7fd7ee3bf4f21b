import assert from "node:assert/strict";
import { bigquery } from "../../dist/databases/bigquery/index.js";
import { postgres } from "../../dist/databases/postgres/index.js";
import { createFreshness } from "../../dist/server/index.js";
import { meteredPool } from "../database.js";
import { createClock, median } from "../measure.js";
import { atMost, faster, within } from "../results.js";
import { standIn } from "../support.js";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const WHOLE_WAIT = { wait: "1m" };

/** One source on a pool of its own, with a clock that starts 3 hours ago. */
function open(server, source, options) {
  const { pool, meter } = meteredPool({ connectionString: server.url });
  const clock = createClock(-3 * HOUR_MS);
  const freshness = createFreshness({
    database: postgres(pool),
    sources: { one: { sla: "2h", column: "updated_at", ...source } },
    now: clock.now,
    onError() {},
    ...options,
  });
  const read = async () => (await freshness.load({}, WHOLE_WAIT)).sources[0];
  /** A reader every second. */
  async function readFor(ms, onReading) {
    for (const endMs = clock.now() + ms; clock.now() < endMs; clock.skip(1000))
      onReading(await read(), clock.now());
  }
  return { pool, meter, clock, read, readFor };
}

/** A check is due every 15 seconds for 3 hours, and a load arrives in the middle of each hour. */
async function* noIndex(server) {
  const { pool, meter, clock, read } = open(server, { table: "events", sla: "26h" });
  async function append(rows) {
    const [{ max }] =
      await server.sql(`SELECT pg_stat_force_next_flush(); WITH added AS (INSERT INTO events
      SELECT id, md5(id::text), to_timestamp(${clock.now() / 1000}) - id * interval '1 ms'
      FROM generate_series(${rows}, 1, -1) AS id RETURNING updated_at) SELECT max(updated_at) FROM added`);
    return max.toISOString();
  }
  await pool.query("CREATE TABLE events (id int, note text, updated_at timestamptz)");
  let asOf = await append(3e6);
  await pool.query("VACUUM ANALYZE events");
  const first = await meter(read);

  const [oursMs, bareMs] = [[], []];
  let unseenMs = 0;
  for (let atMs = 0; atMs < 3 * HOUR_MS; atMs += 15_000) {
    clock.skip(15_000);
    if (atMs % HOUR_MS === HOUR_MS / 2) asOf = await append(1000);
    const { busyMs } = await meter(async () => {
      if ((await read()).asOf !== asOf) unseenMs += 15_000;
    });
    oursMs.push(busyMs);
    if (atMs % (20 * MINUTE_MS) > 0) continue;
    bareMs.push((await meter(() => pool.query("SELECT max(updated_at) FROM events"))).busyMs);
  }
  // Then it is written to all the time, so that no change mark puts a check off.
  const busy = { ms: 0, checks: 0 };
  for (let atMs = 0; atMs < HOUR_MS / 2; atMs += 15_000) {
    clock.skip(15_000);
    await append(10);
    const { busyMs, trips } = await meter(read);
    busy.ms += busyMs;
    busy.checks += Math.sign(trips);
  }
  await pool.query("DROP TABLE events");
  await pool.end();
  const meanMs = oursMs.reduce((sum, ms) => sum + ms) / oursMs.length;
  const bare = ["`SELECT max()`", median(bareMs)];
  yield faster("no index, 3M rows, a load each hour: mean of 720 checks", meanMs, bare, 100);
  yield within("its first check", first.busyMs, bare);
  yield atMost("until a load is noticed, on average", unseenMs / 3000, 60, "s");
  yield within("the same table, written to all the time: a check", busy.ms / busy.checks, bare);
  yield atMost("from one check to the next", 1800 / busy.checks, undefined, "s");
  yield atMost("their share of a connection", (100 * busy.ms) / (HOUR_MS / 2), 1, "%");
}

async function slowView(server) {
  const { pool, meter, clock, readFor } = open(server, { table: "slow_view" });
  const deadlineMs = clock.now() + HOUR_MS / 2;
  await pool.query(`CREATE VIEW slow_view AS
    SELECT to_timestamp(${(deadlineMs - 2 * HOUR_MS) / 1000}) AS updated_at FROM pg_sleep(0.5)`);
  let lookedMs = Infinity;
  const { busyMs, trips } = await meter(() =>
    readFor(HOUR_MS, ({ status, measuredAt }) => {
      if (status !== "fresh") lookedMs = Math.min(lookedMs, Date.parse(measuredAt));
    }),
  );
  await pool.end();
  assert.ok(lookedMs >= deadlineMs, "it looked before it said late");
  const work = `a half-second view, read for an hour: ${trips} round trips, share of a connection`;
  return [
    atMost(work, (100 * busyMs) / HOUR_MS, 1, "%"),
    atMost("from its deadline to the next look", (lookedMs - deadlineMs) / 1000, 2, "s"),
  ];
}

/** With a short `timeout`, since each check takes all of it. */
async function timingOut(server, cacheTtl, mostChecks) {
  const { pool, meter, readFor } = open(server, { table: "stuck" }, { timeout: "2s", cacheTtl });
  const { busyMs, trips } = await meter(() =>
    readFor(HOUR_MS, ({ problem }) => assert.equal(problem.reason, "timeout")),
  );
  await pool.end();
  const work = `a source that always times out at 2 s${cacheTtl ? `, \`cacheTtl: "${cacheTtl}"\`` : ""}`;
  return [
    atMost(`${work}: round trips in its first hour`, trips, mostChecks),
    atMost("their share of a connection", (100 * busyMs) / HOUR_MS, undefined, "%"),
  ];
}

/** The maker's client against the tests' stand-in, with a reader every minute. */
async function* billedDay(work, loadMinute) {
  const warehouse = await (await standIn("bigquery")).startBigQuery();
  const midnightMs = Date.parse("2026-06-15T00:00:00Z");
  const isoAt = (minute) => new Date(midnightMs + minute * MINUTE_MS).toISOString();
  const load = (minute) =>
    warehouse.sql(`INSERT INTO orders VALUES (TIMESTAMP '${isoAt(minute)}')`);
  await warehouse.sql("CREATE TABLE orders (loaded_at TIMESTAMP)");
  await load(-18 * 60);

  let minute = 0;
  let noticedMinute = Infinity;
  const freshness = createFreshness({
    database: bigquery(warehouse.client(), { dataset: "shop" }),
    sources: { orders: { sla: "26h", column: "loaded_at" } },
    now: () => midnightMs + minute * MINUTE_MS,
  });
  for (; minute < 24 * 60; minute++) {
    if (minute === loadMinute) await load(minute);
    const [{ asOf }] = (await freshness.load({}, WHOLE_WAIT)).sources;
    if (asOf === isoAt(loadMinute)) noticedMinute = Math.min(noticedMinute, minute);
  }
  warehouse.close();
  const billed = warehouse.queries.filter(({ billedBytes }) => billedBytes > 0);
  yield atMost(`${work}: billed queries in a day`, billed.length, 10);
  yield atMost("until its load is noticed", noticedMinute - loadMinute, 5, "min");
}

/** What checks cost the database. Its time is the time for which a connection is in use. */
export async function* run(server) {
  yield* noIndex(server);
  await server.sql("CREATE VIEW stuck AS SELECT now() AS updated_at FROM pg_sleep(60)");
  // These only sleep, so they can do so together.
  const sleepers = [slowView(server), timingOut(server), timingOut(server, "30m", 3)];
  yield* (await Promise.all(sleepers)).flat();
  yield* billedDay("a daily table on the BigQuery stand-in", 6 * 60 + 11);
  yield* billedDay("the same when its load is 13 hours late", 19 * 60 + 31);
}
