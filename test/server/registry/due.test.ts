import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { HOUR, instance, iso, manualRead, memory, MINUTE, T0 } from "../support.js";

beforeEach(() => vi.useFakeTimers({ now: T0 }));
afterEach(() => vi.useRealTimers());

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const after = async (ms, promise) => (await vi.advanceTimersByTimeAsync(ms), promise);
const now = () => Date.now();
const longestGapMs = (times) => Math.max(...times.slice(1).map((ms, at) => ms - times[at]));

/** SQLite, on which reading a table takes `costOf(table)` ms. Each table has one row, of `atMs`. */
function slowTables(names, costOf, atMs, members = {}) {
  const { db, database } = memory(
    names.map((name) => `CREATE TABLE ${name} AS SELECT ${atMs} AS at`).join(";"),
  );
  const reads = [];
  async function query(sql, limits) {
    const table = /FROM ["`](\w+)["`]/.exec(sql)?.[1];
    if (names.includes(table)) {
      reads.push({ table, atMs: now() });
      await sleep(costOf(table));
    }
    return database.query(sql, limits);
  }
  return {
    db,
    database: { ...database, probing: "slow", concurrency: 100, query, ...members },
    reads,
    readsOf: (name) => reads.filter(({ table }) => table === name).map((read) => read.atMs),
    load: (table) => db.exec(`INSERT INTO ${table} VALUES (${now()})`),
  };
}

/** Asks for each tenant every `everyMs`, always in one order, and gives the last statuses. */
async function poll(freshness, tenants, durationMs, everyMs = 5000) {
  for (let ms = 0; ms < durationMs; ms += everyMs)
    await after(everyMs, Promise.all(tenants.map((tenant) => freshness.load({ tenant }))));
  return Promise.all(tenants.map(async (tenant) => (await freshness.peek({ tenant })).status));
}

const perTenant = (sla) => ({ a: { sla, table: ({ tenant }) => tenant, column: "at" } });

describe("tenants", () => {
  test("below the ceiling, a costly one does not delay a cheap one", async () => {
    const tables = slowTables(
      ["big", "small"],
      (name) => (name === "big" ? 5000 : 1),
      T0 - 9 * HOUR,
    );
    const { freshness, errors } = instance({
      now,
      database: tables.database,
      sources: perTenant("2h"),
    });
    await poll(freshness, ["big", "small"], MINUTE);
    tables.load("small");
    expect(await poll(freshness, ["big", "small"], 25_000)).toEqual(["stale", "fresh"]);
    expect(errors).toEqual([]);
  });

  test("at the ceiling, they take turns within a tenth of a connection, and onError says so", async () => {
    const tenants = Array.from({ length: 40 }, (_, at) => `t${at}`);
    const tables = slowTables(tenants, () => 500, T0 - HOUR);
    const { freshness, errors } = instance({
      now,
      database: tables.database,
      sources: perTenant("5m"),
    });
    await poll(freshness, tenants, HOUR, MINUTE);
    expect(tables.reads.length * 500).toBeLessThanOrEqual(HOUR / 10);
    const gapsMs = tenants.map((tenant) => longestGapMs([...tables.readsOf(tenant), now()]));
    expect(Math.max(...gapsMs)).toBeLessThanOrEqual(4 * MINUTE);
    expect(errors).toMatchObject([{ source: "a", message: expect.stringContaining("over 10%") }]);

    tables.load("t39");
    expect((await poll(freshness, tenants, 5 * MINUTE, MINUTE)).at(-1)).toBe("fresh");
  });

  test("one that the ceiling holds past its limit is not said to be late", async () => {
    const tables = slowTables(["big", "small"], (name) => (name === "big" ? 29_000 : 1), T0);
    const { freshness } = instance({ now, database: tables.database, sources: perTenant("2m") });
    await poll(freshness, ["big", "small"], 110_000);
    tables.load("small");
    await poll(freshness, ["small"], 20_000);
    expect((await freshness.peek({ tenant: "small" })).sources).toMatchObject([
      { status: "unknown", problem: { reason: "checking" } },
    ]);
    const measured = freshness.measure("a", { tenant: "small" });
    expect((await after(10, measured)).status).toBe("fresh");
  });

  test("the mart of each is known, however many there are", async () => {
    const tenants = Array.from({ length: 30 }, (_, at) => `t${at}`);
    const tables = slowTables(tenants, () => 150, T0);
    let builtAtMs = T0;
    const mart = { sla: "2h", perTenant: true, dependsOn: "a", read: () => builtAtMs };
    const sources = { ...perTenant("5m"), mart };
    const { freshness } = instance({ now, database: tables.database, sources });
    for (let minute = 0; minute < 30; minute++) {
      for (const tenant of tenants) tables.load(tenant);
      if (minute % 7 === 0) builtAtMs = now();
      expect(new Set(await poll(freshness, tenants, MINUTE, MINUTE))).toEqual(new Set(["fresh"]));
    }
  });

  test("that one costly scan answers for share it", async () => {
    const tenants = Array.from({ length: 10 }, (_, at) => `t${at}`);
    const tables = slowTables(["orders"], () => 600, T0);
    tables.db.exec("ALTER TABLE orders ADD org TEXT");
    for (const tenant of tenants) tables.db.exec(`INSERT INTO orders VALUES (${T0}, '${tenant}')`);
    const sources = { orders: { sla: "26h", column: "at", tenantColumn: "org" } };
    const { freshness } = instance({ now, database: tables.database, sources });
    async function visitInTurn(rounds) {
      for (let round = 0; round < rounds; round++)
        for (const tenant of tenants) await after(7000, freshness.load({ tenant }));
    }
    await visitInTurn(5);
    tables.reads.length = 0;
    await visitInTurn(20);
    expect(tables.reads.length * 600).toBeLessThanOrEqual((200 * 7000) / 100);
    expect(tables.reads.length).toBeGreaterThan(10);
  });
});

test("after 10 minutes of timeouts, a source is known again within 6", async () => {
  const read = async () => (now() < T0 + 10 * MINUTE ? sleep(HOUR) : now());
  const { freshness } = instance({ now, sources: { a: { sla: "2h", read } } });
  expect(await poll(freshness, [null], 10 * MINUTE)).toEqual(["unknown"]);
  expect(await poll(freshness, [null], 6 * MINUTE)).toEqual(["fresh"]);
});

test("an engine that bills is not asked every 5 seconds after an error with no code", async () => {
  const query = vi.fn(() => Promise.reject(new Error("no column named craeted_at")));
  const database = { ...memory().database, billed: true, query, classify: () => "unreachable" };
  const sources = { a: { sla: "26h", column: "craeted_at" } };
  await poll(instance({ now, database, sources }).freshness, [null], HOUR);
  expect(query.mock.calls.length).toBeLessThanOrEqual(10);
  expect(query.mock.calls.length).toBeGreaterThan(3);
});

describe("a change mark", () => {
  function marked(costMs, sla, atMs = T0) {
    const mark = { text: "0" };
    const changeMarks = async (names) => names.map(() => mark.text);
    const tables = slowTables(["a"], () => costMs, atMs, { changeMarks });
    const made = instance({
      now,
      database: tables.database,
      sources: { a: { sla, column: "at" } },
    });
    return { ...made, ...tables, mark };
  }

  test("puts a costly check off until it moves, and advances no measuredAt", async () => {
    const { freshness, only, reads, load, mark } = marked(300, "26h");
    await poll(freshness, [null], HOUR);
    expect(reads).toHaveLength(2);
    expect((await only("a")).measuredAt).toBe(iso(reads[1].atMs));
    load("a");
    mark.text = "1";
    await poll(freshness, [null], 20_000);
    expect((await only("a")).asOf).toBe(iso(T0 + HOUR));
  });

  test.each([
    ["a tenth of the limit", T0, HOUR],
    ["5 minutes while it is late", T0 - 20 * HOUR, 5 * MINUTE],
  ])("that never moves puts a check off for at most %s", async (_, atMs, mostMs) => {
    const { freshness, readsOf } = marked(300, "10h", atMs);
    await poll(freshness, [null], 3 * mostMs);
    expect(longestGapMs(readsOf("a"))).toBeLessThanOrEqual(mostMs);
    expect(longestGapMs(readsOf("a"))).toBeGreaterThan(0.9 * mostMs);
  });

  test.each([
    ["a deadline", (freshness) => poll(freshness, [null], 10 * MINUTE)],
    ["measure", (freshness) => after(1000, freshness.measure("a"))],
    ["record", (freshness) => after(1000, freshness.record("a"))],
    ["Check again", (freshness) => after(1000, freshness.load({ check: true }))],
  ])("that trails a load puts nothing off past %s", async (_, act) => {
    const { freshness, load } = marked(300, "10h", T0 - 9.8 * HOUR);
    await poll(freshness, [null], 5 * MINUTE);
    load("a");
    await act(freshness);
    expect((await freshness.peek()).sources[0].asOf).toBe(iso(T0 + 5 * MINUTE));
  });

  test("does not put off a cheap check", async () => {
    const { freshness, reads } = marked(2, "26h");
    await poll(freshness, [null], 10 * MINUTE);
    expect(reads).toHaveLength(30);
  });
});

describe("Check again", () => {
  function loaded(source = {}, options = {}) {
    const read = vi.fn(() => T0 - 9 * HOUR);
    return { read, ...instance({ sources: { a: { sla: "2h", read, ...source } }, ...options }) };
  }

  test("sees a load at once, and checks at most once a second", async () => {
    const { freshness, read, clock } = loaded();
    await freshness.load();
    read.mockReturnValue(T0);
    expect((await freshness.load({ check: true })).status).toBe("fresh");
    for (let click = 0; click < 10; click++) {
      clock.now += 200;
      await freshness.load({ check: true });
    }
    expect(read).toHaveBeenCalledTimes(4);
  });

  test("does not settle for a check that began before it", async () => {
    const { calls, read } = manualRead();
    const { freshness, clock } = loaded({ read });
    void freshness.load();
    await after(0);
    await after(0, calls[0].resolve(T0 - 9 * HOUR));
    clock.now += MINUTE;
    void freshness.load();
    await after(0);
    const again = freshness.load({ check: true });
    calls[1].resolve(T0 - 9 * HOUR);
    await after(0);
    calls[2].resolve(T0);
    expect((await again).status).toBe("fresh");
  });

  test("does not settle for another instance's earlier reading", async () => {
    vi.useRealTimers();
    const options = { name: "shop", store: memory().database, wait: "30s" };
    const [first, second] = [loaded({}, options), loaded({}, options)];
    await first.freshness.setup();
    await first.freshness.load();
    first.clock.now = second.clock.now += 5000;
    await second.freshness.measure("a");
    first.clock.now += 2000;
    first.read.mockReturnValue(T0);
    expect((await first.freshness.load({ check: true })).status).toBe("fresh");
  });

  test("only polls with a cacheTtl, or on an engine that bills", async () => {
    const tables = slowTables(["a"], () => 0, T0, { billed: true });
    const read = vi.fn(() => T0);
    const { freshness } = instance({
      now,
      database: tables.database,
      defaults: { sla: "26h" },
      sources: { a: { column: "at" }, b: { read, cacheTtl: "1h" } },
    });
    await after(5000, freshness.load());
    await after(5000, freshness.load({ check: true }));
    expect([tables.reads.length, read.mock.calls.length]).toEqual([1, 1]);
  });

  test("stays within the ceiling, however often it is pressed", async () => {
    const tables = slowTables(["a"], () => 900, T0);
    const sources = { a: { sla: "26h", column: "at" } };
    const { freshness } = instance({ now, database: tables.database, sources });
    for (let second = 0; second < 3600; second++)
      await after(1000, freshness.load({ check: true }));
    expect(tables.reads.length * 900).toBeLessThanOrEqual(HOUR / 10 + 900);
    expect(tables.reads.length).toBeGreaterThan(300);
  });
});
