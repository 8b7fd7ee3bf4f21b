import { PrismaMariaDb } from "@prisma/adapter-mariadb";
import { PrismaPg } from "@prisma/adapter-pg";
import { drizzle as drizzleMysql } from "drizzle-orm/mysql2";
import { drizzle as drizzlePg } from "drizzle-orm/node-postgres";
import { withReplicas } from "drizzle-orm/pg-core";
import { drizzle as drizzlePostgresJs } from "drizzle-orm/postgres-js";
import {
  CamelCasePlugin,
  CompiledQuery,
  Kysely,
  MysqlDialect,
  ParseJSONResultsPlugin,
  PostgresDialect,
} from "kysely";
import { createPool } from "mysql2";
import pg from "pg";
import oldestPg from "pg-oldest";
import postgresJs from "postgres";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { drizzle } from "../../../packages/databases/drizzle/index.js";
import { kysely } from "../../../packages/databases/kysely/index.js";
import { prisma } from "../../../packages/databases/prisma/index.js";
import { sqlEngine } from "../../../packages/databases/sql/index.js";
import { MARIADB, POSTGRES } from "../../databases/suite/dialects.js";
import {
  freshnessOn,
  limits,
  NOON,
  outcomes,
  read,
  type Connected,
  type Engine,
} from "../../databases/suite/engine.js";
import { describeEngine } from "../../databases/suite/index.js";
import { testRefusedLogin } from "../../databases/suite/login.js";
import { CORE, prismaClientOn, testStore } from "../../databases/suite/orms.js";
import { testSessionZone } from "../../databases/suite/session-zone.js";
import {
  BRIEF_ON_POSTGRES,
  testSharedConnection,
} from "../../databases/suite/shared-connection.js";
import { readTenants } from "../../databases/suite/tenants.js";
import { withPort } from "../support/free-port.js";
import { startMariadb, type MariadbServer } from "../support/mariadb.js";
import { startPgbouncer } from "../support/pgbouncer.js";
import { clonePostgres, startPostgres, type PostgresServer } from "../support/postgres.js";
import { startProxy } from "../support/tcp-proxy.js";

let postgres: PostgresServer;
let mariadb: MariadbServer;

beforeAll(async () => {
  [postgres, mariadb] = await Promise.all([
    startPostgres({ timezone: "Asia/Kolkata", datestyle: "SQL, DMY" }),
    startMariadb({ "default-time-zone": "+09:00" }),
  ]);
});
afterAll(() => Promise.all([postgres.stop(), mariadb.stop()]));

// Each has a pool of one, so that the app sees whatever a check leaves behind.

function throughKysely(dialect): Connected {
  const db = new Kysely({
    dialect,
    plugins: [new CamelCasePlugin(), new ParseJSONResultsPlugin()],
  });
  const sql = async (text) => (await db.executeQuery(CompiledQuery.raw(text))).rows;
  return { database: kysely(db), sql, close: () => db.destroy() };
}

function throughPrisma(provider, adapter): Connected {
  const client = prismaClientOn(provider, adapter).$extends({});
  const sql = (text) =>
    client[text.startsWith("SELECT") ? "$queryRawUnsafe" : "$executeRawUnsafe"](text);
  return { database: prisma(client), sql, close: () => client.$disconnect() };
}

function throughDrizzle(db): Connected {
  async function sql(text) {
    const result = await db.execute(text);
    return result.rows ?? result;
  }
  return { database: drizzle(db), sql, close: () => db.$client.end() };
}

const ON_POSTGRES = {
  drizzle: (connectionString) =>
    throughDrizzle(drizzlePg({ connection: { connectionString, max: 1 } })),
  drizzle_postgres_js: (url) =>
    throughDrizzle(drizzlePostgresJs({ connection: { url, max: 1, onnotice() {} } })),
  prisma: (connectionString) =>
    throughPrisma("postgresql", new PrismaPg({ connectionString, max: 1 })),
  kysely: (connectionString) =>
    throughKysely(new PostgresDialect({ pool: new pg.Pool({ connectionString, max: 1 }) })),
};

const ON_MARIADB = {
  drizzle: (uri) =>
    throughDrizzle(drizzleMysql({ client: createPool({ uri, connectionLimit: 1 }) })),
  prisma: (url) =>
    throughPrisma("mysql", new PrismaMariaDb(`${url}?connectionLimit=1&acquireTimeout=3000`)),
  kysely: (uri) =>
    throughKysely(new MysqlDialect({ pool: createPool({ uri, connectionLimit: 1 }) })),
};

