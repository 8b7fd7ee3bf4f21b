import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { freshnessOn, NOON, outcomes } from "../../databases/suite/engine.js";
import { startPostgres, type PostgresServer } from "../support/postgres.js";

let server: PostgresServer;

beforeAll(async () => {
  // As initdb leaves them on a machine in Tokyo.
  server = await startPostgres({ timezone: "Asia/Tokyo", log_timezone: "Asia/Tokyo" });
  await server.sql("CREATE DATABASE in_utc");
  await server.sql("ALTER DATABASE in_utc SET timezone = 'Etc/UTC'");
});
afterAll(() => server.stop());

test.each([
  ["the server's zone", "postgres", "", "", "no-time-zone"],
  ["a session that the app has set to UTC", "postgres", "", "SET timezone = 'UTC'", "no-time-zone"],
  ["a session that connects in UTC", "postgres", "-c timezone=UTC", "", "no-time-zone"],
  ["a database in UTC", "in_utc", "", "", NOON],
  [
    "a session in London on that database",
    "in_utc",
    "",
    "SET timezone = 'Europe/London'",
    "no-time-zone",
  ],
])("a time without a zone, under %s", async (_, name, options, setUp, expected) => {
  const client = new pg.Client({
    connectionString: server.url.replace(/postgres$/, name),
    options,
  });
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(
    `CREATE TEMP TABLE walls AS SELECT TIMESTAMP '2026-06-15 12:00' AS at; ${setUp}`,
  );
  const sources = { walls: { column: "at" }, text: { table: "walls", expression: "now()::text" } };
  const snapshot = await freshnessOn(postgres(client), sources, { defaults: {} }).load();
  expect(outcomes(snapshot)).toEqual({ walls: expected, text: "query-time" });
});
