import { PGlite } from "@electric-sql/pglite";
import { afterAll, describe, expect, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { HOUR, instance, MINUTE, memory, T0 } from "../support.js";
import { checkerOf } from "./support.js";

const pglite = new PGlite();
afterAll(() => pglite.close());

await pglite.exec(`SET TimeZone = 'UTC';
  CREATE TABLE orders AS SELECT now() - interval '30 days' AS at, current_date - 30 AS day;
  CREATE TABLE odd AS SELECT current_date - 30 AS today, current_date - 30 AS "current_date";
  CREATE FUNCTION business_day() RETURNS date LANGUAGE plpgsql AS 'BEGIN RETURN current_date; END';
  CREATE FUNCTION last_order() RETURNS timestamptz LANGUAGE plpgsql
    AS 'BEGIN RETURN (SELECT max(at) FROM orders WHERE at < now()); END'`);

async function reasonOf(view: string) {
  await pglite.exec(`DROP VIEW IF EXISTS v; CREATE VIEW v (t) AS ${view}`);
  const sources = { v: { sla: "2d", column: "t" } };
  const options = { database: postgres(pglite), sources, wait: "20s", now: Date.now };
  const { problem, status } = await instance(options).only("v");
  return problem?.reason ?? status;
}

test.each([
  "SELECT d::date FROM generate_series(current_date - 40, current_date, '1 day') d LEFT JOIN orders ON day = d",
  "SELECT greatest(at, current_date) FROM orders",
  "SELECT date_trunc('hour', now()) FROM orders",
  "WITH p AS MATERIALIZED (SELECT current_date AS d) SELECT d FROM p, orders",
  "SELECT d FROM orders, (VALUES (current_date), (current_date - 1)) AS days (d)",
  "SELECT day FROM orders UNION SELECT current_date",
  "SELECT business_day() FROM orders",
])("over rows that are 30 days old, this view is the clock: %s", async (view) => {
  expect(await reasonOf(view)).toBe("query-time");
});

test.each([
  "SELECT day FROM orders WHERE day > current_date - 90",
  "SELECT day FROM orders JOIN odd ON today <= current_date",
  "SELECT day, now() - at AS age FROM orders",
  "SELECT greatest(today, odd.current_date) FROM odd",
  "SELECT last_order()",
])("and this one is data: %s", async (view) => {
  expect(await reasonOf(view)).toBe("stale");
});

test.each(["at", "day"])(
  "a view of %s that is changed to the clock is refused at once",
  async (column) => {
    const define = (time) =>
      pglite.exec(`DROP VIEW IF EXISTS v; CREATE VIEW v (t) AS SELECT ${time} FROM orders`);
    const sources = { v: { sla: "2d", column: "t" } };
    const { freshness } = instance({ database: postgres(pglite), sources, now: Date.now });
    await define(column);
    expect((await freshness.measure("v")).status).toBe("stale");
    await define("current_date");
    expect((await freshness.measure("v")).problem?.reason).toBe("query-time");
  },
);

test("a function that gives the clock's whole seconds, less a while, is the clock", async () => {
  await pglite.exec(`CREATE FUNCTION lagging() RETURNS timestamptz LANGUAGE plpgsql
    AS $$ BEGIN RETURN date_trunc('second', now()) - interval '100 seconds'; END $$`);
  expect(await reasonOf("SELECT lagging()")).toBe("query-time");
});

describe("on an engine with no plan", () => {
  const ROW = T0 / 1000 + 7;

  /** The server's clock is the one row of `server`, and gains a second with each look at `t`. */
  function open(sql: string, beforeLook = "") {
    const { db, database: inner } =
      memory(`CREATE TABLE server AS SELECT ${T0 / 1000 + 9 * 3600 + 20} AS second;
      CREATE TABLE rows (org int, updated_at int); INSERT INTO rows VALUES (1, ${ROW}), (2, ${ROW}); ${sql}`);
    function query(text, limits) {
      if (text.includes("FROM `t`"))
        db.exec(`UPDATE server SET second = second + 1; ${beforeLook}`);
      return inner.query(text, limits);
    }
    const database = { ...inner, query, clock: "(SELECT second FROM server)" };
    return { db, database, statements: inner.statements };
  }
  /** It names the clock, and gives the test's. */
  const NOW = "(SELECT second + 0 * unixepoch() FROM server)";
  const source = { table: "t", column: "updated_at" };
  const reasonIn = async (finding) => (await finding).problem?.reason;

  test.each(["300", "37", "3 * 86400"])("the clock less %s seconds is the clock", async (lag) => {
    const { database } = open(`CREATE VIEW t AS SELECT ${NOW} - ${lag} AS updated_at FROM rows`);
    expect(await reasonIn(checkerOf(database, source).check())).toBe("query-time");
  });

  test("so it is after a filter, and as a load time that is a sync", async () => {
    const { database } =
      open(`CREATE VIEW t AS SELECT updated_at, 0 AS loaded FROM rows WHERE (org = 1)
      UNION ALL SELECT updated_at, ${NOW} - 37 FROM rows`);
    const synced = { ...source, loadedAtColumn: "loaded", quietFor: null };
    expect(await reasonIn(checkerOf(database, synced).check())).toBe("query-time");
  });

  test("so is the clock less some minutes, in a view whose SQL the role may not read", async () => {
    const { database } = open(`CREATE VIEW t AS SELECT ${NOW} - 300 AS updated_at FROM rows`);
    const catalog = { ...database.catalog, views: async () => [["t", ""]] };
    expect(await reasonIn(checkerOf({ ...database, catalog }, source).check())).toBe("query-time");
  });

  test.each([
    `SELECT updated_at FROM rows WHERE updated_at <= ${NOW}`,
    `SELECT max(updated_at) AS updated_at FROM rows WHERE (updated_at) <= ${NOW}`,
    `SELECT updated_at, ${NOW} - updated_at AS age FROM rows`,
  ])("rows that keep 5 minutes behind the clock are data: %s", async (view) => {
    const load = "INSERT INTO rows SELECT 1, second - 300 FROM server";
    const { database } = open(`CREATE VIEW t AS ${view}`, load);
    expect(await reasonIn(checkerOf(database, source).check())).toBeUndefined();
  });

  test("so is a load time that does, beside an age", async () => {
    const load = "INSERT INTO rows SELECT 1, second - 200 FROM server";
    const view = `SELECT updated_at, updated_at AS loaded, ${NOW} - updated_at AS age FROM rows`;
    const { database } = open(`CREATE VIEW t AS ${view}`, load);
    const synced = { ...source, loadedAtColumn: "loaded", quietFor: null };
    expect(await reasonIn(checkerOf(database, synced).check())).toBeUndefined();
  });

  test("tenants take their second look together", async () => {
    const { database, statements } = open(
      `CREATE VIEW t AS SELECT *, ${NOW} - updated_at AS age FROM rows`,
    );
    await checkerOf(database, { ...source, tenantColumn: "org" }).checkAll(["1", "2"]);
    const looks = statements.filter((sql) => sql.includes("FROM `t`") && !sql.includes("'2000-'"));
    expect(looks).toHaveLength(2);
  });

  test("one statement tells which of many tables are views", async () => {
    const { database } = memory(
      `CREATE TABLE a AS SELECT ${ROW} AS at; CREATE TABLE b AS SELECT ${ROW} AS at`,
    );
    const source = { sla: "1h", column: "at" };
    await instance({ database, sources: { a: source, b: source }, wait: "20s" }).freshness.load();
    expect(database.statements.filter((sql) => sql.includes("sqlite_master"))).toHaveLength(1);
  });

  describe.each([NOW, `${NOW} / 3600 * 3600`])(
    "a table that is replaced by a view of %s",
    (time) => {
      test.each([{}, { column: "auto" }, { by: "org" }, { tenantColumn: "org" }])(
        "is refused at once, and read again once it is back: %j",
        async (options) => {
          const { db, database } = open("CREATE TABLE t AS SELECT * FROM rows");
          const { checkAll } = checkerOf(database, { ...source, ...options });
          const reason = async () =>
            reasonIn((await checkAll([options.tenantColumn ? "1" : null]))[0]);
          expect(await reason()).toBeUndefined();
          db.exec(`DROP TABLE t; CREATE VIEW t AS SELECT org, ${time} AS updated_at FROM rows`);
          expect([await reason(), await reason()]).toEqual(["query-time", "query-time"]);
          db.exec("DROP VIEW t; CREATE VIEW t AS SELECT * FROM rows");
          expect(await reason()).toBeUndefined();
        },
      );
    },
  );

  test.each([
    [false, MINUTE / 2],
    [true, 3 * HOUR],
  ])("the catalog is not asked again as a table grows (billed: %s)", async (billed, lagMs) => {
    const { db, database, statements } = open("CREATE TABLE t AS SELECT * FROM rows");
    const { check } = checkerOf({ ...database, billed }, source);
    for (let round = 0; round < 6; round++) {
      db.exec(`UPDATE server SET second = second + 3600;
        INSERT INTO t SELECT 1, second - 10 - ${((round % 2) * lagMs) / 1000} FROM server`);
      await check();
    }
    expect(statements.filter((sql) => sql.includes("sqlite_master"))).toHaveLength(1);
  });
});