function testLimits(engine: Engine, endless: string, settings: string) {
  test("the server stops a statement at its limit, and no setting is left behind", async () => {
    const { database, sql } = engine;
    const before = await sql(settings);
    await database.query("SELECT 1", limits());
    const slow = database.query(endless, limits({ timeoutMs: 50 }));
    expect(await slow.catch((error) => database.classify(error))).toBe("timeout");
    expect(await sql(settings)).toEqual(before);
  });
}

for (const [name, open] of Object.entries(ON_POSTGRES)) {
  async function connect() {
    await postgres.sql(`CREATE DATABASE ${name}`);
    return open(postgres.url.replace(/postgres$/, name));
  }
  describeEngine(`${name} on Postgres`, POSTGRES, connect, {
    more(engine) {
      test("a check is not compiled, and the app's own queries still may be", async () => {
        const setting = "SELECT current_setting('jit') AS jit";
        expect(await engine.database.query(setting, limits())).toEqual([["off"]]);
        expect(await engine.sql(setting)).toEqual([{ jit: "on" }]);
      });
      testStore(engine);
      testSessionZone(engine);
      testLimits(
        engine,
        "SELECT 1 FROM pg_sleep(600)",
        "SELECT pg_backend_pid(), (SELECT md5(string_agg(setting, ',')) FROM pg_settings) AS settings",
      );
      test("tenantSetting reads each tenant's rows through the app's policy", async () => {
        const role = `${name}_app`;
        for (const text of [
          `CREATE TABLE tickets AS SELECT 'a' AS org, TIMESTAMPTZ '${NOON}' AS at`,
          "ALTER TABLE tickets ENABLE ROW LEVEL SECURITY",
          "CREATE POLICY own ON tickets USING (org = current_setting('app.tenant'))",
          `CREATE ROLE ${role}`,
          `GRANT SELECT ON tickets TO ${role}`,
          `SET ROLE ${role}`,
        ])
          await engine.sql(text);
        const source = { table: "tickets", column: "at", tenantSetting: "app.tenant" };
        const found = await readTenants(engine.database, source, ["a", "b"]).finally(() =>
          engine.sql("RESET ROLE"),
        );
        expect(found).toEqual({ a: NOON, b: "no-rows" });
      });
      testSharedConnection(engine, BRIEF_ON_POSTGRES);
      testRefusedLogin(() => open(postgres.url.replace("s3cret", "wrong")).database);
    },
  });
}

for (const [name, open] of Object.entries(ON_MARIADB)) {
  async function connect() {
    await mariadb.sql(`CREATE DATABASE ${name}`);
    return open(mariadb.url.replace("/app", `/${name}`));
  }
  describeEngine(`${name} on MariaDB`, MARIADB, connect, {
    parts: CORE,
    more(engine) {
      testLimits(
        engine,
        "SELECT count(*) FROM seq_1_to_100000000000 WHERE seq % 7 = 3",
        "SELECT CONCAT_WS(',', @@time_zone, @@max_statement_time, @@lock_wait_timeout) AS settings",
      );
      test("cannot be a store, and says so", () => {
        const options = { store: engine.database, name: "shop" };
        expect(() => freshnessOn(engine.database, { orders: {} }, options)).toThrow("store");
      });
    },
  });
}

const WITH_SQL_ENGINE = {
  ...ON_MARIADB,
  sqlEngine(uri) {
    const pool = createPool({ uri, connectionLimit: 1 }).promise();
    const sql = async (text) => (await pool.query(text))[0];
    return { database: sqlEngine({ dialect: "mysql", query: sql }), sql, close: () => pool.end() };
  },
};

describe.each(Object.keys(WITH_SQL_ENGINE))("%s on MariaDB, once autocommit is off", (name) => {
  async function connect(table: string) {
    await mariadb.sql(`CREATE TABLE ${table} AS SELECT TIMESTAMP '2026-06-15 12:00:00' AS at`);
    const { database, sql, close } = WITH_SQL_ENGINE[name](mariadb.url);
    onTestFinished(() => close());
    const errors = [];
    const options = { timeout: "2s", onError: ({ message }) => errors.push(message) };
    const sources = { source: { table, column: "at" } };
    const check = async () => outcomes(await freshnessOn(database, sources, options).load()).source;
    expect(await check()).toBe(NOON);
    await sql("SET autocommit = 0");
    return { sql, check, errors };
  }

  test("keeps no lock, and reads or says why not", async () => {
    const { check, errors } = await connect(`altered_${name}`);
    const found = await check();
    await mariadb.sql(`SET STATEMENT lock_wait_timeout = 1 FOR DROP TABLE altered_${name}`);
    expect(found).toBe(name === "drizzle" ? NOON : "query-failed");
    if (name !== "drizzle") expect(errors.join()).toMatch(/mysql\(pool\).*autocommit is off/);
  });

  test("neither commits nor ends the app's transaction", async () => {
    const { sql, check } = await connect(`open_${name}`);
    await sql(`INSERT INTO open_${name} VALUES ('2026-06-15 17:00:00')`);
    expect(await check()).toBe(name === "drizzle" ? "timeout" : "query-failed");
    expect(await mariadb.sql(`SELECT 1 FROM open_${name}`)).toHaveLength(1);
    await sql("COMMIT");
    expect(await mariadb.sql(`SELECT 1 FROM open_${name}`)).toHaveLength(2);
  });
});

