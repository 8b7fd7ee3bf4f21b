import { PGlite } from "@electric-sql/pglite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { MAX_GROUPS } from "../../../packages/server/config/source-options.js";
import { checkFreshness } from "../../../packages/server/index.js";
import { freshnessOn, NOON, outcomes, read, recording } from "../../databases/suite/engine.js";
import { iso, readTenants } from "../../databases/suite/tenants.js";
import { memory } from "../support.js";
import { checkerOf } from "./support.js";

const pglite = new PGlite();
const database = postgres(pglite);
afterAll(() => pglite.close());

describe("row-level security", () => {
  const tickets = { table: "tickets", column: "at", tenantSetting: "app.tenant" };

  beforeAll(() =>
    pglite.exec(`CREATE ROLE reader; CREATE TABLE tickets (org text, at timestamptz);
      INSERT INTO tickets VALUES ('a', '${iso(3)}'), ('o''b', '${iso(17)}');
      CREATE TABLE open_tickets AS TABLE tickets; CREATE VIEW owners_view AS TABLE tickets;
      ALTER TABLE tickets ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own ON tickets USING (org = current_setting('app.tenant'));
      GRANT SELECT ON tickets, open_tickets, owners_view TO reader`),
  );

  async function asReader(work) {
    await pglite.exec("SET ROLE reader");
    return work().finally(() => pglite.exec("RESET ROLE"));
  }

  test.each([
    tickets,
    { table: "tickets", query: "SELECT max(at) FROM tickets", tenantSetting: "app.tenant" },
  ])(
    "gives each tenant its own rows, and leaves no tenant on the connection: %j",
    async (source) => {
      const found = await asReader(() => readTenants(database, source, ["a", "o'b", "c"]));
      expect(found).toEqual({ a: iso(3), "o'b": iso(17), c: "no-rows" });
      const { rows } = await pglite.query("SELECT current_setting('app.tenant', true) AS tenant");
      expect(rows).toEqual([{ tenant: "" }]);
    },
  );

  test("is unknown for a role that bypasses it, a table without it, and a view that reads as its owner", async () => {
    expect(await readTenants(database, tickets, ["a"])).toEqual({ a: "no-tenant" });
    for (const table of ["open_tickets", "owners_view"]) {
      expect(await asReader(() => readTenants(database, { ...tickets, table }, ["a"]))).toEqual({
        a: "no-tenant",
      });
    }
  });

  test("is refused on an engine without it: at start-up, or when a tenant's database is one", async () => {
    const other = memory(`CREATE TABLE tickets AS SELECT '${NOON}' AS at`).database;
    expect(() => freshnessOn(other, { tickets })).toThrow(
      /tickets.tenantSetting: needs row-level security.*tenantColumn/,
    );
    expect(await readTenants(() => other, tickets, ["a"])).toEqual({ a: "no-tenant" });
  });
});

describe("a table for each tenant", () => {
  const long = "x".repeat(59);
  beforeAll(() =>
    pglite.exec(`CREATE SCHEMA org_a; CREATE TABLE org_a.bills AS SELECT '${NOON}'::timestamptz AS at;
      CREATE TABLE org_${long} AS TABLE org_a.bills`),
  );

  test("a dot or a long name never leads to another tenant's", async () => {
    const whole = { column: "at", table: ({ tenant }) => `org_${tenant}` };
    expect(
      Object.values(await readTenants(database, whole, [long, `${long}y`, "a.bills"])),
    ).toEqual([NOON, "query-failed", "query-failed"]);
  });

  test.each([({ tenant }) => `org_${tenant}.bills`, ({ tenant }) => [`org_${tenant}`, "bills"]])(
    "a schema can be named by %s",
    async (table) => {
      expect(await readTenants(database, { column: "auto", table }, ["b"])).toEqual({
        b: "not-found",
      });
      expect(await readTenants(database, { column: "at", table }, ["a", "b"])).toEqual({
        a: NOON,
        b: "not-found",
      });
    },
  );
});

test("a database for each tenant: one that throws, is no engine or is missing fails only its own", async () => {
  const own = memory(`CREATE TABLE source AS SELECT '${NOON}' AS at`).database;
  const databaseOf = async ({ tenant }) => {
    if (tenant === "thrown") throw new Error("no such customer");
    return { a: own, pool: {} }[tenant];
  };
  expect(await readTenants(databaseOf, { column: "at" }, ["a", "thrown", "pool", "none"])).toEqual({
    a: NOON,
    thrown: "query-failed",
    pool: "query-failed",
    none: "query-failed",
  });
});

test("record makes the log in a tenant's own database", async () => {
  const databases = { a: memory().database, b: memory().database };
  const freshness = freshnessOn((({ tenant }) => databases[tenant]) as any, { exports: {} });
  await freshness.setup();
  await freshness.record("exports", { tenant: "a", asOf: NOON });
  expect(await read(databases.a, { exports: {} })).toEqual({ exports: NOON });
  expect(outcomes(await freshness.load({ tenant: "b" }))).toEqual({ exports: "not-found" });
});

