import { ClickHouseLogLevel, createClient } from "@clickhouse/client";
import pg from "pg";
import postgresJs from "postgres";
import oldestPostgresJs from "postgres-oldest";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { clickhouse } from "../../../packages/databases/clickhouse/index.js";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { freshnessOn, NOON, outcomes } from "../../databases/suite/engine.js";
import { memory } from "../../server/support.js";
import { startClickhouse, type ClickhouseServer } from "../support/clickhouse.js";
import { startPostgres, type PostgresServer } from "../support/postgres.js";
import { startTlsProxy } from "../support/tls-proxy.js";

let postgresServer: PostgresServer;
let clickhouseServer: ClickhouseServer;

beforeAll(async () => {
  [postgresServer, clickhouseServer] = await Promise.all([startPostgres(), startClickhouse()]);
  await postgresServer.sql(`CREATE TABLE orders AS SELECT TIMESTAMPTZ '${NOON}' AS at`);
  await clickhouseServer.sql(
    `CREATE TABLE orders ENGINE = Memory AS SELECT toDateTime(${Date.parse(NOON) / 1000}) AS at`,
  );
});
afterAll(() => Promise.all([postgresServer.stop(), clickhouseServer.stop()]));

const onPostgres = (connect) => ({
  startProxy: () => startTlsProxy(postgresServer.port, "postgres"),
  names: ["postgres", "template1"],
  open(port, name) {
    const address = `postgres:${postgresServer.password}@127.0.0.1:${port}`;
    const client = connect(`postgres://${address}/${name}?sslmode=verify-full`);
    onTestFinished(() => client.end());
    return postgres(client, { billed: true });
  },
});

const HOSTS = {
  pg: onPostgres((connectionString) => new pg.Pool({ connectionString })),
  "postgres.js": onPostgres(postgresJs),
  "the oldest postgres.js": onPostgres(oldestPostgresJs),
  ClickHouse: {
    startProxy: () => startTlsProxy(clickhouseServer.port, "https"),
    names: ["default", "system"],
    open(port, database) {
      const { password } = clickhouseServer;
      const log = { level: ClickHouseLogLevel.OFF };
      const client = createClient({ url: `https://127.0.0.1:${port}`, password, database, log });
      onTestFinished(() => client.close());
      return clickhouse(client, { billed: true });
    },
  },
};

test.each(Object.entries(HOSTS))(
  "through %s, a cold start takes its own database's stored reading, and wakes no host",
  async (_, host) => {
    const [own, other] = host.names;
    const proxy = await host.startProxy();
    const options = { store: memory().database, name: "shop" };
    const sources = { orders: { column: "at", sla: "1d" } };
    const start = (name) => freshnessOn(host.open(proxy.port, name), sources, options);
    const first = start(own);
    await first.setup();
    expect(await first.measure("orders")).toMatchObject({ asOf: NOON });

    const before = proxy.connections();
    const second = start(own);
    await second.setup();
    expect(outcomes(await second.load())).toEqual({ orders: NOON });
    expect(proxy.connections()).toBe(before);

    expect(outcomes(await start(other).load())).toEqual({ orders: "not-found" });
  },
);