test("a check through Prisma may take longer than Prisma's own limit on a transaction", async () => {
  const adapter = new PrismaPg({ connectionString: postgres.url });
  const client = prismaClientOn("postgresql", adapter, { transactionOptions: { timeout: 50 } });
  const rows = await prisma(client).query("SELECT 'done' FROM pg_sleep(0.2)", limits());
  await client.$disconnect();
  expect(rows).toEqual([["done"]]);
});

test("sqlEngine sets the log up through Prisma's raw queries", async () => {
  const client = prismaClientOn("postgresql", new PrismaPg({ connectionString: postgres.url }));
  const database = sqlEngine({ dialect: "postgres", query: (sql) => client.$queryRawUnsafe(sql) });
  const freshness = freshnessOn(database, { orders: {} });
  await freshness.setup();
  expect(await freshness.record("orders", { asOf: NOON })).toMatchObject({ asOf: NOON });
  await client.$disconnect();
});

test("with Drizzle's withReplicas, a paused standby decides, and writes go to the primary", async () => {
  await postgres.sql("CREATE DATABASE copied");
  const connect = ({ url }) => drizzlePg(url.replace(/postgres$/, "copied"));
  const primary = connect(postgres);
  await primary.execute(`CREATE TABLE orders AS SELECT TIMESTAMPTZ '${NOON}' AS at`);
  const standby = await clonePostgres(postgres, "replica");
  const replica = connect(standby);
  onTestFinished(async () => {
    await Promise.all([primary.$client.end(), replica.$client.end()]);
    await standby.stop();
  });
  const database = drizzle(withReplicas(primary, [replica]));
  const options = { store: database, name: "shop", cacheTtl: "0s" };
  const freshness = freshnessOn(database, { orders: { column: "at" }, job: {} }, options);
  const seen = async () => outcomes(await freshness.load());
  await freshness.setup();
  await freshness.record("job", { asOf: NOON });
  await expect.poll(seen, { timeout: 30_000 }).toEqual({ orders: NOON, job: NOON });

  await standby.sql("SELECT pg_wal_replay_pause()");
  const state = () => standby.sql("SELECT pg_get_wal_replay_pause_state() AS state");
  await expect.poll(state, { timeout: 30_000 }).toEqual([{ state: "paused" }]);
  const later = "2026-06-15T17:59:00.000Z";
  await primary.execute(`INSERT INTO orders VALUES ('${later}')`);
  expect(await freshness.record("job", { asOf: later })).toMatchObject({ status: "stale" });
  expect(await seen()).toEqual({ orders: NOON, job: NOON });

  await standby.sql("SELECT pg_wal_replay_resume()");
  await expect.poll(seen, { timeout: 30_000 }).toEqual({ orders: later, job: later });
});

test.each(Object.keys(ON_POSTGRES))(
  "%s leaves nothing for the next client of PgBouncer, also after a timeout",
  async (name) => {
    const pooler = await startPgbouncer(postgres, 1);
    const [{ database, close }, app] = [ON_POSTGRES[name], ON_POSTGRES.kysely].map((open) =>
      open(pooler.url),
    );
    onTestFinished(() => Promise.all([close(), app.close()]).then(() => pooler.stop()));
    const session = () =>
      app.sql(
        "SELECT pg_backend_pid(), name, setting FROM pg_settings WHERE name <> 'application_name'",
      );
    const before = await session();
    expect(await database.query("SELECT 'a'", limits())).toEqual([["a"]]);
    const slow = database.query("SELECT 1 FROM pg_sleep(600)", limits({ timeoutMs: 50 }));
    expect(await slow.catch((error) => database.classify(error))).toBe("timeout");
    expect(await session()).toEqual(before);
  },
);

test("checks that are given up do not pile up in the queue of an ORM's pool", async () => {
  await postgres.sql(`CREATE TABLE queued AS SELECT TIMESTAMPTZ '${NOON}' AS at`);
  const pool = new pg.Pool({ connectionString: postgres.url, max: 1 });
  const { database, close } = throughKysely(new PostgresDialect({ pool }));
  onTestFinished(() => void close());
  const sources = { queued: { column: "at" } };
  const held = await pool.connect();
  for (let round = 0; round < 8; round++) {
    const snapshot = await freshnessOn(database, sources, { timeout: "100ms" }).load();
    expect(outcomes(snapshot)).toEqual({ queued: "timeout" });
  }
  const { waitingCount } = pool;
  held.release();
  expect(waitingCount).toBe(2);
  expect(await read(database, sources)).toEqual({ queued: NOON });
});