test("in a tenant log whose tenants are integers, one that is not fails no other", async () => {
  await pglite.exec(`CREATE TABLE freshness_tenant_log AS SELECT 'source' AS table_name, 7 AS tenant,
    '${NOON}'::timestamptz AS updated_at, '${NOON}'::timestamptz AS newest_record_ts`);
  expect(await readTenants(database, { perTenant: true }, ["7", "07", "abc"])).toEqual({
    7: NOON,
    "07": "no-record",
    abc: "no-record",
  });
});

test("a SQLite column without a type finds a tenant that is stored as a number", async () => {
  const untyped = memory(
    `CREATE TABLE source (org, at); INSERT INTO source VALUES (7, '${NOON}')`,
  ).database;
  expect(await readTenants(untyped, { column: "at", tenantColumn: "org" }, ["7", "07"])).toEqual({
    7: NOON,
    "07": "no-rows",
  });
});

describe("tenants that share a statement", () => {
  const tenants = Array.from({ length: 100 }, (_, n) => `${n}`);
  beforeAll(() =>
    pglite.exec(
      `CREATE TABLE texts AS SELECT n AS org, CASE n WHEN 42 THEN 'secret' ELSE '${NOON}' END AS at FROM generate_series(0, 99) n`,
    ),
  );

  test("one's bad value fails no other, shows in no other's finding, and is then kept apart", async () => {
    const { database: recorded, statements } = recording(database);
    const { checkAll } = checkerOf(recorded, {
      table: "texts",
      expression: "at::timestamptz",
      tenantColumn: "org",
    });
    const findings = await checkAll(tenants);
    expect(findings.flatMap(({ problem }, n) => (problem ? n : []))).toEqual([42]);
    expect(findings.filter((finding) => JSON.stringify(finding).includes("secret"))).toHaveLength(
      1,
    );
    statements.length = 0;
    await checkAll(tenants);
    expect(statements).toHaveLength(2);
  });

  test("a mistake that fails all of them is not tried for each", async () => {
    const { database: recorded, statements } = recording(database);
    const source = { table: "texts", column: "at", tenantColumn: "org", where: "org = = 1" };
    expect(new Set(Object.values(await readTenants(recorded, source, tenants)))).toEqual(
      new Set(["query-failed"]),
    );
    expect(statements.length).toBeLessThan(6);
  });
});

describe("too many groups", () => {
  beforeAll(() =>
    pglite.exec(`CREATE TABLE ids AS SELECT 'big' AS org, n AS id, '${NOON}'::timestamptz AS at FROM generate_series(0, ${MAX_GROUPS}) n
      UNION ALL SELECT 'small', 1, '${NOON}'`),
  );

  test.each([
    ["without", "SELECT 1"],
    ["with", "CREATE INDEX ON ids (id, at); CREATE INDEX ON ids (org, id, at)"],
  ])("are a problem with a fix, and only for their own tenant, %s an index", async (_, index) => {
    await pglite.exec(index);
    const source = { table: "ids", column: "at", by: "id" };
    expect((await checkerOf(database, source).check()).problem.fix).toMatch(
      /over 10000 values.*expectGroups/,
    );
    expect((await checkerOf(database, { ...source, where: "id > 0" }).check()).groups).toHaveLength(
      MAX_GROUPS,
    );
    expect(
      await readTenants(database, { ...source, tenantColumn: "org" }, ["big", "small"]),
    ).toEqual({ big: "query-failed", small: NOON });
  });
});

test("expectGroups can name the values of an enum, and one that it lacks", async () => {
  await pglite.exec(`CREATE TYPE area AS ENUM ('eu', 'us'); CREATE TABLE areas (area area, at timestamptz);
    CREATE INDEX ON areas (area, at); INSERT INTO areas VALUES ('eu', '${NOON}'), ('us', '${iso(1)}')`);
  const of = (...expectGroups) => ({ table: "areas", column: "at", by: "area", expectGroups });
  expect(await read(database, { eu: of("eu"), mars: of("eu", "mars") })).toEqual({
    eu: NOON,
    mars: "missing-group",
  });
});

test("checkFreshness does not take a server's wall time for UTC", async () => {
  await pglite.exec(
    "SET TimeZone = 'Asia/Tokyo'; CREATE TABLE walls AS SELECT localtimestamp - interval '10.1 hours' AS updated_at",
  );
  const rule = { tableName: "walls", toleranceMinutes: 120 };
  expect(await checkFreshness(database, rule)).toMatchObject({
    status: "failed",
    error: expect.stringContaining("Asia/Tokyo"),
  });
  expect(await checkFreshness(database, { ...rule, timeZone: "Asia/Tokyo" })).toMatchObject({
    status: "alert",
  });
});
