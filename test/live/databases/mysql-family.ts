import { createPool as createCallbackPool } from "mysql2";
import { createConnection, createPool } from "mysql2/promise";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  createConnection as createOldestConnection,
  createPool as createOldestPool,
} from "mysql2-oldest/promise";
import { mysql } from "../../../packages/databases/mysql/index.js";
import { sqlEngine } from "../../../packages/databases/sql/index.js";
import { identityOf } from "../../databases/identity-of.js";
import { testAppTransaction } from "../../databases/suite/app-transaction.js";
import {
  freshnessOn,
  limits,
  NOON,
  outcomes,
  read,
  type Dialect,
} from "../../databases/suite/engine.js";
import { describeEngine } from "../../databases/suite/index.js";
import { readTenants } from "../../databases/suite/tenants.js";
import type { MariadbServer } from "../support/mariadb.js";
import { describeRowsRead } from "./mysql-family-cost.js";

export function identityAt(url: string, onConnection?) {
  const pool = createPool(url);
  if (onConnection) pool.on("connection", onConnection);
  return identityOf(mysql(pool)).finally(() => pool.end());
}

/** What MySQL and MariaDB both pass, on a server at +09:00. `limitSetting` limits a statement's time. */
export function describeMysqlFamily(
  server: () => MariadbServer,
  dialect: Dialect,
  limitSetting: string,
) {
  async function newDatabase(name: string) {
    await server().sql(`DROP DATABASE IF EXISTS \`other side\`; CREATE DATABASE ${name}`);
    return server().url.replace("/app", `/${name}`);
  }

  describeEngine("a mysql2 pool", dialect, async () => {
    const pool = createPool(await newDatabase("plain"));
    return { database: mysql(pool), sql: (text) => pool.query(text), close: () => pool.end() };
  });

  describeEngine("a callback pool with unusual options and modes", dialect, async () => {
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
    dialect,
    async () => {
      const connection = await createConnection({
        uri: await newDatabase("one"),
        dateStrings: true,
      });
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
          const session = () => sql(`SELECT @@time_zone, @@${limitSetting}, @@lock_wait_timeout`);
          const before = await session();
          // MySQL ends a SLEEP that stands alone without an error.
          const slow = database.query(
            "SELECT 1 FROM kinds WHERE SLEEP(600)",
            limits({ timeoutMs: 50 }),
          );
          expect(await slow.catch((error) => database.classify(error))).toBe("timeout");
          expect(await session()).toEqual(before);
        });

        test("a zero date is no time at all", async () => {
          await engine.sql("SET sql_mode = ''");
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
    dialect,
    async () => {
      const pool = createPool({ uri: await newDatabase("small"), connectionLimit: 1 });
      return { database: mysql(pool), sql: (text) => pool.query(text), close: () => pool.end() };
    },
    { parts: [], more: testAppTransaction },
  );

  describe("a check's cost", () => describeRowsRead(server));

  test("the session's sql_select_limit cuts no group off", async () => {
    const pool = createPool({ uri: server().url, connectionLimit: 1 });
    onTestFinished(() => pool.end());
    await pool.query("SET sql_select_limit = 1");
    await server().sql(
      `CREATE TABLE stores (region int, at DATETIME);
       INSERT INTO stores VALUES (1, '2026-06-15 17:00:00'), (2, '2026-06-15 12:00:00')`,
    );
    const all = { table: "stores", column: "at", by: "region" };
    const sources = { all, listed: { ...all, expectGroups: ["1", "2"] } };
    expect(await read(mysql(pool), sources)).toEqual({ all: NOON, listed: NOON });
    await server().sql("CREATE INDEX stores_region ON stores (region, at)");
    expect(await read(mysql(pool), sources)).toEqual({ all: NOON, listed: NOON });
  });

  test.each(["", ", INDEX (shop, at)"])(
    "a ZEROFILL key is found as it reads: %j",
    async (index) => {
      const pool = createPool(server().url);
      onTestFinished(() => pool.end());
      await server().sql(
        `DROP TABLE IF EXISTS tills; CREATE TABLE tills (shop int(5) ZEROFILL, at DATETIME ${index});
       INSERT INTO tills VALUES (1, '2026-06-15 12:00:00'), (2, '2026-06-15 12:00:00')`,
      );
      const tills = { table: "tills", column: "at" };
      const listed = { ...tills, by: "shop", expectGroups: ["00001"] };
      expect(await read(mysql(pool), { listed })).toEqual({ listed: NOON });
      expect(
        await readTenants(mysql(pool), { ...tills, tenantColumn: "shop" }, [
          "00001",
          "00002",
          "01",
        ]),
      ).toEqual({ "00001": NOON, "00002": NOON, "01": "no-rows" });
    },
  );

  test("without autocommit, new rows are seen, records last, and no lock is kept", async () => {
    const pool = createPool({ uri: server().url, connectionLimit: 1 });
    onTestFinished(() => pool.end());
    await pool.query("SET autocommit = 0");
    await server().sql("CREATE TABLE orders (at DATETIME)");
    const sources = { orders: { column: "at" }, logged: {} };
    const freshness = freshnessOn(mysql(pool), sources);
    await freshness.setup();
    await freshness.record("logged", { asOf: NOON });
    expect(await read(mysql(pool), sources)).toEqual({ orders: "no-rows", logged: NOON });
    await server().sql("INSERT INTO orders VALUES ('2026-06-15 12:00:00')");
    expect(await read(mysql(pool), sources)).toEqual({ orders: NOON, logged: NOON });
    await server().sql("SET lock_wait_timeout = 1; DROP TABLE orders");
    expect(await server().sql("SELECT table_name FROM freshness_log")).toHaveLength(1);
  });

  test("a driver that hides types reads rows that are chosen by the clock", async () => {
    const pool = createPool({ uri: await newDatabase("clocked"), connectionLimit: 1 });
    onTestFinished(() => pool.end());
    await pool.query("SET time_zone = '-03:00'");
    await pool.query("CREATE TABLE recent (wall datetime, stamp timestamp NULL)");
    await pool.query(
      "INSERT INTO recent SELECT at, at FROM (SELECT NOW() - INTERVAL 10 MINUTE AS at) t",
    );
    const of = (column, where) => ({ table: "recent", column, where, timeZone: "Asia/Tokyo" });
    const sources = {
      since: of("wall", "wall > NOW() - INTERVAL 6 HOUR"),
      sinceStamp: of("wall", "stamp > NOW() - INTERVAL 6 HOUR"),
      stamp: of("stamp", "wall > NOW() - INTERVAL 6 HOUR"),
      byZone: of("wall", "stamp = wall"),
    };
    const readBy = async (database) =>
      outcomes(await freshnessOn(database, sources, { now: Date.now }).load());
    const expected = await readBy(mysql(pool));
    expect(Object.values(expected).map(Date.parse)).not.toContain(NaN);
    const query = async (sql) => (await pool.query(sql))[0];
    expect(await readBy(sqlEngine({ dialect: "mysql", query }))).toEqual({
      ...expected,
      byZone: "query-failed",
    });
  });

  describeEngine(
    "the oldest mysql2's pool",
    dialect,
    async () => {
      const pool = createOldestPool({ uri: await newDatabase("oldest"), connectionLimit: 1 });
      return { database: mysql(pool), sql: (text) => pool.query(text), close: () => pool.end() };
    },
    { more: testAppTransaction },
  );

  test.each([
    ["newest", createConnection],
    ["oldest", createOldestConnection],
  ])(
    "the %s mysql2's connection does not slip into a transaction whose BEGIN is queued",
    async (_, connect) => {
      const connection = await connect(server().url);
      onTestFinished(() => connection.end());
      const database = mysql(connection);
      await database.query("SELECT 1", limits());
      const check = database.query("SELECT 1", limits()).catch((error) => database.classify(error));
      await connection.query("BEGIN");
      expect(await check).toBe("locked");
    },
  );

  test("its identity is the same for each connection, differs by database, user and role, and needs no rights", async () => {
    const { url, password } = server();
    await server().sql(
      `CREATE USER nobody IDENTIFIED BY '${password}'; CREATE ROLE analyst; GRANT analyst TO nobody`,
    );
    const nobody = url.replace("//admin", "//nobody").replace("/app", "/");
    const identity = await identityAt(url);
    const others = [await identityAt(url.replace("/app", "/")), await identityAt(nobody)];
    await server().sql(
      `/*M! SET DEFAULT ROLE analyst FOR nobody */ /*!80000 SET DEFAULT ROLE analyst TO nobody */`,
    );
    others.push(await identityAt(nobody));
    expect(await identityAt(url, (connection) => connection.query("SET @tenant = 7"))).toBeNull();
    expect(new Set([identity, ...others]).size).toBe(4);
    expect(await identityAt(url)).toBe(identity);
  });
}
