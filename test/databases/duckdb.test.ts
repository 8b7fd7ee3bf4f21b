import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, onTestFinished, test } from "vitest";
import { duckdb } from "../../packages/databases/duckdb/index.js";
import { testAppTransaction } from "./suite/app-transaction.js";
import { DUCKDB } from "./suite/dialects.js";
import { freshnessOn, limits, NOON, outcomes, read } from "./suite/engine.js";
import { describeEngine } from "./suite/index.js";
import { testSessionZone } from "./suite/session-zone.js";
import { testSharedConnection } from "./suite/shared-connection.js";

async function connect(given: "instance" | "connection") {
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
  });
  const connection = await instance.connect();
  await connection.run("SET GLOBAL TimeZone = 'Asia/Kolkata'");
  return {
    database: duckdb({ instance, connection }[given]),
    sql: async (text) => (await connection.runAndReadAll(text)).getRowsJson(),
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

const ENDLESS = "SELECT max(i) FROM range(1000000000000) t(i) WHERE hash(i) % 7 = 9";

describeEngine("a DuckDB instance", DUCKDB, () => connect("instance"), {
  more(engine) {
    testSessionZone(engine);

    test("so is one that is taken to be in UTC", async () => {
      const sources = { converted: { query: `SELECT CAST(TIMESTAMPTZ '${NOON}' AS timestamp)` } };
      const snapshot = await freshnessOn(engine.database, sources, { defaults: {} }).load();
      expect(outcomes(snapshot)).toEqual({ converted: "no-time-zone" });
    });

    test("reads Parquet files through a view, and sees a new file", async () => {
      const folder = mkdtempSync(join(tmpdir(), "freshness-parquet-"));
      onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
      const write = (hour) =>
        engine.sql(`COPY (SELECT TIMESTAMPTZ '2026-06-15 ${hour}:00:00+00' AS zoned,
          TIMESTAMP_NS '2026-06-15 ${hour}:00:00' AS loaded_at) TO '${folder}/${hour}.parquet'`);
      await write(11);
      await engine.sql(`CREATE VIEW clicks AS FROM '${folder}/*.parquet'`);
      const sources = { clicks: { column: "zoned" }, auto: { table: "clicks", column: "auto" } };
      expect((await read(engine.database, sources)).clicks).toBe("2026-06-15T11:00:00.000Z");
      await write(12);
      expect(await read(engine.database, sources)).toEqual({ clicks: NOON, auto: NOON });
      rmSync(folder, { recursive: true });
      expect(await read(engine.database, sources)).toEqual({
        clicks: "not-found",
        auto: "not-found",
      });
    });

    test("infinity is never fresh", async () => {
      const late = { query: "SELECT 'infinity'::TIMESTAMPTZ" };
      expect(await read(engine.database, { late })).toEqual({ late: "future-timestamp" });
    });

    test("an endless query times out, and another source is read meanwhile", async () => {
      const sources = { slow: { query: ENDLESS }, quick: { query: `SELECT '${NOON}'` } };
      const freshness = freshnessOn(engine.database, sources, { wait: "1s", timeout: "4s" });
      const seen = async () => outcomes(await freshness.load());
      await expect.poll(seen, { timeout: 20_000 }).toEqual({ slow: "timeout", quick: NOON });
    });
  },
});

describeEngine("a DuckDB connection", DUCKDB, () => connect("connection"), {
  more(engine) {
    testAppTransaction(engine);

    test.each([
      ["at its time limit", () => ({ timeoutMs: 1 })],
      ["when nobody waits for it", () => ({ signal: AbortSignal.timeout(100) })],
    ])("a statement is stopped %s", async (_, given) => {
      const error = await engine.database.query(ENDLESS, limits(given())).catch((error) => error);
      expect(engine.database.classify(error)).toBe("timeout");
      expect(await engine.sql("SELECT max(hash(i)) FROM range(20000000) t(i)")).toBeDefined();
    });

    testSharedConnection(engine, {
      brief: "SELECT max(hash(i)) FROM range(1000000) t(i)",
      own: "SELECT 'mine' FROM range(500000) t(i) HAVING max(hash(i)) > 0",
    });
  },
});
