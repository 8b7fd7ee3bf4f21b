import { PGlite } from "@electric-sql/pglite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { freshnessOn, recording } from "../../databases/suite/engine.js";
import { iso, readTenants } from "../../databases/suite/tenants.js";

const pglite = new PGlite();
const database = postgres(pglite);
beforeAll(() => pglite.exec("CREATE ROLE app"));
afterAll(() => pglite.close());

const UUID = "0e3f6a52-7c1d-4b8e-9a10-5d2c4f6b8a9e";
const source = { table: "tickets", column: "at", tenantSetting: "app.tenant" };
const OWN = "org = current_setting('app.tenant')";

const asOwner = (sql) => pglite.exec(`RESET ROLE; ${sql}; SET ROLE app`);

/** The first tenant stopped at 03:00; the second has a row from 17:00. */
function secured(policies: string[], type = "text", [dead, alive] = ["dead", "alive"]) {
  return asOwner(`DROP TABLE IF EXISTS tickets; CREATE TABLE tickets (org ${type}, at timestamptz);
    INSERT INTO tickets VALUES ('${dead}', '${iso(3)}'), ('${alive}', '${iso(17)}');
    ALTER TABLE tickets ENABLE ROW LEVEL SECURITY; GRANT SELECT ON tickets TO app;
    ${policies.map((using, n) => `CREATE POLICY p${n} ON tickets TO app USING (${using})`).join(";")}`);
}

test.each([
  ["lets the role see all", [OWN, "true"]],
  ["reads another setting", ["org = coalesce(current_setting('app.org', true), org)"]],
])("a policy that %s makes the source unknown, and shows no group", async (_, policies) => {
  await secured(policies);
  const query = "SELECT max(at) FROM tickets";
  const freshness = freshnessOn(database, {
    source,
    grouped: { ...source, by: "org" },
    query: { ...source, column: undefined, query },
  });
  const snapshot = await freshness.load({ tenant: "dead" });
  expect(snapshot.sources.map(({ problem, asOf }) => [problem?.reason, asOf])).toEqual(
    Array(3).fill(["no-tenant", null]),
  );
  expect(JSON.stringify(snapshot)).not.toContain("alive");
});

test("a stranger is tried once for all tenants, and again as soon as a policy changes", async () => {
  await secured([OWN]);
  const recorded = recording(database);
  const freshness = freshnessOn(recorded.database, { source });
  await Promise.all(["dead", "alive"].map((tenant) => freshness.load({ tenant })));
  const measure = () => freshness.measure("source", { tenant: "dead" });
  expect(await measure()).toMatchObject({ asOf: iso(3), problem: null });
  expect(recorded.statements.filter((sql) => sql.includes("no such tenant"))).toHaveLength(1);
  await asOwner("ALTER POLICY p0 ON tickets USING (true)");
  expect(await measure()).toMatchObject({ asOf: null, problem: { reason: "no-tenant" } });
});

test.each([
  ["its function is replaced", `CREATE OR REPLACE FUNCTION may(org text) RETURNS bool RETURN true`],
  ["a first shared row arrives", `INSERT INTO tickets VALUES (NULL, '${iso(17)}')`],
])("a policy is refused as soon as %s, and believed as soon as it is mended", async (_, change) => {
  const mend = `CREATE OR REPLACE FUNCTION may(org text) RETURNS bool RETURN org IS NULL OR ${OWN}`;
  await asOwner(mend);
  await secured(["may(org)"]);
  const freshness = freshnessOn(database, { source });
  const measure = (tenant) => freshness.measure("source", { tenant });
  expect((await measure("dead")).asOf).toBe(iso(3));
  await asOwner(change);
  for (const tenant of ["dead", "newcomer"])
    expect(await measure(tenant)).toMatchObject({ asOf: null, problem: { reason: "no-tenant" } });
  await asOwner(`${mend}; DELETE FROM tickets WHERE org IS NULL`);
  expect((await measure("dead")).asOf).toBe(iso(3));
});

