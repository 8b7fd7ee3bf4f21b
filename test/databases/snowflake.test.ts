import { inspect } from "node:util";
import sdk from "snowflake-sdk";
import { expect, onTestFinished, test } from "vitest";
import { snowflake } from "../../packages/databases/snowflake/index.js";
import { identityOf } from "./identity-of.js";
import { startSnowflake, type SnowflakeStandIn } from "./stand-ins/snowflake.js";
import { STATEMENTS } from "./stand-ins/warehouse.js";
import { describeCommandLine } from "./suite/command-line.js";
import { SNOWFLAKE } from "./suite/dialects.js";
import { createTable, freshnessOn, limits, NOON, outcomes, read } from "./suite/engine.js";
import { describeEngine } from "./suite/index.js";
import { testRefusedLogin } from "./suite/login.js";
import { testCancelling, testStatements } from "./suite/statements.js";

sdk.configure({ logLevel: "OFF" });

let server: SnowflakeStandIn;

async function connect() {
  server = await startSnowflake();
  // Options of the app's that must not change what a check reads.
  const pool = sdk.createPool(
    { ...server.options, fetchAsString: ["Date"], streamResult: true, rowMode: "object" },
    { min: 0, max: 8 },
  );
  return {
    database: snowflake(pool),
    sql: server.sql,
    async close() {
      await pool.drain().then(() => pool.clear());
      server.close();
    },
  };
}

describeEngine("snowflake-sdk on a stand-in", SNOWFLAKE, connect, {
  more(engine) {
    const statements = { ...STATEMENTS, running: () => server.running.size };
    const run = (sql) => engine.database.query(sql, limits());
    const events = { events: { column: "happened_at" } };
    describeCommandLine(engine, () => server.url);
    testStatements(engine, statements);
    testCancelling(engine, statements);

    test("tags each statement and limits it, without changing the session", async () => {
      await engine.database.query("SELECT 1", limits({ timeoutMs: 9500 }));
      expect(server.statements.at(-1).parameters).toEqual({
        QUERY_TAG: "freshness-kit",
        STATEMENT_TIMEOUT_IN_SECONDS: 9,
      });
      expect(server.statements.filter(({ sql }) => /ALTER SESSION/i.test(sql))).toEqual([]);
    });

    test("a plain name is in any case, and one in double quotes is exact", async () => {
      await engine.sql(`CREATE TABLE cased (at_time timestamp_tz, "at_time" timestamp_tz)`);
      await engine.sql(`INSERT INTO cased VALUES ('${NOON}', NULL)`);
      const columns = await engine.database.catalog.columns(run, ["Cased"]);
      expect(columns.map(({ name }) => name)).toEqual(["at_time", '"at_time"']);
      expect(
        await read(engine.database, {
          plain: { table: "Cased", column: "at_time" },
          exact: { table: '"CASED"', column: '"at_time"' },
          other: { table: '"cased"', column: "at_time" },
        }),
      ).toEqual({ plain: NOON, exact: "no-rows", other: "not-found" });
    });

    test("a load of one tenant is not another's, under a collation that ignores case", async () => {
      await engine.sql(
        `CREATE OR REPLACE TABLE freshness_tenant_log (table_name varchar, tenant varchar COLLATE 'en-ci',
           updated_at timestamp_tz, newest_record_ts timestamp_tz)`,
      );
      const sources = { exports: { perTenant: true } };
      const writer = freshnessOn(engine.database, sources);
      await writer.record("exports", { tenant: "acme", asOf: NOON });
      await writer.record("exports", { tenant: "ACME", asOf: "2026-06-15T17:59:00Z" });
      const snapshot = await freshnessOn(engine.database, sources).load({ tenant: "acme" });
      expect(outcomes(snapshot)).toEqual({ exports: NOON });
    });

    test("a change mark moves with its own table, and a missing table hides no other", async () => {
      await createTable(engine, "marked", { n: "integer" });
      const marks = () =>
        engine.database.changeMarks([["events"], ["absent"], ["marked"]], limits());
      const before = await marks();
      expect(before).toEqual([expect.any(String), null, expect.any(String)]);
      expect(await marks()).toEqual(before);
      await engine.sql("INSERT INTO marked VALUES (1)");
      expect((await marks()).map((mark, at) => mark === before[at])).toEqual([true, true, false]);
    });

    test("change marks, the catalog and the identity need no warehouse", async () => {
      server.statements.length = 0;
      await engine.database.changeMarks(Array(150).fill(["events"]), limits());
      await engine.database.catalog.tables(run);
      await engine.database.catalog.columns(run, ["events"]);
      expect(await identityOf(engine.database)).toContain("ACCOUNT");
      expect(server.statements.map(({ wakes }) => wakes)).toEqual(Array(6).fill(false));
    });

    test("a pool replaces sessions that have ended", async () => {
      const pool = sdk.createPool(server.options, { min: 0, max: 1 });
      onTestFinished(() => pool.drain().then(() => pool.clear()));
      expect(await read(snowflake(pool), events)).toEqual({ events: NOON });
      server.endSessions();
      await read(snowflake(pool), events);
      expect(await read(snowflake(pool), events)).toEqual({ events: NOON });
    });

    test("a single connection is unreachable until the app connects it", async () => {
      const connection = sdk.createConnection(server.options);
      expect(await read(snowflake(connection), events)).toEqual({ events: "unreachable" });
      await connection.connectAsync();
      expect(await read(snowflake(connection), events)).toEqual({ events: NOON });
      const error = await snowflake(connection)
        .query("SELECT =", limits())
        .catch((error) => error);
      expect(inspect(error, { depth: null })).not.toMatch(/s3cret|session-token/);
    });

    testRefusedLogin(
      () => snowflake(sdk.createPool({ ...server.options, password: "wrong" })),
      () => server.logins.length,
    );

    test("a wrong password is unreachable, and so are its change marks", async () => {
      const database = snowflake(sdk.createPool({ ...server.options, password: "wrong" }));
      expect(await read(database, events)).toEqual({ events: "unreachable" });
      await expect(database.changeMarks([["events"]], limits())).rejects.toThrow("Incorrect");
    });
  },
});

