import sdk from "snowflake-sdk";
import { describe, expect, onTestFinished, test } from "vitest";
import { bigquery } from "../../packages/databases/bigquery/index.js";
import { snowflake } from "../../packages/databases/snowflake/index.js";
import { startBigQuery } from "./stand-ins/bigquery.js";
import { startSnowflake } from "./stand-ins/snowflake.js";
import { BIGQUERY, SNOWFLAKE } from "./suite/dialects.js";
import { freshnessOn } from "./suite/engine.js";

sdk.configure({ logLevel: "OFF" });

const MINUTE_MS = 60_000;
const MIDNIGHT_MS = Date.parse("2026-06-15T00:00:00Z");
const minuteOf = (hour: number, minute = 0) => hour * 60 + minute;
const isoAt = (minute: number) => new Date(MIDNIGHT_MS + minute * MINUTE_MS).toISOString();

async function onSnowflake() {
  const server = await startSnowflake();
  const connection = sdk.createConnection(server.options);
  await connection.connectAsync();
  const billed = () => server.statements.filter(({ wakes }) => wakes).length;
  return { server, dialect: SNOWFLAKE, database: snowflake(connection), billed };
}

async function onBigQuery() {
  const server = await startBigQuery();
  const database = bigquery(server.client(), { dataset: "shop" });
  const billed = () => server.queries.filter(({ billedBytes }) => billedBytes > 0).length;
  return { server, dialect: BIGQUERY, database, billed };
}

describe.each([
  ["Snowflake", onSnowflake],
  ["BigQuery", onBigQuery],
])("a daily table on %s, read all day", (_, open) => {
  /** It was last loaded at 06:00 yesterday. Gives what a reader saw, and when a query was billed. */
  async function readAllDay(source: object, loadMinute: number | null) {
    const { server, dialect, database, billed } = await open();
    onTestFinished(server.close);
    const load = (minute) =>
      server.sql(`INSERT INTO orders VALUES (${dialect.instant(isoAt(minute).slice(0, 19))})`);
    await server.sql(`CREATE TABLE orders (loaded_at ${dialect.types.instant})`);
    await load(minuteOf(6 - 24));

    let minute = 0;
    const now = () => MIDNIGHT_MS + minute * MINUTE_MS;
    const freshness = freshnessOn(
      database,
      { orders: { column: "loaded_at", ...source } },
      { now },
    );
    const seen = [];
    const billedAt = [];
    for (; minute < minuteOf(24); minute++) {
      if (minute === loadMinute) await load(minute);
      // Every minute around the times that matter. Between them, each read asks the catalog once.
      const isNear = [loadMinute, minuteOf(8)].some(
        (at) => at !== null && Math.abs(minute - at) < 6,
      );
      if (!isNear && minute % 20 !== 0) continue;
      seen[minute] = (await freshness.load()).sources[0];
      while (billedAt.length < billed()) billedAt.push(minute);
    }
    return { seen, billedAt };
  }

  test("is queried at the start and after its load, which is noticed within minutes", async () => {
    const loadMinute = minuteOf(6, 11);
    const { seen, billedAt } = await readAllDay({ sla: "26h", column: "auto" }, loadMinute);
    const noticed = seen.findIndex((source) => source?.asOf === isoAt(loadMinute));
    expect(noticed).toBeGreaterThanOrEqual(loadMinute);
    expect(noticed).toBeLessThanOrEqual(loadMinute + 3);
    // At all other times, a suspended warehouse stays asleep.
    expect(billedAt).toEqual([0, noticed]);
    expect(new Set(seen.flatMap(({ status }) => status))).toEqual(new Set(["fresh"]));
  });

  test("costs at most 10 queries on a day when its load never comes, and turns late on time", async () => {
    const { seen, billedAt } = await readAllDay({ sla: "26h" }, null);
    expect(billedAt.length).toBeLessThanOrEqual(10);
    expect(seen.findIndex((source) => source && source.status !== "fresh")).toBe(minuteOf(8, 1));
    expect(billedAt).toContain(minuteOf(8, 1));
  });

  test("costs at most 10 queries when a scheduled load is hours late, and recovers within minutes", async () => {
    const loadMinute = minuteOf(19, 31);
    const sla = { cron: "0 6 * * *", warnAfter: "1h" };
    const { seen, billedAt } = await readAllDay({ sla }, loadMinute);
    expect(billedAt.length).toBeLessThanOrEqual(10);
    expect(seen[loadMinute - 1].status).not.toBe("fresh");
    expect(seen[loadMinute + 3]).toMatchObject({ status: "fresh", asOf: isoAt(loadMinute) });
  });
});