test("a table is read after its sync, so that the first load has it", async () => {
  await secured([OWN]);
  const freshness = freshnessOn(database, {
    sync: { ...source, column: undefined, expression: "at + interval '1 hour'" },
    quiet: { ...source, syncedBy: "sync", quietFor: null, sla: "none" },
  });
  const { sources } = await freshness.load({ sources: "quiet", tenant: "dead" });
  expect(sources).toMatchObject([{ asOf: iso(3), syncedAt: iso(4) }]);
});

test("rows that everyone may see can be left out with where", async () => {
  await secured([OWN, "org = 'alive'"]);
  expect(await readTenants(database, source, ["dead"])).toEqual({ dead: "no-tenant" });
  const own = { ...source, where: "org <> 'alive'" };
  expect(await readTenants(database, own, ["dead"])).toEqual({ dead: iso(3) });
});

test.each([
  ["int", "7", "8", ["007", " 7", "+7"]],
  ["uuid", UUID, UUID.replace("0e", "1e"), [UUID.toUpperCase(), UUID.replaceAll("-", "")]],
])("under a cast to %s, only a tenant's own text finds it", async (type, own, other, spellings) => {
  await secured([`${OWN}::${type}`], type, [own, other]);
  expect(await readTenants(database, source, [own, ...spellings])).toEqual({
    [own]: iso(3),
    ...Object.fromEntries(spellings.map((tenant) => [tenant, "no-rows"])),
  });
});

test("a policy that takes only tenants that exist is believed", async () => {
  await asOwner("CREATE TYPE known AS ENUM ('dead', 'alive')");
  await secured([`${OWN}::known`], "known");
  expect(await readTenants(database, source, ["dead"])).toEqual({ dead: iso(3) });
});

test.each([
  ["null_test", "@ IS NULL OR org = @", "no-tenant"],
  ["fallback", "org = coalesce(@, org)", "no-tenant"],
  ["excused", "coalesce(org = @, true)", "no-tenant"],
  ["undecided", "(org = @) IS NOT FALSE", "no-tenant"],
  ["emptied", "nullif(@, '') IS NULL OR org = @", iso(3)],
  ["either", "@ IS NULL OR @ = '' OR org = @", iso(3)],
  ["defaulted", "coalesce(@, '') = '' OR org = @", iso(3)],
])("the app's own count stays as it was under the policy %s", async (name, policy, expected) => {
  await secured([policy.replaceAll("@", `current_setting('app.${name}', true)`)]);
  const own = { ...source, tenantSetting: `app.${name}` };
  const found = await readTenants(database, own, ["dead"]);
  expect((await pglite.query("SELECT * FROM tickets")).rows).toHaveLength(2);
  expect(found).toEqual({ dead: expected });
});

test.each([
  ["plain", "org = @", "text"],
  ["converted", "org = @ AND at IS NOT NULL", "varchar"],
])("a policy that only compares the setting needs no default: %s", async (name, policy, type) => {
  await secured([policy.replace("@", `current_setting('app.${name}', true)`)], type);
  const own = { ...source, tenantSetting: `app.${name}` };
  expect(await readTenants(database, own, ["dead"])).toEqual({ dead: iso(3) });
});

test.each([
  ["cast", "CREATE TABLE casts (id int); CREATE POLICY own ON casts USING (id = @::int)"],
  ["check", "CREATE TABLE checks (id int); CREATE POLICY own ON checks WITH CHECK (@ IS NULL)"],
  ["view", "CREATE VIEW staff AS SELECT 1 WHERE @ IS NULL"],
  ["default", "CREATE TABLE defaults (org text DEFAULT @)"],
  ["body", "CREATE FUNCTION in_body() RETURNS bool LANGUAGE sql RETURN @ IS NULL"],
  ["text", "CREATE FUNCTION in_text() RETURNS bool LANGUAGE sql AS $$ SELECT @ IS NULL $$"],
])("a setting stays unset where SQL elsewhere would notice: %s", async (name, elsewhere) => {
  const read = `CURRENT_SETTING( 'app.in_${name}' , TRUE )`;
  await secured([`org = nullif(${read}, '')`]);
  await asOwner(elsewhere.replace("@", read));
  const own = { ...source, tenantSetting: `app.in_${name}` };
  expect(await readTenants(database, own, ["dead"])).toEqual({ dead: "no-tenant" });
  expect((await pglite.query(`SELECT ${read} AS setting`)).rows).toEqual([{ setting: null }]);
});
