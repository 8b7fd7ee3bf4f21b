import { ClickHouseLogLevel, createClient } from "@clickhouse/client";
import { expect, test } from "vitest";
import { clickhouse } from "../../packages/databases/clickhouse/index.js";
import { identityOf } from "../databases/identity-of.js";
import { CLICKHOUSE_26 } from "../databases/suite/dialects.js";
import {
  createTable,
  freshnessOn,
  limits,
  NOON,
  outcomes,
  read,
} from "../databases/suite/engine.js";
import { describeEngine } from "../databases/suite/index.js";
import { startChdb } from "./chdb.js";

let server: Awaited<ReturnType<typeof startChdb>>;
const clients = [];

function open(clickhouse_settings = {}) {
  const log = { level: ClickHouseLogLevel.OFF };
  const keep_alive = { enabled: false };
  clients.push(
    createClient({
      url: server.url,
      log,
      keep_alive,
      request_timeout: 120_000,
      clickhouse_settings,
    }),
  );
  return clickhouse(clients.at(-1));
}

async function connect() {
  server = await startChdb();
  return {
    database: open(),
    sql: server.sql,
    close: () => Promise.all(clients.map((client) => client.close())).then(() => server.stop()),
  };
}

describeEngine("the engine of ClickHouse 26", CLICKHOUSE_26, connect, {
  more(engine) {
    test("a view over now64() is never fresh", async () => {
      await engine.sql("CREATE VIEW ticking AS SELECT now64() AS at");
      for (let round = 0; round < 5; round++) {
        const freshness = freshnessOn(
          engine.database,
          { ticking: { column: "at" } },
          { now: Date.now },
        );
        expect(outcomes(await freshness.load())).toEqual({ ticking: "query-time" });
      }
    });

    test("a client's settings are part of its identity", async () => {
      const own = await identityOf(engine.database);
      expect(await identityOf(open())).toBe(own);
      expect([own, null]).not.toContain(await identityOf(open({ final: 1 })));
    });

    test("under the app's query cache, a check works and sees a new row", async () => {
      await createTable(engine, "cached", { at: "instant" }, [["2026-06-15 11:00:00"]]);
      const database = open({ use_query_cache: 1 });
      const sources = { cached: { column: "at" } };
      expect(await read(database, sources)).toEqual({ cached: "2026-06-15T11:00:00.000Z" });
      await engine.sql(
        `INSERT INTO cached VALUES (${engine.dialect.instant("2026-06-15 12:00:00")})`,
      );
      expect(await read(database, sources)).toEqual({ cached: NOON });
    });

    test("a lower time limit of the user's own is kept", async () => {
      const limit = "SELECT toUInt32(getSetting('max_execution_time'))";
      expect(await open({ max_execution_time: 25 }).query(limit, limits())).toEqual([[25]]);
      expect(await open({ max_execution_time: 90 }).query(limit, limits())).toEqual([[60]]);
    });
  },
});
