import { beforeEach, describe, expect, test } from "vitest";
import { HOUR, iso, MINUTE, T0 } from "../support.js";
import { app, engines } from "./support.js";

describe.each(Object.keys(engines))("in a %s store", (engine) => {
  let store, sql, clock;
  const NEWEST = { acme: T0, ACME: T0 - HOUR, "o'r\\": T0 - 9 * HOUR };
  const sources = {
    syncs: { sla: "2h", perTenant: true, read: ({ tenant }) => NEWEST[tenant] ?? null },
    rates: { sla: "2h", read: () => T0 },
  };
  const start = (options = {}) => app({ name: "shop", store, sources, ...options }, clock);

  beforeEach(async () => {
    clock = { now: T0 };
    ({ store, sql } = await engines[engine]());
    await start().freshness.setup();
  });

  test("each tenant has its own reading and history, and none is nobody's", async () => {
    const [first, cold] = [start(), start()];
    for (const [tenant, atMs] of Object.entries(NEWEST)) {
      await first.freshness.load({ tenant });
      expect((await cold.freshness.load({ tenant })).sources[0]?.asOf).toBe(iso(atMs));
      expect(await cold.asOfsInHistory("syncs", { tenant })).toEqual([atMs]);
      expect(await cold.asOfsInHistory("rates", { tenant })).toEqual([T0]);
    }
    expect(cold.checks()).toBe(0);
    expect((await cold.store.history.read("rates", { tenant: "acme" })).tenant).toBe("acme");
    expect(await cold.asOfsInHistory("syncs")).toEqual([]);
  });

  test("peeks for many tenants at once take no more statements than a peek for one", async () => {
    const tenants = Object.keys(NEWEST);
    const first = start();
    for (const tenant of tenants) await first.freshness.load({ tenant });
    async function peekAt(some) {
      const { freshness } = start();
      const before = store.statements.length;
      const seen = await Promise.all(some.map((tenant) => freshness.peek({ tenant })));
      const asOfs = seen.map((snapshot) => snapshot.sources[0].asOf);
      return { asOfs, statements: store.statements.length - before };
    }
    const [one, all] = [await peekAt(["acme"]), await peekAt(tenants)];
    expect(all.asOfs).toEqual(Object.values(NEWEST).map(iso));
    expect(all.statements).toBeLessThanOrEqual(one.statements);
  });

  test("a flood of unknown tenants leaves no row", async () => {
    const { freshness } = start();
    const tenants = Array.from({ length: 600 }, (_, at) => `guess-${at}`);
    await Promise.all(tenants.map((tenant) => freshness.load({ sources: "syncs", tenant })));
    await freshness.measure("syncs", { tenant: "guess-0" });
    expect(
      await sql("SELECT tenant FROM freshness_readings UNION SELECT tenant FROM freshness_history"),
    ).toEqual([]);
  });

  test("five times the tenants take five times the statements, and none is longer", async () => {
    async function pass(count) {
      const sent: string[] = [];
      const counting = {
        ...store,
        query: (text, limits) => (sent.push(text), store.query(text, limits)),
        transact: (texts, limits) => (sent.push(...texts), store.transact(texts, limits)),
      };
      const { runtime, freshness } = start({ name: `of-${count}`, store: counting });
      const tenants = Array.from({ length: count }, (_, at) => 10_000 + at).map(String);
      runtime.listTenants(tenants);
      await Promise.all(tenants.map((tenant) => freshness.load({ sources: "syncs", tenant })));
      await runtime.store?.readings.flushed();
      return { count: sent.length, longest: Math.max(...sent.map(({ length }) => length)) };
    }
    const [few, many] = [await pass(500), await pass(2500)];
    expect(many.count).toBeLessThanOrEqual(5 * few.count);
    expect(many.longest).toBeLessThan(1.2 * few.longest);
    expect(await sql("SELECT 1 FROM freshness_history")).toHaveLength(3000);
  }, 60_000);

  describe("incidents", () => {
    test("are filtered by tenant, source, state and range", async () => {
      const one = start();
      const details = { dashboard: "ops", freshSinceMs: T0 - MINUTE, upstream: "raw" };
      await one.saveIncidents([
        { source: "syncs", tenant: "acme", sinceMs: T0 - 4 * HOUR, details },
        { source: "syncs", tenant: "ACME", sinceMs: T0 - 3 * HOUR, endedAtMs: T0 - 2 * HOUR },
        { source: "rates", sinceMs: T0 - HOUR, endedAtMs: T0, details: { isRemoved: true } },
      ]);
      const whose = async (query) =>
        (await one.store.incidents.list(query)).incidents.map(({ tenant }) => tenant);
      expect(await whose({})).toEqual(["acme", null, "ACME"]);
      expect(await whose({ tenant: "ACME" })).toEqual([null, "ACME"]);
      expect(await whose({ tenant: null })).toEqual([null]);
      expect(await whose({ sources: ["syncs"], isOpen: false })).toEqual(["ACME"]);
      expect(await whose({ fromMs: T0 - 90 * MINUTE })).toEqual(["acme", null]);
      expect((await one.store.history.read("syncs")).incidents).toEqual([]);
      expect((await one.store.incidents.list({ tenant: "acme" })).incidents).toMatchObject([
        { dashboard: "ops", freshSince: iso(T0 - MINUTE), upstream: "raw", isRemoved: false },
        { dashboard: null, freshSince: null, upstream: null, isRemoved: true },
      ]);
    });

    test("are filtered before they are cut, counted in full, and paged without a gap", async () => {
      const ids = Array.from({ length: 700 }, (_, at) => `s${at}`);
      const one = start({ sources: Object.fromEntries(ids.map((id) => [id, sources.rates])) });
      await one.saveIncidents(ids.map((source, at) => ({ source, sinceMs: T0 - (at % 7) })));
      const list = (query = {}) => one.store.incidents.list(query);
      const pages = [await list(), await list({ offset: 500 }), await list({ offset: 700 })];
      expect(pages.map(({ total, incidents }) => [total, incidents.length])).toEqual([
        [700, 500],
        [700, 200],
        [700, 0],
      ]);
      const listed = pages.flatMap(({ incidents }) => incidents.map(({ source }) => source));
      expect(listed.toSorted()).toEqual(ids.toSorted());
      expect((await list({ sources: ["s699"] })).incidents).toMatchObject([{ source: "s699" }]);
      expect(await list({ limit: 0 })).toEqual({ incidents: [], total: 700 });
    });
  });
});

test("Postgres reads only the rows that are asked for, before it has statistics of them", async () => {
  const { store, sql } = await engines.postgres();
  const sources = { syncs: { sla: "2h", perTenant: true, read: () => T0 } };
  const { freshness } = app({ store, sources }, { now: T0 });
  await freshness.setup();
  await sql(`INSERT INTO freshness_readings (app, source_id, tenant, turn, proof)
    SELECT 'shop', 'syncs', 't' || n, 0, repeat('x', 500) FROM generate_series(1, 50000) AS n`);
  await Promise.all(Array.from({ length: 500 }, (_, at) => freshness.peek({ tenant: `t${at}` })));

  const select = store.statements.find((text) => text.includes("freshness_readings"));
  const [explained] = await sql(`EXPLAIN (ANALYZE, FORMAT JSON) ${select}`);
  const rowsRead = (node) =>
    node["Relation Name"]
      ? (node["Actual Rows"] + (node["Rows Removed by Filter"] ?? 0)) * node["Actual Loops"]
      : (node.Plans ?? []).reduce((sum, child) => sum + rowsRead(child), 0);
  expect(rowsRead(explained["QUERY PLAN"][0].Plan)).toBeCloseTo(500, -1);
});
