import { createPool as createCallbackPool } from "mysql2";
import { createConnection, createPool } from "mysql2/promise";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { mysql } from "../../../packages/databases/mysql/index.js";
import { testAppTransaction } from "../../databases/suite/app-transaction.js";
import { MARIADB } from "../../databases/suite/dialects.js";
import { freshnessOn, limits, NOON, read } from "../../databases/suite/engine.js";
import { describeEngine } from "../../databases/suite/index.js";
import { startMariadb, type MariadbServer } from "../support/mariadb.js";

let server: MariadbServer;

beforeAll(async () => {
  server = await startMariadb({ "default-time-zone": "+09:00" });
});
afterAll(() => server.stop());

async function newDatabase(name: string) {
  await server.sql(`DROP DATABASE IF EXISTS \`other side\`; CREATE DATABASE ${name}`);
  return server.url.replace(/app$/, name);
}

describeEngine("a mysql2 pool", MARIADB, async () => {
  const pool = createPool(await newDatabase("plain"));
  return { database: mysql(pool), sql: (text) => pool.query(text), close: () => pool.end() };
});

describeEngine("a callback pool with unusual options and modes", MARIADB, async () => {
  const pool = createCallbackPool({
    uri: await newDatabase("unusual"),
    nestTables: true,
    namedPlaceholders: true,
    timezone: "-03:00",
    typeCast: (field) => field.string() && "the app's own cast",
  });
  pool.on("connection", (connection) => {
    connection.query("SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,TRADITIONAL,ONLY_FULL_GROUP_BY'");
  });
  return {
    database: mysql(pool),
    sql: (sql) => pool.promise().query(sql, []),
    close: () => pool.promise().end(),
  };
});

describeEngine(
  "a mysql2 connection",
  MARIADB,
  async () => {
    const connection = await createConnection({ uri: await newDatabase("one"), dateStrings: true });
    return {
      database: mysql(connection),
      sql: async (text) => (await connection.query(text))[0],
      close: () => connection.end(),
    };
  },
  {
    more(engine) {
      testAppTransaction(engine);

      test("leaves no setting behind, also after a timeout", async () => {
        const { database, sql } = engine;
        const session = () => sql("SELECT @@time_zone, @@max_statement_time, @@lock_wait_timeout");
        const before = await session();
        const slow = database.query("SELECT SLEEP(600)", limits({ timeoutMs: 50 }));
        expect(await slow.catch((error) => database.classify(error))).toBe("timeout");
        expect(await session()).toEqual(before);
      });

      test("a zero date is no time at all", async () => {
        await engine.sql("CREATE TABLE zeros AS SELECT * FROM kinds WHERE 0");
        await engine.sql("INSERT INTO zeros (instant, local, day) VALUES (0, 0, 0)");
        const sources = ["instant", "local", "day"].map((column) => [
          column,
          { table: "zeros", column },
        ]);
        const found = await read(engine.database, Object.fromEntries(sources));
        expect(Object.values(found)).toEqual(["no-rows", "no-rows", "no-rows"]);
      });
    },
  },
);

describeEngine(
  "a mysql2 pool of one",
  MARIADB,
  async () => {
    const pool = createPool({ uri: await newDatabase("small"), connectionLimit: 1 });
    return { database: mysql(pool), sql: (text) => pool.query(text), close: () => pool.end() };
  },
  { parts: [], more: testAppTransaction },
);

test("without autocommit, new rows are seen, records last, and no lock is kept", async () => {
  const pool = createPool({ uri: server.url, connectionLimit: 1 });
  onTestFinished(() => pool.end());
  await pool.query("SET autocommit = 0");
  await server.sql("CREATE TABLE orders (at DATETIME)");
  const sources = { orders: { column: "at" }, logged: {} };
  const freshness = freshnessOn(mysql(pool), sources);
  await freshness.setup();
  await freshness.record("logged", { asOf: NOON });
  expect(await read(mysql(pool), sources)).toEqual({ orders: "no-rows", logged: NOON });
  await server.sql("INSERT INTO orders VALUES ('2026-06-15 12:00:00')");
  expect(await read(mysql(pool), sources)).toEqual({ orders: NOON, logged: NOON });
  await server.sql("DROP TABLE orders NOWAIT");
  expect(await server.sql("SELECT table_name FROM freshness_log")).toHaveLength(1);
});

test("a server that ignores the statement's zone gives a failure, not a shifted time", async () => {
  // MariaDB without its own comment is such a server: it ignores MySQL's hints.
  const pool = createPool({ uri: server.url, queryFormat: (sql) => sql.replace("/*M!", "/*") });
  onTestFinished(() => pool.end());
  await expect(mysql(pool).query("SELECT 1", limits())).rejects.toThrow("MySQL 8.0.17 or later");
});
