import { describe, expect, test, vi } from "vitest";
import { createFreshness } from "../../../packages/server/index.js";
import { runtimeOf } from "../../../packages/server/runtime.js";
import { HOUR, instance, iso, memory, T0 } from "../support.js";

const SYNCS = { acme: T0, globex: T0 - 9 * HOUR, 42: T0 - HOUR };

function app() {
  const sync = vi.fn(({ tenant }) => SYNCS[tenant] ?? null);
  const rates = vi.fn(() => T0);
  const made = instance({
    defaults: { sla: "2h", owner: "data-eng" },
    sources: { sync: { perTenant: true, read: sync }, rates: { read: rates } },
  });
  const registry = runtimeOf(made.freshness);
  const held = () => registry.entriesOf(registry.sources.get("sync")).map(({ tenant }) => tenant);
  return { ...made, sync, rates, registry, held };
}

test("each tenant gets its own reading, and a shared source is read once", async () => {
  const { freshness, rates } = app();
  expect(await freshness.load({ tenant: "acme" })).toMatchObject({
    tenant: "acme",
    status: "fresh",
  });
  expect(await freshness.load({ tenant: "globex" })).toMatchObject({
    tenant: "globex",
    status: "stale",
  });
  expect((await freshness.peek({ tenant: "acme" })).status).toBe("fresh");
  expect((await freshness.measure("sync", { tenant: "globex" })).asOf).toBe(iso(SYNCS.globex));
  expect(rates).toHaveBeenCalledTimes(1);
});

test("a tenant is not told the owner, though an operator is", async () => {
  const { freshness, only } = app();
  expect((await only("rates")).owner).toBe("data-eng");
  for (const tenant of ["acme", undefined]) {
    expect((await freshness.load({ tenant })).sources.map(({ owner }) => owner)).toEqual([
      null,
      null,
    ]);
  }
  expect((await only("rates")).owner).toBe("data-eng");
});

test.each([42, 42n])("the integer %s is the tenant of that text", async (tenant) => {
  expect(await app().freshness.load({ tenant })).toMatchObject({ tenant: "42", status: "fresh" });
});

test.each([
  [undefined],
  [null],
  [""],
  [1.5],
  [NaN],
  [2 ** 53],
  [true],
  [["acme"]],
  [{}],
  ["a\0"],
  ["\ud800"],
  ["a".repeat(201)],
])("the tenant %j is none, and reads nothing", async (tenant) => {
  const { freshness, sync, errors } = app();
  const snapshot = await freshness.load({ tenant });
  expect(snapshot.tenant).toBeUndefined();
  expect(snapshot).toMatchObject({
    status: "unknown",
    sources: [{ problem: { reason: "no-tenant" } }, { status: "fresh" }],
  });
  await expect(freshness.record("sync", { tenant })).rejects.toThrow("give the tenant's id");
  expect(sync).not.toHaveBeenCalled();
  expect(errors).toMatchObject([
    { source: "sync", message: expect.stringContaining("Pass tenant") },
  ]);
});

test("a read that uses the tenant without perTenant shows nobody its answer", async () => {
  const { freshness, errors } = instance({
    sources: { sync: { sla: "2h", read: ({ tenant }) => SYNCS[tenant] ?? T0 } },
  });
  expect((await freshness.load({ tenant: "globex" })).status).toBe("unknown");
  expect(errors[0].message).toContain("set perTenant: true");
});

test("a tenant's load cannot move a shared source's log", async () => {
  const { freshness } = instance({
    database: memory().database,
    sources: { rates: { sla: "2h" } },
  });
  await expect(freshness.record("rates", { tenant: "acme", asOf: T0 })).rejects.toThrow(
    "shared source",
  );
});

describe("the tenants in memory", () => {
  test("lose none to a flood of unknown ones, which are not kept and not reported", async () => {
    const { freshness, sync, held, errors } = app();
    await freshness.load({ tenant: "acme" });
    await freshness.load({ tenant: "first" });
    await Promise.all(
      Array.from({ length: 5000 }, (_, at) => freshness.load({ tenant: `x${at}` })),
    );
    sync.mockClear();
    await freshness.load({ tenant: "acme" });
    await freshness.load({ tenant: "first" });
    expect(sync.mock.calls.map(([{ tenant }]) => tenant)).toEqual(["first"]);
    expect([held(), errors]).toEqual([["acme"], []]);
  });

  test("keep all of a rush of real ones", async () => {
    const read = vi.fn(() => T0);
    const { freshness } = instance({
      wait: "1m",
      sources: { sync: { sla: "2h", perTenant: true, read } },
    });
    const rush = () =>
      Promise.all(Array.from({ length: 5000 }, (_, tenant) => freshness.load({ tenant })));
    await rush();
    expect(new Set((await rush()).map(({ status }) => status))).toEqual(new Set(["fresh"]));
    expect(read).toHaveBeenCalledTimes(5000);
  });

  test("are dropped after an idle hour, unless a monitor lists them", async () => {
    const { freshness, clock, registry, held } = app();
    registry.listTenants(["globex"]);
    for (const tenant of ["acme", "globex", "42"]) await freshness.load({ tenant });
    clock.now += HOUR;
    await freshness.load({ tenant: "42" });
    clock.now += 1;
    expect(held().map(String).sort()).toEqual(["42", "globex"]);
    expect(() => registry.listTenants(Array(100_001).fill("a"))).toThrow("the limit is 100000");
  });
});

const { database } = memory();
const read = () => T0;

test.each([
  [{ tenantColumn: "org", query: "select 1" }, "a.tenantColumn: needs a column or an expression"],
  [{ tenantColumn: "org", read }, "a.tenantColumn: needs a column or an expression"],
  [{ tenantColumn: "org" }, "use perTenant: true"],
  [{ column: "t", perTenant: true }, "a.perTenant: does not say which rows are a tenant's"],
  [{ column: "t", tenantColumn: "org", perTenant: false }, "a.perTenant: cannot be false"],
  [{ column: "t", tenantSetting: "role" }, 'a.tenantSetting: cannot read "role"'],
  [{ query: "select 1", table: () => "t" }, "a.table: can be a function only beside"],
  [{ read, database: () => database }, "a.database: is not used by read"],
  [{ read, by: "region" }, "a.by: groups a column or an expression"],
  [{ column: "t", expectGroups: ["eu"] }, "a.expectGroups: needs by"],
  [{ column: "t", by: "region", expectGroups: [] }, "a.expectGroups: is empty"],
  [{ column: "t", minRows: "1,000" }, 'a.minRows: cannot read "1,000"'],
  [{ minRows: 5 }, "a.minRows: counts the rows"],
  [{ runbook: "wiki/orders" }, 'a.runbook: cannot read "wiki/orders"'],
])("the source %j fails at start-up", (source, message) => {
  expect(() => createFreshness({ database, sources: { a: { sla: "2h", ...source } } })).toThrow(
    message,
  );
});