test.each([
  ["UTC", NOON],
  ["Europe/London", "no-time-zone"],
])("in a session in %s, a time without a zone is %s", async (zone, outcome) => {
  const server = await startSnowflake(zone);
  onTestFinished(server.close);
  await server.sql(
    "CREATE TABLE walls AS SELECT CAST('2026-06-15 12:00:00' AS timestamp_ntz) AS wall",
  );
  const connection = sdk.createConnection(server.options);
  await connection.connectAsync();
  const freshness = freshnessOn(
    snowflake(connection),
    { walls: { column: "wall" } },
    { defaults: {} },
  );
  expect(outcomes(await freshness.load())).toEqual({ walls: outcome });
});

test("an account with its own TIMESTAMP_INPUT_FORMAT is checked, checked again and recorded in", async () => {
  const server = await startSnowflake("UTC", "DD/MM/YYYY HH24:MI");
  onTestFinished(server.close);
  await server.sql(`CREATE TABLE loads AS SELECT CAST('${NOON}' AS timestamp_tz) AS stamp,
    CAST('${NOON}' AS timestamp_ntz) AS wall, DATE '2026-06-15' AS on_day`);
  const connection = sdk.createConnection(server.options);
  await connection.connectAsync();
  const of = (column) => ({ table: "loads", column });
  const sources = { stamp: of("stamp"), wall: of("wall"), day: of("on_day"), logged: {} };
  const freshness = freshnessOn(snowflake(connection), sources);
  await freshness.setup();
  await freshness.record("logged", { asOf: NOON });
  const expected = { stamp: NOON, wall: NOON, day: "2026-06-15T00:00:00.000Z", logged: NOON };
  expect(outcomes(await freshness.load())).toEqual(expected);
  const again = await Promise.all(Object.keys(sources).map((id) => freshness.measure(id)));
  expect(outcomes({ sources: again })).toEqual(expected);
});

test.each([
  [
    "2026-06-15T12:00:00.250Z",
    "TZ('2026-06-15 12:00:00.250 +00:00', 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM')",
  ],
  [
    "2026-06-15 05:00:00 -0700",
    "TZ('2026-06-15 05:00:00.0 -07:00', 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM')",
  ],
  ["2026-06-15T12:00:00.000", "NTZ('2026-06-15 12:00:00.000', 'YYYY-MM-DD HH24:MI:SS.FF')"],
])("the time %s is written back with its format", (time, call) => {
  const database = snowflake({ execute() {}, isUp() {} } as never);
  expect(database.timeLiteral(time)).toBe(`TO_TIMESTAMP_${call}`);
});

test("options in place of a client are refused, and not shown", () => {
  expect(() => snowflake({ password: "hunter2" } as never)).toThrow(
    "snowflake() was given another kind of object; pass snowflake-sdk's createPool(options), or a connection",
  );
});
