import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { describeInspection } from "../../cli/inspect-suite.js";
import { outcomes, workspace } from "../../cli/support.js";
import { MARIADB, POSTGRES, TRINO } from "../../databases/suite/dialects.js";
import { startMariadb, type MariadbServer } from "../support/mariadb.js";
import { clonePostgres, startPostgres, type PostgresServer } from "../support/postgres.js";
import { startTrino, type TrinoServer } from "../support/trino.js";

describe("Postgres", () => {
  let server: PostgresServer;
  beforeAll(async () => {
    server = await startPostgres({ timezone: "Asia/Tokyo", datestyle: "German" });
  });
  afterAll(() => server.stop());
  describeInspection(POSTGRES, () => ({
    url: server.url,
    sql: server.sql,
    timeZone: "Asia/Tokyo",
  }));

  test("doctor and init name row-level security where it hides every row", async () => {
    await server.sql(`CREATE SCHEMA guarded; CREATE ROLE guest LOGIN PASSWORD 'guest-password';
      CREATE TABLE guarded.tickets AS SELECT 'a' AS org, now() AS loaded_at;
      CREATE INDEX ON guarded.tickets (loaded_at);
      ALTER TABLE guarded.tickets ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own ON guarded.tickets USING (org = current_setting('app.tenant', true));
      GRANT USAGE ON SCHEMA guarded TO guest; GRANT SELECT ON guarded.tickets TO guest`);
    const env = {
      DATABASE_URL: `postgres://guest:guest-password@127.0.0.1:${server.port}/postgres`,
    };
    const { cli } = workspace({
      "freshness.yml": `database: \${DATABASE_URL}
defaults: { sla: 2h, owner: ops }
sources:
  hidden: { table: guarded.tickets, column: loaded_at }
  own: { table: guarded.tickets, column: loaded_at, tenantSetting: app.tenant }`,
    });
    expect(JSON.parse((await cli("doctor --json --tenant a", env)).stdout)).toMatchObject({
      findings: [
        { source: "hidden", kind: "row-security" },
        { source: "own", kind: "no-index", fix: expect.stringContaining('("org", "loaded_at")') },
      ],
      skipped: [],
    });
    const { stdout } = await cli("init --schema guarded -o new.yml", env);
    expect(stdout).toContain("row-level security hides its rows");
  });

  test("init keeps a URL's password out of the file and the output", async () => {
    const { cli, path } = workspace();
    const { stdout, stderr } = await cli(["init", server.url]);
    expect(stdout).toContain("export DATABASE_URL=");
    expect(stdout + stderr + readFileSync(path("freshness.yml"), "utf8")).not.toContain(
      server.password,
    );
    await cli(["init", server.url, "-o", "named.yml"], { WAREHOUSE_URL: server.url });
    expect(readFileSync(path("named.yml"), "utf8")).toContain("database: ${WAREHOUSE_URL}");
  });

  test("a password from a variable may hold any character, and a wrong one is not printed", async () => {
    const PASSWORD = "p@ss/w#rd%1?";
    await server.sql(`CREATE ROLE reader LOGIN PASSWORD '${PASSWORD}' IN ROLE pg_read_all_data`);
    const { cli } = workspace({
      "freshness.yml": `database: postgres://reader:\${PASSWORD}@127.0.0.1:${server.port}/postgres
sources: { hourly: { sla: 2h, column: loaded_at } }`,
    });
    expect((await cli("check", { PASSWORD })).code).toBe(0);
    const { stdout, stderr } = await cli("check --json", { PASSWORD: "hunter2" });
    expect(outcomes(stdout)).toEqual({ hourly: "unreachable" });
    expect(stderr).toContain("password authentication failed");
    expect(stdout + stderr).not.toContain("hunter2");
  });

  test("doctor gives a costly table its own cost, and none of it to a cheap one", async () => {
    await server.sql(`CREATE SCHEMA costs; CREATE TABLE costs.cheap AS SELECT now() AS at;
      CREATE TABLE costs.costly AS SELECT now() AS at;
      CREATE FUNCTION costs.slow() RETURNS boolean LANGUAGE sql AS 'SELECT pg_sleep(0.2) IS NOT NULL'`);
    const { cli } = workspace({
      "freshness.yml": `database: ${server.url}
defaults: { sla: 26h }
sources:
  cheap: { table: costs.cheap, column: at }
  costly: { table: costs.costly, column: at, where: costs.slow() }`,
    });
    const [cheap, costly] = JSON.parse((await cli("doctor --json")).stdout).costs;
    expect(costly.routineMs).toBeGreaterThanOrEqual(200);
    expect(costly.everyMs).toBeGreaterThanOrEqual(100 * 200);
    expect(cheap.everyMs).toBeLessThan(costly.everyMs);
  });

  test("init reads a bounded part of a large table, through its index", async () => {
    await server.sql(`CREATE SCHEMA large;
      CREATE TABLE large.events WITH (autovacuum_enabled = false) AS
        SELECT now() - n * interval '1 second' AS loaded_at FROM generate_series(1, 1000000) n;
      CREATE INDEX ON large.events (loaded_at); ANALYZE large.events`);
    const rowsRead = async () => {
      const [row] = await server.sql(`SELECT seq_tup_read AS scanned, idx_tup_fetch AS indexed
        FROM pg_stat_user_tables WHERE relname = 'events'`);
      return { scanned: Number(row!.scanned), indexed: Number(row!.indexed) };
    };
    await expect
      .poll(async () => (await rowsRead()).scanned, { timeout: 20_000 })
      .toBeGreaterThan(0);
    const before = await rowsRead();
    const { stdout } = await workspace().cli("init --schema large", { DATABASE_URL: server.url });
    expect(stdout).toMatch(/large\.events +loaded_at +(5|10)m /);
    await expect
      .poll(async () => (await rowsRead()).indexed, { timeout: 20_000 })
      .toBeGreaterThanOrEqual(200_000);
    const after = await rowsRead();
    expect(after.scanned).toBe(before.scanned);
    expect(after.indexed).toBeLessThan(201_000);
  });
});

