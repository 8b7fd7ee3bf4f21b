import pg from "pg";
import oldestPg from "pg-oldest";
import postgresJs from "postgres";
import oldestPostgresJs from "postgres-oldest";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { testAppTransaction } from "../../databases/suite/app-transaction.js";
import { POSTGRES } from "../../databases/suite/dialects.js";
import { freshnessOn, limits, NOON, read } from "../../databases/suite/engine.js";
import { describeEngine } from "../../databases/suite/index.js";
import { startPgbouncer } from "../support/pgbouncer.js";
import { runOnce, startPostgres, type PostgresServer } from "../support/postgres.js";

let server: PostgresServer;

beforeAll(async () => {
  server = await startPostgres({ timezone: "Asia/Kolkata", datestyle: "SQL, DMY" });
});
afterAll(() => server.stop());

async function newDatabase(name: string, serverUrl = server.url) {
  await server.sql(`CREATE DATABASE ${name}`);
  return serverUrl.replace(/postgres$/, name);
}

const types = { getTypeParser: () => () => "the app's own parser" };

describeEngine("a pg Pool", POSTGRES, async () => {
  const connectionString = await newDatabase("pool");
  const options = "-c standard_conforming_strings=off";
  const pool = new pg.Pool({ connectionString, types, options, binary: true });
  return { database: postgres(pool), sql: (text) => pool.query(text), close: () => pool.end() };
});

function testSharedClient(engine) {
  testAppTransaction(engine);

  test("does not slip into a transaction whose BEGIN is still on its way", async () => {
    const begun = engine.sql("BEGIN");
    const check = engine.database.query("SELECT * FROM absent", limits());
    expect(await check.catch((error) => engine.database.classify(error))).toBe("locked");
    await begun;
    expect(await engine.sql("COMMIT")).toMatchObject({ command: "COMMIT" });
  });
}

describeEngine(
  "a pg Client",
  POSTGRES,
  async () => {
    const client = new pg.Client({ connectionString: await newDatabase("client"), types });
    await client.connect();
    return {
      database: postgres(client),
      sql: (text) => client.query(text),
      close: () => client.end(),
    };
  },
  { more: testSharedClient },
);

describeEngine(
  "the oldest pg's Client",
  POSTGRES,
  async () => {
    const client = new oldestPg.Client(await newDatabase("older"));
    await client.connect();
    return {
      database: postgres(client),
      sql: (text) => client.query(text),
      close: () => client.end(),
    };
  },
  { parts: [], more: testSharedClient },
);

describeEngine(
  "a pg Pool of one",
  POSTGRES,
  async () => {
    const pool = new pg.Pool({ connectionString: await newDatabase("small"), max: 1 });
    return { database: postgres(pool), sql: (text) => pool.query(text), close: () => pool.end() };
  },
  { parts: [], more: testAppTransaction },
);

describeEngine(
  "the oldest pg's Pool",
  POSTGRES,
  async () => {
    const pool = new oldestPg.Pool({
      connectionString: await newDatabase("oldest"),
      types,
      max: 1,
    });
    return { database: postgres(pool), sql: (text) => pool.query(text), close: () => pool.end() };
  },
  { more: testAppTransaction },
);

test("the app's query_timeout does not cut a check short", async () => {
  const pool = new pg.Pool({ connectionString: server.url, query_timeout: 1 });
  onTestFinished(() => pool.end());
  expect(await postgres(pool).query("SELECT 1 FROM pg_sleep(0.1)", limits())).toEqual([["1"]]);
});

for (const [age, connect] of Object.entries({ newest: postgresJs, oldest: oldestPostgresJs })) {
  describeEngine(`the ${age} postgres.js`, POSTGRES, async () => {
    const sql = connect(await newDatabase(`js_${age}`), {
      transform: { ...connect.camel, value: { from: () => "the app's own transform" } },
      onnotice() {},
    });
    return { database: postgres(sql), sql: (text) => sql.unsafe(text), close: () => sql.end() };
  });
}

