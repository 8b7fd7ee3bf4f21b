import { ClickHouseLogLevel, createClient } from "@clickhouse/client";
import { expect, test } from "vitest";
import { clickhouse } from "../../../packages/databases/clickhouse/index.js";
import { identityOf } from "../../databases/identity-of.js";
import { describeCommandLine } from "../../databases/suite/command-line.js";
import { CLICKHOUSE } from "../../databases/suite/dialects.js";
import { freshnessOn, NOON, outcomes, read } from "../../databases/suite/engine.js";
import { describeEngine } from "../../databases/suite/index.js";
import { testRefusedLogin } from "../../databases/suite/login.js";
import { testCancelling, testStatements } from "../../databases/suite/statements.js";
import { startClickhouse, type ClickhouseServer } from "../support/clickhouse.js";

const NOON_S = Date.parse(NOON) / 1000;

let server: ClickhouseServer;
const clients = [];

function open(options = {}) {
  const { port, password } = server;
  const log = { level: ClickHouseLogLevel.OFF };
  clients.push(createClient({ url: `http://127.0.0.1:${port}`, password, log, ...options }));
  return clickhouse(clients.at(-1));
}

async function connect() {
  server = await startClickhouse();
  // Settings of the app's that must not change what a check reads.
  const clickhouse_settings = {
    timeout_overflow_mode: "break",
    output_format_json_quote_64bit_integers: 0,
  };
  return {
    database: open({ clickhouse_settings }),
    sql: (text) => server.sql(text),
    close: () => Promise.all(clients.map((client) => client.close())).then(() => server.stop()),
  };
}

const statements = {
  endless: "SELECT max(sleep(0.1) + number) FROM system.numbers",
  numbers: (count) => `SELECT number FROM system.numbers LIMIT ${count}`,
  running: async () =>
    Number(
      await server.sql(
        "SELECT count() FROM system.processes WHERE query_id LIKE 'freshness-kit-%'",
      ),
    ),
};

describeEngine("ClickHouse", CLICKHOUSE, connect, {
  more(engine) {
    const events = { events: { column: "happened_at" } };
    describeCommandLine(
      engine,
      () => `clickhouse://default:${server.password}@127.0.0.1:${server.port}?ssl=false`,
    );
    testStatements(engine, statements);
    testCancelling(engine, statements);

    test("the max() of no rows, which ClickHouse gives as 1970, is no rows", async () => {
      await engine.sql(
        "CREATE TABLE bare (t DateTime('America/Denver'), d Date, s String, n UInt64) ENGINE = Memory",
      );
      const sources = ["t", "d", "s", "n"].map((column) => [column, { table: "bare", column }]);
      const found = await read(engine.database, Object.fromEntries(sources));
      expect(Object.values(found)).toEqual(Array(4).fill("no-rows"));
    });

    test("reads a column in its own zone, and never takes a repeated hour for the later one", async () => {
      await engine.sql(
        `CREATE TABLE zoned (day Date, noon DateTime('America/New_York'), first DateTime('America/New_York'))
         ENGINE = MergeTree ORDER BY day`,
      );
      const first = "2025-11-02T05:30:00.000Z";
      await engine.sql(
        `INSERT INTO zoned VALUES ('2026-06-15', ${NOON_S}, ${Date.parse(first) / 1000})`,
      );
      const of = (column) => ({ table: "zoned", column, timeZone: "Europe/Berlin" });
      expect(await read(engine.database, { noon: of("noon"), first: of("first") })).toEqual({
        noon: NOON,
        first,
      });
    });

    test("reads a log that is a view of loads, and says that it cannot write one", async () => {
      await engine.sql(
        "CREATE TABLE loads (name String, at DateTime, newest DateTime) ENGINE = Memory",
      );
      await engine.sql(
        `CREATE VIEW freshness_log AS SELECT name AS table_name, max(at) AS updated_at,
           max(newest) AS newest_record_ts FROM loads GROUP BY name`,
      );
      await engine.sql(
        `INSERT INTO loads VALUES ('orders', ${NOON_S}, 1), ('orders', ${NOON_S}, ${NOON_S})`,
      );
      const freshness = freshnessOn(engine.database, { orders: {}, other: {} });
      expect(outcomes(await freshness.load())).toEqual({ orders: NOON, other: "no-record" });
      await expect(freshness.record("orders", { asOf: NOON })).rejects.toThrow(
        "cannot write the log",
      );
    });

    test("a user who may change no setting can read, and its statements are still stopped", async () => {
      const database = open({ username: "reader" });
      expect(await read(database, events)).toEqual({ events: NOON });
      const endless = { endless: { table: "system.numbers", expression: "sleep(0.1) + number" } };
      const snapshot = await freshnessOn(database, endless, { timeout: "1s" }).load();
      expect(outcomes(snapshot)).toEqual({ endless: "timeout" });
      await expect.poll(statements.running, { timeout: 20_000 }).toBe(0);
    });

    test("a server too old to have an id lends no reading", async () => {
      expect(await identityOf(engine.database)).toBeNull();
    });

    testRefusedLogin(() => open({ password: "wrong" }));

    test("a wrong password and a server that is down are unreachable", async () => {
      expect(await read(open({ password: "wrong" }), events)).toEqual({ events: "unreachable" });
      await server.kill();
      expect(await read(engine.database, events)).toEqual({ events: "unreachable" });
    });
  },
});