test("doctor speaks once of a standby that is not named, and never of a logical subscriber", async () => {
  const [primary, copy] = await Promise.all([
    startPostgres({ wal_level: "logical" }),
    startPostgres(),
  ]);
  for (const server of [primary, copy]) onTestFinished(() => server.stop());
  const table = "CREATE TABLE orders (loaded_at timestamptz PRIMARY KEY)";
  await primary.sql(`${table}; INSERT INTO orders VALUES (now()); CREATE PUBLICATION shop FOR TABLE orders;
    CREATE ROLE reader LOGIN PASSWORD 'reader-password' IN ROLE pg_read_all_data`);
  await copy.sql(table);
  await copy.sql(`CREATE SUBSCRIPTION shop CONNECTION '${primary.url}' PUBLICATION shop`);
  const streamsTo = (count: number) =>
    expect
      .poll(() => primary.sql("SELECT 1 FROM pg_stat_replication WHERE state = 'streaming'"), {
        timeout: 30_000,
      })
      .toHaveLength(count);
  async function findings(more = "") {
    const { cli } = workspace({
      "freshness.yml": `database: postgres://reader:reader-password@127.0.0.1:${primary.port}/postgres
defaults: { sla: 2h, owner: ops }
sources: { orders: { column: loaded_at }, again: { table: orders, column: loaded_at } }
${more}`,
    });
    return JSON.parse((await cli("doctor --json")).stdout).findings;
  }

  await streamsTo(1);
  expect(await findings()).toEqual([]);
  const standby = await clonePostgres(primary, "replica");
  onTestFinished(() => standby.stop());
  await streamsTo(2);
  expect(await findings()).toMatchObject([
    { source: "orders", kind: "replicas", problem: expect.stringContaining("feeds 1 replica,") },
  ]);
  expect(await findings("replicas: []")).toEqual([]);
  expect(await findings(`replicas: ["${standby.url}"]`)).toEqual([]);
});

describe("MariaDB", () => {
  let server: MariadbServer;
  beforeAll(async () => {
    server = await startMariadb({ "default-time-zone": "+09:00" });
  });
  afterAll(() => server.stop());
  describeInspection(MARIADB, () => ({ url: server.url, sql: server.sql, timeZone: "Etc/GMT-9" }));
});

describe("Trino", () => {
  let server: TrinoServer;
  beforeAll(async () => {
    server = await startTrino();
  });
  afterAll(() => server.stop());
  // The log needs MERGE, which the memory catalog lacks.
  describeInspection(TRINO, () => ({
    url: `trino://test@127.0.0.1:${server.port}/memory/default`,
    sql: (text) => server.sql(text),
    logTable: "lake.app.freshness_log",
  }));
});
