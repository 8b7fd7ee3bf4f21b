import { createPool, type Pool } from "mysql2/promise";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { mysql } from "../../../packages/databases/mysql/index.js";
import { sqlEngine } from "../../../packages/databases/sql/index.js";
import { freshnessOn, NOON, outcomes, read } from "../../databases/suite/engine.js";
import { startMariadb, type MariadbServer } from "../support/mariadb.js";

const NEW_YORK = "America/New_York";

let server: MariadbServer;
let pool: Pool;

beforeAll(async () => {
  vi.stubEnv("TZ", NEW_YORK);
  server = await startMariadb();
  vi.unstubAllEnvs();
  pool = createPool(server.url);
  await server.sql(`
    CREATE TABLE loaded (n int) ENGINE = MyISAM; INSERT INTO loaded VALUES (1);
    CREATE TABLE walls AS SELECT NOW() - INTERVAL 10 MINUTE AS at UNION SELECT NOW() + INTERVAL 2 HOUR;
    SET time_zone = '+00:00';
    CREATE TABLE stamps (name varchar(20), at timestamp(3) NULL);
    INSERT INTO stamps VALUES ('summer', '2026-06-15 12:00:00'), ('winter', '2026-01-15 12:00:00.250'),
      ('first', '2025-11-02 05:30:00'), ('second', '2025-11-02 06:30:00'), ('after', '2025-11-02 07:30:00'),
      ('spring', '2026-03-08 07:10:00')`);
});
afterAll(() => pool.end().then(() => server.stop()));

describe.each([
  ["mysql", () => mysql(pool)],
  [
    "sqlEngine",
    () => sqlEngine({ dialect: "mysql", query: async (sql) => (await pool.query(sql))[0] }),
  ],
])("%s on a server in New York", (name, open) => {
  async function minutesOld(source: object) {
    const options = { now: Date.now, defaults: {} };
    const [{ asOf, problem }] = (await freshnessOn(open(), { source }, options).load()).sources;
    return problem?.reason ?? Math.round((Date.now() - Date.parse(asOf)) / 600_000) * 10 + 0;
  }

  test("a time from the catalog is as old as in the user's own session", async () => {
    const query = "SELECT update_time FROM information_schema.tables WHERE table_name = 'loaded'";
    expect(await minutesOld({ query, timeZone: NEW_YORK })).toBe(0);
  });

  test("a TIMESTAMP that the user's SQL converts is in the session's zone", async () => {
    const expression = "CAST(at AS DATETIME)";
    expect(await read(open(), { stamps: { expression, timeZone: NEW_YORK } })).toEqual({
      stamps: NOON,
    });
  });

  test("NOW() is the session's, and where that hides a column's type, nothing is guessed", async () => {
    const source = { table: "walls", column: "at", timeZone: NEW_YORK };
    const expected = name === "mysql" ? 10 : "query-failed";
    expect(await minutesOld({ ...source, where: "at <= NOW()" })).toBe(expected);
    const expression = "UNIX_TIMESTAMP(at)";
    expect(await minutesOld({ table: "walls", expression, where: "at <= NOW()" })).toBe(10);
  });

  test("a TIMESTAMP is exact all year, also in the hour that repeats", async () => {
    const expected = {
      summer: NOON,
      winter: "2026-01-15T12:00:00.250Z",
      first: "2025-11-02T05:30:00.000Z",
      second: "2025-11-02T06:30:00.000Z",
      after: "2025-11-02T07:30:00.000Z",
      spring: "2026-03-08T07:10:00.000Z",
    };
    const sources = Object.keys(expected).map((id) => [
      id,
      { table: "stamps", column: "at", where: `name = '${id}'`, timeZone: "Asia/Tokyo" },
    ]);
    expect(await read(open(), Object.fromEntries(sources))).toEqual(expected);
  });
});

test("a session that is not in UTC makes a DATETIME need timeZone, on a server that is", async () => {
  await server.sql("SET GLOBAL time_zone = '+00:00'");
  const single = createPool({ uri: server.url, connectionLimit: 1 });
  await single.query("SET time_zone = '+02:00'");
  const freshness = freshnessOn(
    mysql(single),
    { walls: { column: "at" } },
    { defaults: {}, now: Date.now },
  );
  expect(outcomes(await freshness.load().finally(() => single.end()))).toEqual({
    walls: "no-time-zone",
  });
});
