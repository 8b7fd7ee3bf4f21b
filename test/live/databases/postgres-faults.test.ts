import pg from "pg";
import oldestPg from "pg-oldest";
import postgresJs from "postgres";
import postgresJs3 from "postgres-3";
import oldestPostgresJs from "postgres-oldest";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { freshnessOn, NOON, outcomes, read } from "../../databases/suite/engine.js";
import { startPgbouncer } from "../support/pgbouncer.js";
import { startPostgres, type PostgresServer } from "../support/postgres.js";
import { describeFaults, FAULT_TABLES, READER } from "./faults.js";

let server: PostgresServer;
let pooler: Awaited<ReturnType<typeof startPgbouncer>>;

beforeAll(async () => {
  server = await startPostgres();
  await server.sql(`
    ${FAULT_TABLES.map((table) => `CREATE TABLE ${table} AS SELECT '${NOON}'::timestamptz AS at;`).join("")}
    CREATE VIEW slow AS SELECT now() AS at FROM pg_sleep(600);
    CREATE USER ${READER.username} PASSWORD '${READER.password}';
    GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${READER.username};
    REVOKE SELECT ON forbidden FROM ${READER.username}`);
  pooler = await startPgbouncer(server, 10, [READER]);
});
afterAll(async () => {
  await pooler.stop();
  await server.stop();
});

const target = {
  server: () => server,
  async lock(table) {
    const client = new pg.Client(server.url);
    await client.connect();
    await client.query(`BEGIN; LOCK TABLE ${table}`);
    return () => client.end();
  },
  cut: (text) =>
    server.sql(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE state = 'active' AND query LIKE '%${text}%' AND pid <> pg_backend_pid()`),
  async running(text) {
    const rows = await server.sql(`SELECT 1 FROM pg_stat_activity
      WHERE state = 'active' AND query LIKE '%${text}%' AND pid <> pg_backend_pid()`);
    return rows.length;
  },
};

const pgTarget = ({ Pool }) => ({
  ...target,
  open(connectionString, max) {
    const pool = new Pool({ connectionString, max });
    return {
      database: postgres(pool),
      query: (text) => pool.query(text),
      take: () => pool.connect(),
      waiting: () => pool.waitingCount,
      close: () => pool.end(),
    };
  },
});

describeFaults("a pg Pool", pgTarget(pg));

const postgresJsTarget = (connect) => ({
  ...target,
  open(url, max) {
    const sql = connect(url, { max, connect_timeout: 10, onnotice() {} });
    return {
      database: postgres(sql),
      query: (text) => sql.unsafe(text),
      take: () => sql.reserve(),
      waiting: sql.stats && (() => sql.stats.waiting),
      close: () => sql.end({ timeout: 0 }),
    };
  },
});

describeFaults("postgres.js", postgresJsTarget(postgresJs));
describeFaults("the last postgres.js 3", postgresJsTarget(postgresJs3));
describeFaults("the oldest postgres.js", postgresJsTarget(oldestPostgresJs));

// Here the server that is killed is the pooler.
describeFaults("PgBouncer in transaction mode and the oldest pg", {
  ...pgTarget(oldestPg),
  server: () => ({ ...pooler, password: server.password }),
});

test("a slow check that began before record does not overwrite the newer reading", async () => {
  await server.sql(`CREATE TABLE loads AS SELECT '2026-06-15 11:00Z'::timestamptz AS at, 5 AS delay;
    CREATE VIEW overtaken AS SELECT at FROM loads, pg_sleep(delay)`);
  const pool = new pg.Pool({ connectionString: server.url });
  onTestFinished(() => pool.end());
  const freshness = freshnessOn(postgres(pool), { overtaken: { column: "at" } }, { wait: "2s" });
  expect(outcomes(await freshness.load())).toEqual({ overtaken: "checking" });

  await server.sql(`UPDATE loads SET at = '${NOON}', delay = 0`);
  expect(await freshness.record("overtaken")).toMatchObject({ asOf: NOON });
  await expect.poll(() => pool.totalCount - pool.idleCount, { timeout: 60_000 }).toBe(0);
  expect(outcomes(await freshness.peek())).toEqual({ overtaken: NOON });
});

test.each([
  ["newest", pg],
  ["oldest", oldestPg],
])(
  "the %s pg's Client is unreachable before it connects and after its server dies",
  async (_, { Client }) => {
    const client = new Client(server.url);
    const seen = () => read(postgres(client), { healthy_0: { column: "at" } });
    expect(await seen()).toEqual({ healthy_0: "unreachable" });
    await client.connect();
    expect(await seen()).toEqual({ healthy_0: NOON });
    await server.restart();
    expect(await seen()).toEqual({ healthy_0: "unreachable" });
  },
);
