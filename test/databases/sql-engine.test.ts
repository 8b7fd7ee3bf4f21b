import { DuckDBInstance } from "@duckdb/node-api";
import { PGlite } from "@electric-sql/pglite";
import fc from "fast-check";
import Libsql from "libsql";
import sdk from "snowflake-sdk";
import { expect, test } from "vitest";
import { sqlEngine } from "../../packages/databases/sql/index.js";
import { startSnowflake } from "./stand-ins/snowflake.js";
import { startBigQuery } from "./stand-ins/bigquery.js";
import { DUCKDB, POSTGRES, SQLITE } from "./suite/dialects.js";
import { freshnessOn, limits, NOON, outcomes, read } from "./suite/engine.js";
import { describeEngine } from "./suite/index.js";

// Each driver is used as an app would use it: rows are objects, and times would be Dates.

function onSqlite(db: Libsql.Database) {
  return (sql: string) => {
    const statement = db.prepare(sql);
    return statement.reader ? statement.all() : statement.run();
  };
}

describeEngine("sqlEngine on PGlite", POSTGRES, async () => {
  const pglite = new PGlite();
  await pglite.exec("SET TimeZone = 'Asia/Kolkata'; SET DateStyle = 'SQL, DMY'");
  // As a query builder does.
  const wrap = (cause) => Promise.reject(new Error("Failed query", { cause }));
  const query = (sql) => pglite.query(sql).then(({ rows }) => rows, wrap);
  return {
    database: sqlEngine({ dialect: "postgres", query }),
    sql: (text) => pglite.exec(text),
    close: () => pglite.close(),
  };
});

describeEngine("sqlEngine on libsql", SQLITE, async () => {
  const db = new Libsql(":memory:");
  return {
    database: sqlEngine({ dialect: "sqlite", query: onSqlite(db) }),
    sql: async (text) => db.exec(text),
    close: () => db.close(),
  };
});

describeEngine("sqlEngine on DuckDB", DUCKDB, async () => {
  const instance = await DuckDBInstance.create(":memory:", { threads: "1" });
  const connection = await instance.connect();
  await connection.run("SET TimeZone = 'Asia/Kolkata'");
  const query = async (sql) => (await connection.runAndReadAll(sql)).getRowObjectsJS();
  return {
    database: sqlEngine({ dialect: "duckdb", query, concurrency: 1 }),
    sql: (text) => connection.run(text),
    close: () => instance.closeSync(),
  };
});

test("the bigquery dialect reads through the client's own query()", async ({ onTestFinished }) => {
  const server = await startBigQuery();
  onTestFinished(server.close);
  await server.sql(`CREATE TABLE orders AS SELECT TIMESTAMP '${NOON}' AS loaded_at`);
  const client = server.client();
  const query = async (sql) => (await client.query({ query: sql, location: "EU" }))[0];
  expect(
    await read(sqlEngine({ dialect: "bigquery", query }), {
      orders: { column: "loaded_at" },
      absent: { column: "loaded_at" },
    }),
  ).toEqual({ orders: NOON, absent: "not-found" });
});

test("the snowflake dialect reads through a connection, and has change marks", async ({
  onTestFinished,
}) => {
  const server = await startSnowflake();
  onTestFinished(server.close);
  await server.sql(`CREATE TABLE orders AS SELECT CAST('${NOON}' AS timestamp_tz) AS loaded_at`);
  sdk.configure({ logLevel: "OFF" });
  const connection = sdk.createConnection(server.options);
  await connection.connectAsync();
  const query = (sqlText) =>
    new Promise((resolve, reject) => {
      connection.execute({
        sqlText,
        complete: (error, _, rows) => (error ? reject(error) : resolve(rows)),
      });
    });
  const database = sqlEngine({ dialect: "snowflake", query });
  const sources = { orders: { column: "auto" }, absent: { column: "loaded_at" } };
  expect(await read(database, sources)).toEqual({ orders: NOON, absent: "not-found" });
  const [before] = await database.changeMarks([["orders"]], limits());
  await server.sql("DELETE FROM orders");
  expect(await database.changeMarks([["orders"]], limits())).not.toEqual([before]);
});

test("a dialect of the app's own needs only its quoting", async () => {
  const db = new Libsql(":memory:");
  db.exec(`CREATE TABLE orders AS SELECT '${NOON}' AS at`);
  const dialect = { engine: "mine", quote: (name) => `[${name}]`, literal: (text) => `'${text}'` };
  const sources = { orders: { column: "at" }, absent: { column: "at" } };
  expect(await read(sqlEngine({ dialect, query: onSqlite(db) }), sources)).toEqual({
    orders: NOON,
    absent: "query-failed",
  });
});

