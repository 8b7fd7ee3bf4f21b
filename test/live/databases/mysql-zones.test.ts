import { createPool, type Pool } from "mysql2/promise";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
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

  test("a DATETIME keeps its own zone in one statement with a sync's TIMESTAMP", async () => {
    await server.sql(
      "CREATE TABLE IF NOT EXISTS quiet AS SELECT CAST('2026-06-15 03:00:00' AS DATETIME) AS at",
    );
    const sources = {
      stamps: { column: "at" },
      quiet: { column: "at", timeZone: "Asia/Tokyo", syncedBy: "stamps", quietFor: "1h" },
    };
    expect(await read(open(), sources)).toEqual({
      stamps: NOON,
      quiet: "2026-06-14T18:00:00.000Z",
    });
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

  test("the hour that repeats is exact beside a DATETIME, and shifts no other time", async () => {
    await server.sql(`CREATE OR REPLACE VIEW autumn AS SELECT at, CAST(at AS DATETIME) AS shown,
      TIMESTAMP '2025-11-02 06:45:00' AS wall FROM stamps WHERE name = 'second'`);
    const source = { table: "autumn", column: "at", timeZone: "Europe/London" };
    const sources = {
      wall: { ...source, loadedAtColumn: "wall" },
      shown: { ...source, loadedAtColumn: "shown" },
      filtered: { ...source, where: "wall > at + INTERVAL 1 HOUR" },
    };
    const [wall, shown, filtered] = (await freshnessOn(open(), sources).load()).sources;
    expect(wall).toMatchObject({
      asOf: "2025-11-02T06:30:00.000Z",
      lastLoadedAt: "2025-11-02T06:45:00.000Z",
    });
    // Without types, a time that follows the zone is read as the instant that it shows.
    if (name !== "mysql") return;
    expect(shown.lastLoadedAt).toBe("2025-11-02T01:30:00.000Z");
    expect(filtered.asOf).toBe("2025-11-02T05:30:00.000Z");
  });
});

describe('timeZone: "UTC" on a session east of it', () => {
  let east: Pool;
  beforeAll(async () => {
    east = createPool({ uri: server.url, connectionLimit: 1 });
    await east.query("SET time_zone = '+05:00'");
    await server.sql(`
      CREATE TABLE mixed (org char(1), stamp timestamp NULL, wall datetime);
      INSERT INTO mixed VALUES ('a', FROM_UNIXTIME(${Date.parse(NOON) / 1000}), '2026-06-15 12:00:00');
      CREATE VIEW converted AS SELECT org, CAST(stamp AS DATETIME) AS at, stamp, wall FROM mixed`);
  });
  afterAll(() => east.end());

  function throughFunction(statements: string[] = []) {
    async function query(sql) {
      statements.push(sql);
      return (await east.query(sql))[0];
    }
    return sqlEngine({ dialect: "mysql", query });
  }
  const asText = { table: "mixed", expression: "DATE_FORMAT(stamp, '%Y-%m-%dT%H:%i:%s')" };

  test.each([
    { table: "mixed", expression: "CAST(stamp AS DATETIME)" },
    { table: "mixed", expression: "DATE(stamp + INTERVAL 8 HOUR)" },
    { table: "mixed", expression: "UNIX_TIMESTAMP(wall)" },
    { query: "SELECT FROM_UNIXTIME(UNIX_TIMESTAMP(max(stamp))) FROM mixed" },
    { table: "converted", column: "at" },
    { table: "converted", column: "at", by: "org" },
    asText,
  ])("is refused where the time follows the session's zone: %j", async (source) => {
    const errors = [];
    const options = { onError: ({ message }) => errors.push(message) };
    const snapshot = await freshnessOn(mysql(east), { source }, options).load();
    expect(outcomes(snapshot)).toEqual({ source: "no-time-zone" });
    expect(errors).toEqual([expect.stringContaining(`from "UTC" to the session's zone`)]);
  });

  test("is refused at once when a view is changed to follow it", async () => {
    const define = (time) =>
      server.sql(`CREATE OR REPLACE VIEW changed AS SELECT ${time} AS at FROM mixed`);
    const freshness = freshnessOn(mysql(east), { changed: { column: "at" } }, { cacheTtl: "0s" });
    await define("stamp");
    expect(outcomes(await freshness.load())).toEqual({ changed: NOON });
    await define("CAST(stamp AS DATETIME)");
    expect(outcomes(await freshness.load())).toEqual({ changed: "no-time-zone" });
  });

  test("stands where the time does not follow it", async () => {
    const sources = {
      stamp: { table: "converted", column: "stamp" },
      wall: { table: "converted", column: "wall", where: "wall < NOW()" },
      filtered: { table: "mixed", column: "wall", where: "HOUR(stamp) = 17" },
      inUtc: { table: "mixed", expression: "CONVERT_TZ(stamp, @@time_zone, '+00:00')" },
      epoch: { table: "mixed", expression: "UNIX_TIMESTAMP(stamp)" },
    };
    expect(Object.values(await read(mysql(east), sources))).toEqual(Array(5).fill(NOON));
  });

  test("stands for a view that gains rows between the looks", async () => {
    await server.sql(`CREATE TABLE busy (at datetime); CREATE VIEW of_busy AS SELECT at FROM busy`);
    const inner = mysql(east);
    let minute = 0;
    async function query(sql, limits) {
      await server.sql(`INSERT INTO busy VALUES ('2026-06-15 12:${++minute}:00')`);
      return inner.query(sql, limits);
    }
    const { of_busy } = await read({ ...inner, query }, { of_busy: { column: "at" } });
    expect(of_busy).toMatch(/^2026-06-15T12:/);
  });

  test("is read rightly or refused through a driver that hides types", async () => {
    const sources = { converted: { column: "at" }, asText };
    expect(await read(throughFunction(), sources)).toEqual({
      converted: NOON,
      asText: "no-time-zone",
    });
  });

  test("a driver that hides types reads a table once for each check after the first", async () => {
    // After a slow check the next has other SQL, so none may seem slow.
    const stopwatch = vi.spyOn(performance, "now").mockReturnValue(performance.now());
    onTestFinished(() => stopwatch.mockRestore());
    const statements = [];
    const sources = { mixed: { column: "stamp" }, wall: { table: "mixed", column: "wall" } };
    const freshness = freshnessOn(throughFunction(statements), sources, { cacheTtl: "0s" });
    await freshness.load();
    statements.length = 0;
    expect(outcomes(await freshness.load())).toEqual({ mixed: NOON, wall: NOON });
    expect(statements.filter((sql) => sql.includes("`mixed`"))).toHaveLength(2);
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