describeEngine(
  "PgBouncer in transaction mode",
  POSTGRES,
  async () => {
    // One connection to the server, so that every client sees whatever another left on it.
    const bouncer = await startPgbouncer(server, 1);
    const url = await newDatabase("bounced", bouncer.url);
    const pool = new pg.Pool({ connectionString: url });
    return {
      database: postgres(pool),
      sql: (text) => runOnce(url, text),
      close: () => pool.end().then(() => bouncer.stop()),
    };
  },
  {
    more(engine) {
      test("leaves no setting, prepared statement or transaction, also after a timeout", async () => {
        const { database, sql } = engine;
        const session = () =>
          sql(`SELECT pg_backend_pid(), (SELECT count(*) FROM pg_prepared_statements),
            (SELECT json_object_agg(name, setting) FROM pg_settings)`);
        const before = await session();
        await database.query("SELECT 1", limits());
        await database.transact(["SELECT 1", "SELECT 2"], limits());
        const slow = database.query("SELECT pg_sleep(600)", limits({ timeoutMs: 50 }));
        expect(await slow.catch((error) => database.classify(error))).toBe("timeout");
        expect(await session()).toEqual(before);
      });
    },
  },
);

test("setup and record work for a user who may write the log but create nothing", async () => {
  const url = await newDatabase("restricted");
  await runOnce(
    url,
    `CREATE TABLE freshness_log (table_name text PRIMARY KEY, updated_at timestamptz, newest_record_ts timestamptz);
     CREATE USER pipeline PASSWORD '${server.password}';
     GRANT SELECT, INSERT, UPDATE ON freshness_log TO pipeline`,
  );
  const pool = new pg.Pool({ connectionString: url.replace("//postgres", "//pipeline") });
  onTestFinished(() => pool.end());
  const freshness = freshnessOn(postgres(pool), { orders: {} });
  await freshness.setup();
  await freshness.record("orders", { asOf: NOON });
  expect(await read(postgres(pool), { orders: {} })).toEqual({ orders: NOON });
});

test("10 instances that start together and share a store cause about one probe per TTL", async () => {
  const connectionString = await newDatabase("shared");
  // The sequence counts the probes that really reach the server.
  await runOnce(
    connectionString,
    `CREATE SEQUENCE probes; CREATE TABLE orders AS SELECT '${NOON}'::timestamptz AS at`,
  );
  const query = "SELECT max(at) FROM orders WHERE nextval('probes') > 0";
  const sources = { orders: { query, timeZone: "Asia/Kolkata" } };
  let nowMs = Date.parse(NOON);
  const instances = Array.from({ length: 10 }, () => {
    const pool = new pg.Pool({ connectionString, max: 4 });
    onTestFinished(() => pool.end());
    return freshnessOn(postgres(pool), sources, {
      name: "shop",
      store: postgres(pool),
      now: () => nowMs,
    });
  });
  await Promise.all(instances.map((freshness) => freshness.setup()));

  const TTLS = 5;
  for (let step = 0; step < TTLS * 2; step++, nowMs += 8000) {
    const snapshots = await Promise.all(instances.map((freshness) => freshness.load()));
    expect(snapshots.map(({ status }) => status)).toEqual(Array(10).fill("fresh"));
  }
  const [{ probes }] = await runOnce(connectionString, "SELECT last_value AS probes FROM probes");
  expect(Number(probes)).toBeGreaterThanOrEqual(TTLS);
  expect(Number(probes)).toBeLessThanOrEqual(TTLS + 2);
});

test("a check is not compiled, and the app's own queries still may be", async () => {
  const pool = new pg.Pool({ connectionString: server.url, max: 1 });
  const setting = "SELECT current_setting('jit') AS jit";
  const inCheck = await postgres(pool).query(setting, limits());
  const { rows } = await pool.query(setting).finally(() => pool.end());
  expect([inCheck, rows]).toEqual([[["off"]], [{ jit: "on" }]]);
});
