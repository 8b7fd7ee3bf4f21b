import { beforeAll, describe, expect, test } from "vitest";
import { createTable, freshnessOn, NOON, outcomes, recording, type Engine } from "./engine.js";

export const at = (hour: number) => `2026-06-15 ${String(hour).padStart(2, "0")}:00:00`;
export const iso = (hour: number) => `${at(hour).replace(" ", "T")}.000Z`;

/** The outcome of one source for each tenant, all asked for at once. */
export async function readTenants(database, source: object, tenants: string[]) {
  const freshness = freshnessOn(database, { source });
  const snapshots = await Promise.all(tenants.map((tenant) => freshness.load({ tenant })));
  return Object.fromEntries(tenants.map((tenant, n) => [tenant, outcomes(snapshots[n]).source]));
}

/** Runs tests without an index, and again with these where the engine has indexes. */
export function withAndWithout(engine: Engine, indexes: string[], tests: () => void) {
  describe("without an index", tests);
  if (!engine.dialect.plan) return;
  describe("with an index", () => {
    beforeAll(async () => {
      for (const index of indexes) {
        await engine.sql(`CREATE INDEX ${index.replace(/\W+/g, "_")} ON ${index}`);
      }
    });
    tests();
  });
}

const ODD = ["o'hara", "x' OR '1'='1", "back\\slash", "100%", "注文", "😀", "null", "a.b"];
const UUID = "0e3f6a52-7c1d-4b8e-9a10-5d2c4f6b8a9e";

export function describeTenants(engine: Engine) {
  const { dialect } = engine;
  const charges = { table: "charges", column: "synced_at", tenantColumn: "org" };

  beforeAll(async () => {
    const loose = { ...dialect.types, text: dialect.looseText ?? dialect.types.text };
    const columns = {
      org: "text",
      org_number: "integer",
      synced_at: "instant",
      loaded_at: "instant",
    } as const;
    await createTable({ ...engine, dialect: { ...dialect, types: loose } }, "charges", columns, [
      ["acme", "1", at(3), at(5)],
      ["acme", "1", at(4), at(4)],
      ["acme", "1", null, null],
      ["ACME", "2", at(17), at(17)],
      ["résumé", "3", at(6), at(6)],
      [null, null, at(17), at(17)],
      ...ODD.map((org, n) => [org, "4", at(7 + n), null]),
    ]);
  });

  const indexes = ["charges (org, synced_at)", "charges (org_number, synced_at)"];
  withAndWithout(engine, indexes, () => {
    const expected = {
      acme: iso(4),
      ACME: iso(17),
      Acme: "no-rows",
      "acme ": "no-rows",
      résumé: iso(6),
      resume: "no-rows",
      "%": "no-rows",
      ...Object.fromEntries(ODD.map((org, n) => [org, iso(7 + n)])),
    };

    test("tenants that are due together get their own rows, by their exact text", async () => {
      const { database, statements } = recording(engine.database);
      expect(await readTenants(database, charges, Object.keys(expected))).toEqual(expected);
      // The catalog, the rows, and where times are text, a look for other offsets and one for epochs.
      expect(statements.length).toBeLessThanOrEqual(5);
    });

    test.each(["acme", "Acme", "acme ", "resume"])("so does %j alone", async (tenant) => {
      expect(await readTenants(engine.database, charges, [tenant])).toEqual({
        [tenant]: expected[tenant],
      });
    });

    test("only a number's own text finds it in a column of integers", async () => {
      const strangers = ["01", "1.0", "1e0", " 1", "+1", "1abc", "abc", "9".repeat(30), "-0"];
      const source = { ...charges, tenantColumn: "org_number" };
      expect(await readTenants(engine.database, source, ["1", "2", ...strangers])).toEqual({
        1: iso(4),
        2: iso(17),
        ...Object.fromEntries(strangers.map((tenant) => [tenant, "no-rows"])),
      });
      expect(await readTenants(engine.database, source, ["abc"])).toEqual({ abc: "no-rows" });
    });

    test("the load time and where are the tenant's own too", async () => {
      const source = {
        ...charges,
        loadedAtColumn: "loaded_at",
        where: "org_number = 1 OR org_number = 3",
      };
      const freshness = freshnessOn(engine.database, { source });
      const all = await Promise.all(
        ["acme", "ACME", "résumé"].map((tenant) => freshness.load({ tenant })),
      );
      expect(all.map(({ sources: [one] }) => [one.asOf, one.lastLoadedAt])).toEqual([
        [iso(4), iso(5)],
        [null, null],
        [iso(6), iso(6)],
      ]);
      expect(await freshness.measure("source", { tenant: "acme" })).toMatchObject({
        lastLoadedAt: iso(5),
      });
    });
  });

  if (dialect.uuid) {
    test("text that is no UUID finds nothing in a column of them, and fails nobody", async () => {
      await engine.sql(
        `CREATE TABLE seats (org ${dialect.uuid}, synced_at ${dialect.types.instant})`,
      );
      await engine.sql(
        `INSERT INTO seats VALUES (CAST('${UUID}' AS ${dialect.uuid}), ${dialect.instant(at(12))})`,
      );
      if (dialect.plan) await engine.sql("CREATE INDEX seats_org ON seats (org, synced_at)");
      const tenants = [UUID, UUID.toUpperCase(), "acme"];
      const found = await readTenants(engine.database, { ...charges, table: "seats" }, tenants);
      expect(Object.values(found)).toEqual([NOON, "no-rows", "no-rows"]);
    });
  }

  test("each tenant can have a table, and none can name another's", async () => {
    await createTable(engine, "bills_one", { synced_at: "instant" }, [[at(12)]]);
    const source = { column: "synced_at", table: ({ tenant }) => `bills_${tenant}` };
    expect(await readTenants(engine.database, source, ["one", "two"])).toEqual({
      one: NOON,
      two: "not-found",
    });
    const others = await readTenants(engine.database, source, ["ONE", "x.bills_one"]);
    expect(others.ONE).toMatch(/^(not-found|query-failed)$/);
    expect(others["x.bills_one"]).toBe("query-failed");
  });

  if (dialect.lacks?.includes("log-writer")) return;

  test("the tenant log has a row for each tenant, which only moves forward", async () => {
    const sources = { exports: { perTenant: true }, imports: { perTenant: true } };
    const freshness = freshnessOn(engine.database, sources);
    await freshness.setup();
    await freshness.setup();
    const loads = [
      ["acme", 4],
      ["ACME", 5],
      ["acme ", 6],
      ["o'注😀", 7],
      ["acme", 2],
    ] as const;
    for (const [tenant, hour] of loads)
      await freshness.record("exports", { tenant, asOf: iso(hour) });
    await freshness.record("imports", { tenant: "Acme", asOf: NOON });

    const source = { table: "exports", perTenant: true };
    expect(
      await readTenants(engine.database, source, ["acme", "ACME", "acme ", "o'注😀", "Acme"]),
    ).toEqual({
      acme: iso(4),
      ACME: iso(5),
      "acme ": iso(6),
      "o'注😀": iso(7),
      Acme: "no-record",
    });
    expect(outcomes(await freshnessOn(engine.database, sources).load({ tenant: "Acme" }))).toEqual({
      exports: "no-record",
      imports: NOON,
    });
  });
}
