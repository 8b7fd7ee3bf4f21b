import { expect, test } from "vitest";
import { instance, iso, memory, T0, watched } from "../support.js";

// Checks that are due together share their statements, however they find their table.

const TENANTS = Array.from({ length: 20 }, (_, at) => `org${at}`);

function charges() {
  const rows = TENANTS.map((tenant) => `('${tenant}', ${T0})`);
  const { database } = memory(
    `CREATE TABLE charges (org TEXT, at INTEGER); INSERT INTO charges VALUES ${rows.join()}`,
  );
  return watched(database);
}

async function statementsOf(database, source) {
  const sources = { charges: { sla: "1h", column: "at", tenantColumn: "org", ...source } };
  const { freshness } = instance({ database, sources, wait: "30s" });
  const snapshots = await Promise.all(TENANTS.map((tenant) => freshness.load({ tenant })));
  expect(snapshots.map(({ status }) => status)).toEqual(TENANTS.map(() => "fresh"));
  return database.statements.length;
}

test("tenants whose table function names one table learn and read it once", async () => {
  const plain = await statementsOf(charges(), {});
  expect(await statementsOf(charges(), { table: () => "charges" })).toBe(plain);
});

test("tenants whose database is found at different moments share a scan", async () => {
  const plain = await statementsOf(charges(), {});
  const shard = charges();
  async function database({ tenant }) {
    for (const _ of TENANTS.slice(TENANTS.indexOf(tenant))) await new Promise(setImmediate);
    return shard;
  }
  expect(await statementsOf(shard, { database })).toBe(plain);
});

test("a tenant's sources in the log are read in one statement", async () => {
  const database = watched(memory().database);
  const sources = { a: { perTenant: true }, b: { perTenant: true }, c: { perTenant: true } };
  const { freshness, clock } = instance({ database, sources, defaults: { sla: "1h" } });
  await freshness.setup();
  for (const id of Object.keys(sources)) await freshness.record(id, { tenant: 7, asOf: iso(T0) });
  clock.now += 60_000;
  database.statements.length = 0;
  expect((await freshness.load({ tenant: 7 })).status).toBe("fresh");
  expect(database.statements).toHaveLength(1);
});
