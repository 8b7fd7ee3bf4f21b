import { PrismaPg } from "@prisma/adapter-pg";
import { drizzle as drizzlePg } from "drizzle-orm/node-postgres";
import { CompiledQuery, Kysely, PostgresDialect } from "kysely";
import pg from "pg";
import oldestPg from "pg-oldest";
import postgresJs from "postgres";
import oldestPostgresJs from "postgres-oldest";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { drizzle } from "../../../packages/databases/drizzle/index.js";
import { kysely } from "../../../packages/databases/kysely/index.js";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { prisma } from "../../../packages/databases/prisma/index.js";
import { freshnessOn, limits, NOON, outcomes } from "../../databases/suite/engine.js";
import { prismaClientOn } from "../../databases/suite/orms.js";
import { readTenants } from "../../databases/suite/tenants.js";
import { startPgbouncer } from "../support/pgbouncer.js";
import { startPostgres, type PostgresServer } from "../support/postgres.js";

// Postgres cannot forget a setting: once a session has held it, it reads as '' and no longer as NULL.

let server: PostgresServer;

beforeAll(async () => {
  server = await startPostgres();
  await server.sql(`CREATE USER app PASSWORD '${server.password}';
    CREATE USER prepared PASSWORD '${server.password}'; ALTER ROLE prepared SET app.tenant = '';
    CREATE TABLE tickets AS SELECT 7 AS org, TIMESTAMPTZ '${NOON}' AS at;
    ALTER TABLE tickets ENABLE ROW LEVEL SECURITY;
    CREATE POLICY own ON tickets USING (org = current_setting('app.tenant', true)::int);
    CREATE FUNCTION is_staff() RETURNS bool LANGUAGE plpgsql
      AS $$ BEGIN RETURN current_setting('app.tenant', true) IS NULL; END $$;
    CREATE VIEW for_staff AS SELECT at FROM tickets WHERE is_staff();
    GRANT SELECT ON tickets, for_staff TO app, prepared`);
});
afterAll(() => server.stop());

const tickets = { table: "tickets", column: "at", tenantSetting: "app.tenant" };
const urlOf = (user: string, { url }: { url: string } = server) =>
  url.replace("//postgres", `//${user}`);

function poolOf(connectionString: string, { Pool } = pg) {
  const pool = new Pool({ connectionString, max: 1 });
  onTestFinished(() => pool.end());
  return pool;
}

const onPg = (client, database = postgres(client)) => ({
  database,
  sql: async (text) => (await client.query(text)).rows,
});

function onPostgresJs(sql) {
  onTestFinished(() => sql.end());
  return { database: postgres(sql), sql: (text) => sql.unsafe(text) };
}

// Each has one connection, so that the app sees whatever a check leaves behind.

const CAN_CLOSE = {
  "a pg Pool": (user) => onPg(poolOf(urlOf(user))),
  "the oldest pg's Pool": (user) => onPg(poolOf(urlOf(user), oldestPg)),
  "Drizzle on pg"(user) {
    const pool = poolOf(urlOf(user));
    return onPg(pool, drizzle(drizzlePg(pool)));
  },
};

const CANNOT_CLOSE = {
  async "a pg Client"(user) {
    const client = new pg.Client(urlOf(user));
    await client.connect();
    onTestFinished(() => client.end());
    return onPg(client);
  },
  async PgBouncer(username) {
    const pooler = await startPgbouncer(server, 1, [{ username, password: server.password }]);
    onTestFinished(() => pooler.stop());
    return onPg(poolOf(urlOf(username, pooler)));
  },
  "postgres.js": (user) => onPostgresJs(postgresJs(urlOf(user), { max: 1 })),
  "the oldest postgres.js": (user) => onPostgresJs(oldestPostgresJs(urlOf(user), { max: 1 })),
  Kysely(user) {
    const db = new Kysely({ dialect: new PostgresDialect({ pool: poolOf(urlOf(user)) }) });
    const sql = async (text) => (await db.executeQuery(CompiledQuery.raw(text))).rows;
    return { database: kysely(db), sql };
  },
  Prisma(user) {
    const client = prismaClientOn("postgresql", new PrismaPg(poolOf(urlOf(user))));
    return { database: prisma(client), sql: (text) => client.$queryRawUnsafe(text) };
  },
};

async function expectAppUnchanged(sql) {
  expect(await sql("SELECT 1 AS one FROM for_staff")).toHaveLength(1);
  expect(await sql("SELECT 1 AS one FROM tickets")).toHaveLength(0);
}

test.each(Object.entries(CAN_CLOSE))(
  "%s is checked, and the app's queries give what they did, also after a check that fails",
  async (_, open) => {
    const { database, sql } = open("app");
    expect(await readTenants(database, tickets, ["7", "8"])).toEqual({ 7: NOON, 8: "no-rows" });
    await expectAppUnchanged(sql);
    expect(await readTenants(database, tickets, ["x"])).toEqual({ x: "query-failed" });
    await expectAppUnchanged(sql);
  },
);

describe.each(Object.entries(CANNOT_CLOSE))("%s", (_, open) => {
  test("is refused with the cause, and the app's queries give what they did", async () => {
    const { database, sql } = await open("app");
    const errors = [];
    const freshness = freshnessOn(database, { tickets }, { onError: (one) => errors.push(one) });
    const snapshot = await freshness.load({ tenant: "7" });
    await expectAppUnchanged(sql);
    expect(outcomes(snapshot)).toEqual({ tickets: "no-tenant" });
    expect(errors[0].message).toMatch(/app\.tenant/);
    expect(errors[0].message).toMatch(/ALTER ROLE/);
  });

  test("is checked where the setting has a default", async () => {
    const { database } = await open("prepared");
    expect(await readTenants(database, tickets, ["7", "8"])).toEqual({ 7: NOON, 8: "no-rows" });
  });
});

describe("on a pg Pool", () => {
  const MANY = Array.from({ length: 500 }, (_, n) => `${n}`);

  test("the tenants of one round share a login", async () => {
    let logins = 0;
    const pool = poolOf(urlOf("app")).on("connect", () => logins++);
    expect(await readTenants(postgres(pool), tickets, MANY)).toMatchObject({ 7: NOON });
    expect(logins).toBe(1);
    await expect.poll(() => pool.totalCount).toBe(0);
  });

  test("a connection that had the setting stays open, and keeps its value", async () => {
    const { database, sql } = onPg(poolOf(urlOf("app")));
    await sql("SET app.tenant = 8");
    const session = () => sql("SELECT pg_backend_pid(), current_setting('app.tenant')");
    const before = await session();
    expect(await readTenants(database, tickets, ["7"])).toEqual({ 7: NOON });
    expect(await session()).toEqual(before);
  });

  test("the app does not wait for the end of a round", async () => {
    const { database, sql } = onPg(poolOf(urlOf("app")));
    const check = () =>
      database.query(database.rowSecurity.withSetting("app.tenant", "7", "SELECT 1"), limits());
    await check();
    let hasAnswered = false;
    const own = expectAppUnchanged(sql).finally(() => (hasAnswered = true));
    // A round that ends only after the app's turn.
    const isOver = () => hasAnswered;
    while (!isOver()) await check();
    await own;
  });

  test("another source never reads on a connection that a tenant's check has changed", async () => {
    const sources = { tickets, for_staff: { column: "at" } };
    const freshness = freshnessOn(postgres(poolOf(urlOf("app"))), sources);
    await freshness.measure("tickets", { tenant: "7" });
    expect(await freshness.measure("for_staff")).toMatchObject({ asOf: NOON });
  });
});
