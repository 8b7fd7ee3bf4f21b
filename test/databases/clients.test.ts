import { getEventListeners } from "node:events";
import { DuckDBInstance } from "@duckdb/node-api";
import Database from "libsql";
import { createPool } from "mysql2";
import pg from "pg";
import postgresJs from "postgres";
import { describe, expect, test } from "vitest";
import { duckdb } from "../../packages/databases/duckdb/index.js";
import { mysql } from "../../packages/databases/mysql/index.js";
import { postgres } from "../../packages/databases/postgres/index.js";
import { sqlEngine } from "../../packages/databases/sql/index.js";
import { sqlite } from "../../packages/databases/sqlite/index.js";
import { trino } from "../../packages/databases/trino/index.js";
import { freshnessOn, limits, NOON, outcomes } from "./suite/engine.js";

describe.each(Object.entries({ postgres, mysql, sqlite, duckdb, trino }))("%s", (name, engine) => {
  test.each([
    ["a URL", "db://app:s3cret@db.example.com/app", "text"],
    ["options", { password: "s3cret" }, "another kind of object"],
    ["a promise", Promise.resolve(), "a promise (await it first)"],
    ["nothing", undefined, "undefined"],
  ])("says what to pass instead of %s", (_, client, given) => {
    expect(() => engine(client)).toThrow(`${name}() was given ${given}; pass `);
    expect(() => engine(client)).not.toThrow("s3cret");
  });
});

// No pool here is ever asked for a connection.
test.each([
  [1, 1],
  [3, 2],
  [6, 3],
  [100, 4],
])("of a pool of %i, %i connections are used", (size, share) => {
  expect(postgres(new pg.Pool({ max: size })).concurrency).toBe(share);
  expect(postgres(postgresJs({ max: size })).concurrency).toBe(share);
  expect(mysql(createPool({ connectionLimit: size })).concurrency).toBe(share);
});

test("one pool is one database, however often and however wrapped it is passed", () => {
  const [pgPool, mysqlPool] = [new pg.Pool(), createPool({})];
  expect(postgres(pgPool)).toBe(postgres(pgPool));
  expect(pgPool.listenerCount("error")).toBe(1);
  expect(mysql(mysqlPool.promise())).toBe(mysql(mysqlPool));
});

test("a Postgres host that sleeps is billed, and has no change marks to wake it", () => {
  const pool = new pg.Pool();
  expect(postgres(pool).billed).toBe(false);
  expect(postgres(pool, { billed: true }).billed).toBe(true);
  expect(postgres(pool, { billed: true })).not.toHaveProperty("changeMarks");
  expect(() => postgres(pool, { billed: "yes" } as never)).toThrow("postgres.billed");
});

test("one dashboard spans several databases, with a table of the same name in each", async () => {
  const db = new Database(":memory:");
  db.exec(`CREATE TABLE orders AS SELECT '${NOON}' AS updated_at`);
  const connection = await (await DuckDBInstance.create()).connect();
  await connection.run("CREATE TABLE orders AS SELECT TIMESTAMP '2026-06-15 17:00' AS updated_at");
  const orders = { table: "orders", column: "updated_at" };
  const snapshot = await freshnessOn(
    sqlite(db),
    { lake: { ...orders, database: duckdb(connection) }, shop: orders },
    { dashboards: { sales: ["lake", "shop"] } },
  ).load({ dashboard: "sales" });
  expect(outcomes(snapshot)).toEqual({ lake: "2026-06-15T17:00:00.000Z", shop: NOON });
  expect(snapshot).toMatchObject({ status: "stale", worst: "shop" });
});

test("many statements under one signal do not make Node warn of a leak", async () => {
  const given = limits();
  const database = sqlEngine({ dialect: "sqlite", query: () => new Promise(() => {}) });
  for (let count = 0; count < 20; count++) void database.query("SELECT 1", given);
  await new Promise(setImmediate);
  expect(getEventListeners(given.signal, "abort")).toHaveLength(1);
});