const DROPPING = {
  Postgres: {
    orms: ON_POSTGRES,
    server: () => postgres,
    sleep: "pg_sleep",
    running: "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query",
    endAll: () =>
      postgres.sql(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND pid <> pg_backend_pid()`),
  },
  MariaDB: {
    orms: ON_MARIADB,
    server: () => mariadb,
    sleep: "SLEEP",
    running: "SELECT 1 FROM information_schema.processlist WHERE state = 'User sleep' AND info",
    endAll: () => mariadb.sql("KILL USER admin").catch(() => {}),
  },
};

for (const [kind, { orms, server, sleep, running, endAll }] of Object.entries(DROPPING)) {
  describe.each(Object.keys(orms))(`%s on ${kind} survives a connection`, (name) => {
    async function connect(how) {
      const proxy = await startProxy(server().port);
      const { database, sql, close } = orms[name](withPort(server().url, proxy.port));
      const crashes = [];
      const onCrash = (error) => crashes.push(error.message);
      process.on("uncaughtException", onCrash);
      onTestFinished(async () => {
        process.off("uncaughtException", onCrash);
        await close();
        await proxy.stop();
      });
      async function expectAppToWork() {
        await expect.poll(() => sql("SELECT 1 AS one"), { timeout: 30_000 }).toBeTruthy();
        expect(crashes).toEqual([]);
      }
      const drop = () => (how === "kill" ? endAll() : proxy.drop(how));
      return { database, proxy, drop, expectAppToWork };
    }
    const WAYS = ["kill", "end", "resetAndDestroy"];

    test.each(WAYS)("that is dropped during a check: %s", async (how) => {
      const { database, drop, expectAppToWork } = await connect(how);
      const mark = crypto.randomUUID();
      const check = database
        .query(`SELECT '${mark}', CAST(${sleep}(600) AS char)`, limits())
        .catch((error) => database.classify(error));
      const asleep = () => server().sql(`${running} LIKE '%${mark}%'`);
      await expect.poll(asleep, { timeout: 30_000 }).toHaveLength(1);
      await drop();
      expect(await check).toBe("unreachable");
      await expectAppToWork();
    });

    test.each(WAYS)("that is dropped while idle after a check: %s", async (how) => {
      const { database, proxy, drop, expectAppToWork } = await connect(how);
      await database.query("SELECT 1", limits());
      await drop();
      await expect.poll(() => proxy.openConnections(), { timeout: 30_000 }).toBe(0);
      await expectAppToWork();
    });
  });
}

test.each([
  ["the oldest pg", oldestPg, { query_timeout: 60_000 }],
  ["pg in pipeline mode", pg, { pipeline: true }],
])("Kysely on %s survives a connection that the server ends", async (_, { Pool }, options) => {
  const pool = new Pool({ connectionString: postgres.url, ...options });
  const { database, sql, close } = throughKysely(new PostgresDialect({ pool }));
  onTestFinished(() => void close());
  const check = database.query("SELECT pg_terminate_backend(pg_backend_pid())", limits());
  expect(await check.catch((error) => database.classify(error))).toBe("unreachable");
  await expect.poll(() => sql("SELECT 1 AS one"), { timeout: 30_000 }).toHaveLength(1);
});

test("Kysely reads Postgres through a driver that is not pg", async () => {
  const sql = postgresJs(postgres.url);
  async function connect() {
    const reserved = await sql.reserve();
    const query = async (text) => ({ rows: [...(await reserved.unsafe(text))] });
    return { query, release: () => reserved.release() };
  }
  const { database, close } = throughKysely(
    new PostgresDialect({ pool: { connect, end: () => sql.end() } }),
  );
  onTestFinished(() => void close());
  for (const text of ["a", "b"])
    expect(await database.query(`SELECT '${text}'`, limits())).toEqual([[text]]);
});

test("a server that has gone away is unreachable through each", async () => {
  const engines = [
    ...Object.values(ON_POSTGRES).map((open) => open(postgres.url)),
    ...Object.values(ON_MARIADB).map((open) => open(mariadb.url)),
  ];
  await Promise.all([postgres.kill(), mariadb.kill()]);
  const found = await Promise.all(
    engines.map(({ database }) => read(database, { gone: { column: "at" } })),
  );
  await Promise.allSettled(engines.map((engine) => engine.close()));
  expect(found.map(({ gone }) => gone)).toEqual(Array(7).fill("unreachable"));
});