test("rows that are objects keep every column, in order", async () => {
  const db = new Libsql(":memory:");
  const database = sqlEngine({ dialect: "sqlite", query: onSqlite(db) });
  const columns = [
    "NULL",
    "7",
    "0",
    "'a, FROM ('",
    "'it''s'",
    "max(1, 2)",
    "(SELECT 3 AS n)",
    "4 -- b, 'c\n",
    "/* , */ 5",
    "CAST(6 AS TEXT)",
    "2 * 4",
    "'\\'",
  ];
  const lists = fc.array(fc.constantFrom(...columns), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(
      lists,
      fc.constantFrom("", "WITH w AS (SELECT 1, 2) "),
      async (list, before) => {
        const sql = `${before}SELECT ${list.join(", ")} UNION ALL SELECT ${list.join(", ")}`;
        expect(await database.query(sql, limits())).toEqual(db.prepare(sql).raw(true).all());
      },
    ),
    { seed: 14, numRuns: 100 },
  );
});

test.each([
  ["the whole result", { rows: [] }, "must give an array of rows"],
  ["nothing", undefined, "must give an array of rows"],
  ["bare values", [NOON], "must give arrays or objects"],
  ["renamed columns", [{ newest: NOON }], "without its column"],
  ["a Date", [["0", new Date(NOON), null]], "gave a Date"],
])("a function that gives %s is told so, and nothing is fresh", async (_, answer, advice) => {
  const database = sqlEngine({ dialect: "postgres", query: () => answer });
  await expect(database.query("SELECT 1", limits())).rejects.toThrow(advice);
  expect(await read(database, { orders: { column: "at" } })).toEqual({ orders: "query-failed" });
});

test.each(["postgres", "mysql", "redshift", "snowflake", "bigquery"] as const)(
  "with the %s dialect, an error with no code is a failed query, and a refused connection is not",
  (dialect) => {
    const database = sqlEngine({ dialect, query: () => [] });
    expect(database.classify(new Error('column "loded_at" does not exist'))).toBe("query-failed");
    const refused = Object.assign(new Error("connect"), { code: "ECONNREFUSED", errno: -111 });
    expect(database.classify(new TypeError("fetch failed", { cause: refused }))).toBe(
      "unreachable",
    );
  },
);

test("setup makes the log though the function drops the code of its errors", async () => {
  const run = onSqlite(new Libsql(":memory:"));
  const query = (sql) =>
    Promise.resolve(sql)
      .then(run)
      .catch(() => Promise.reject(new Error("it failed")));
  const freshness = freshnessOn(sqlEngine({ dialect: "sqlite", query }), { orders: {} });
  await freshness.setup();
  expect(await freshness.record("orders", { asOf: NOON })).toMatchObject({ asOf: NOON });
});

test("a function that hangs is given up on, and its signal says so", async () => {
  const given = [];
  const query = (_, limits) => new Promise(() => given.push(limits));
  const database = sqlEngine({ dialect: "sqlite", query });
  const freshness = freshnessOn(database, { orders: { column: "at" } }, { timeout: "100ms" });
  expect(outcomes(await freshness.load())).toEqual({ orders: "timeout" });
  expect(given[0].signal.aborted).toBe(true);
  expect(given[0].timeoutMs).toBeLessThanOrEqual(100);
});

test.each([
  [{ dialect: "postgres" }, false],
  [{ dialect: "trino", billed: true }, true],
  [{ dialect: "bigquery" }, true],
  [{ dialect: "redshift", billed: false }, false],
] as const)("whether %j bills by the query: %s", (options, isBilled) => {
  expect(sqlEngine({ ...options, query: () => [] }).billed).toBe(isBilled);
});

test.each([
  [{ dialect: "oracle", query() {} }, 'dialect: cannot read "oracle"; use one of postgres, mysql'],
  [{ dialect: "postgres" }, "query: is missing; give a function"],
  [{ dialect: "postgres", query() {}, concurrency: 0 }, "concurrency: cannot read 0"],
  [{ dialect: "postgres", query() {}, execute() {} }, "execute: is not an option"],
  [undefined, "give an object with"],
])("refuses the options %j", (options, message) => {
  expect(() => sqlEngine(options as never)).toThrow(message);
});
