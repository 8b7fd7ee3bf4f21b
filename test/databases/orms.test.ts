import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { drizzle as drizzleLibsql } from "drizzle-orm/libsql";
import { drizzle as drizzlePg } from "drizzle-orm/node-postgres";
import { drizzle as drizzleProxy } from "drizzle-orm/pg-proxy";
import { withReplicas } from "drizzle-orm/sqlite-core";
import {
  CamelCasePlugin,
  Kysely,
  DummyDriver,
  MssqlAdapter,
  MssqlIntrospector,
  MssqlQueryCompiler,
  SqliteDialect,
} from "kysely";
import Libsql from "libsql";
import pg from "pg";
import { afterAll, expect, test } from "vitest";
import { drizzle } from "../../packages/databases/drizzle/index.js";
import { kysely } from "../../packages/databases/kysely/index.js";
import { postgres } from "../../packages/databases/postgres/index.js";
import { prisma } from "../../packages/databases/prisma/index.js";
import { sqlEngine } from "../../packages/databases/sql/index.js";
import { SQLITE } from "./suite/dialects.js";
import { freshnessOn, NOON, outcomes, read } from "./suite/engine.js";
import { describeEngine } from "./suite/index.js";
import { CORE, prismaClientOn, testStore } from "./suite/orms.js";

// On SQLite. The same libraries meet Postgres and MariaDB in test/live.

const folder = mkdtempSync(join(tmpdir(), "freshness-orms-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));
const urlOf = (name: string) => `file:${join(folder, name)}`;
const options = { parts: CORE, more: testStore };

describeEngine(
  "Drizzle on @libsql/client",
  SQLITE,
  async () => {
    const db = drizzleLibsql(urlOf("drizzle"), { casing: "snake_case" });
    return { database: drizzle(db), sql: (text) => db.run(text), close: () => db.$client.close() };
  },
  options,
);

describeEngine(
  "Prisma on libsql",
  SQLITE,
  async () => {
    const client = prismaClientOn("sqlite", new PrismaLibSql({ url: urlOf("prisma") }));
    return {
      database: prisma(client),
      sql: (text) => client.$executeRawUnsafe(text),
      close: () => client.$disconnect(),
    };
  },
  options,
);

describeEngine(
  "Kysely on libsql",
  SQLITE,
  async () => {
    const database = new Libsql(":memory:");
    const db = new Kysely({
      dialect: new SqliteDialect({ database }),
      plugins: [new CamelCasePlugin()],
    });
    return {
      database: kysely(db),
      sql: async (text) => database.exec(text),
      close: () => db.destroy(),
    };
  },
  options,
);

test("with Drizzle's withReplicas, the oldest replica decides, and writes go to the primary", async () => {
  const [primary, near, far] = ["primary", "near", "far"].map((name) => drizzleLibsql(urlOf(name)));
  await primary.run("CREATE TABLE orders AS SELECT '2026-06-15T17:59:00Z' AS at");
  await near.run("CREATE TABLE orders AS SELECT '2026-06-15T17:58:00Z' AS at");
  await far.run(`CREATE TABLE orders AS SELECT '${NOON}' AS at`);
  const database = drizzle(withReplicas(primary, [near, far]));
  expect(await read(database, { orders: { column: "at" } })).toEqual({ orders: NOON });
  expect(await read(database, { orders: { column: "at", replicas: [drizzle(near)] } })).toEqual({
    orders: "2026-06-15T17:58:00.000Z",
  });

  const freshness = freshnessOn(database, { exports: {} });
  await freshness.setup();
  await freshness.record("exports", { asOf: NOON });
  expect(await primary.all("SELECT table_name FROM freshness_log")).toEqual([
    { table_name: "exports" },
  ]);
  // These replicas never catch up.
  expect(outcomes(await freshness.load())).toEqual({ exports: "not-found" });
});

test("as a store, Drizzle on @libsql/client keeps the app's connection, and never locks it out", async () => {
  const db = drizzleLibsql(urlOf("kept"));
  await db.run("CREATE TABLE orders (at text)");
  await db.run("PRAGMA cache_size = 123");
  const options = { store: drizzle(db), name: "shop" };
  let isSetUp = false;
  const setup = freshnessOn(drizzle(db), { orders: { column: "at" } }, options).setup();
  void setup.finally(() => (isSetUp = true));
  for (let turn = 1; !isSetUp; turn++) {
    await db.run(`INSERT INTO orders VALUES ('${NOON}')`);
    if (turn % 20 === 0) await new Promise(setImmediate);
  }
  expect(await db.all("PRAGMA cache_size")).toEqual([{ cache_size: 123 }]);
});

test("Drizzle and its pool are one database, which takes one share of the pool", () => {
  const pool = new pg.Pool();
  expect(drizzle(drizzlePg(pool))).toBe(postgres(pool));
});

test("sqlEngine sets the log up through Prisma's raw queries", async () => {
  const client = prismaClientOn("sqlite", new PrismaLibSql({ url: urlOf("raw") }));
  const database = sqlEngine({ dialect: "sqlite", query: (sql) => client.$queryRawUnsafe(sql) });
  const freshness = freshnessOn(database, { orders: {} });
  await freshness.setup();
  expect(await freshness.record("orders", { asOf: NOON })).toMatchObject({ asOf: NOON });
});

const mssql = {
  createAdapter: () => new MssqlAdapter(),
  createDriver: () => new DummyDriver(),
  createIntrospector: (db) => new MssqlIntrospector(db),
  createQueryCompiler: () => new MssqlQueryCompiler(),
};

test.each([
  [() => drizzle(new pg.Pool() as never), "drizzle() was given another kind of object; pass what"],
  [() => drizzle(drizzleProxy(async () => ({ rows: [] }))), "for another driver, use sqlEngine"],
  [
    () => prisma("postgres://ada:s3cret@db" as never),
    "prisma() was given text; pass new PrismaClient",
  ],
  [() => kysely(undefined), "kysely() was given undefined; pass new Kysely"],
  [() => kysely(new Kysely({ dialect: mssql })), "reads Postgres, MySQL and SQLite"],
])("says what to pass instead: %#", (open, message) => {
  expect(open).toThrow(message);
});

test("refuses a transaction, which would outlive its commit", async () => {
  const db = new Kysely({ dialect: new SqliteDialect({ database: new Libsql(":memory:") }) });
  await expect(db.transaction().execute(async (inside) => kysely(inside))).rejects.toThrow(
    "not a transaction",
  );
  const client = prismaClientOn("sqlite", new PrismaLibSql({ url: urlOf("inside") }));
  await expect(client.$transaction(async (inside) => prisma(inside))).rejects.toThrow(
    "not a transaction",
  );
  await expect(
    drizzleLibsql(urlOf("within")).transaction(async (inside) => drizzle(inside)),
  ).rejects.toThrow("not a transaction");
});
