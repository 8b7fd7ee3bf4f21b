import { DuckDBInstance } from "@duckdb/node-api";
import { expect, onTestFinished, test } from "vitest";
import { duckdb } from "../../packages/databases/duckdb/index.js";
import { freshnessOn, recording } from "./suite/engine.js";
import { fillEvents, KEYED } from "./suite/events.js";

test.each(KEYED)("two scans at most serve all keys: %j", async ({ tenants, ...options }: any) => {
  const instance = await DuckDBInstance.create(":memory:");
  onTestFinished(() => instance.closeSync());
  const connection = await instance.connect();
  await connection.run(`CREATE TABLE events (org text, region int, kind int, "at" bigint);
    ${fillEvents("'o' || (n % 4)", "1781524800 - n")}`);
  const { database, statements } = recording(duckdb(instance));
  const freshness = freshnessOn(database, { events: { column: "at", ...options } });
  await Promise.all((tenants ?? [undefined]).map((tenant) => freshness.load({ tenant })));
  const sql = statements.find((one) => one.includes("fk_branch"));
  const plan = await connection.runAndReadAll(`EXPLAIN (FORMAT JSON) ${sql}`);
  const text = String(plan.getRows()[0]![1]);
  expect(text.match(/SEQ_SCAN/g)!.length).toBeLessThanOrEqual(2);
  expect(text).not.toMatch(/NESTED_LOOP|CROSS_PRODUCT/);
});
