import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { instance, iso, memory, MINUTE, T0 } from "../support.js";

// How statements are scheduled, on a model of a server under fake time. The engines' own suites
// run the same faults on real ones.

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** `tables` maps a name to its fault or its cost in ms; other tables answer at once. */
function server(tables, { roundTripMs = 1, count = 50 } = {}) {
  const seen = { statements: 0, cancelled: 0, running: 0, most: 0 };
  const { db } = memory(`CREATE TABLE any_table AS SELECT ${T0} AS at`);
  async function run(sql, { timeoutMs, lockWaitMs }) {
    const states = [...new Set<string>(sql.match(/\bt\d+\b/g))].map((table) => tables[table] ?? 0);
    await sleep(roundTripMs);
    if (states.includes("not-found")) throw "not-found";
    if (states.includes("locked")) throw await sleep(lockWaitMs).then(() => "locked");
    const costMs = states.reduce((sum, ms) => sum + ms);
    await sleep(Math.min(costMs, timeoutMs));
    if (costMs <= timeoutMs)
      return db
        .prepare(sql.replace(/\bt\d+\b/g, "any_table"))
        .raw()
        .all();
    seen.cancelled++;
    throw "timeout";
  }
  const database = {
    engine: "model",
    probing: "batched",
    quote: String,
    literal: (text) => `'${text}'`,
    asText: String,
    classify: String,
    query(sql, limits) {
      seen.statements++;
      seen.most = Math.max(seen.most, ++seen.running);
      return run(sql, limits).finally(() => seen.running--);
    },
  };
  const ids = Array.from({ length: count }, (_, at) => `t${at}`);
  const sources = Object.fromEntries(ids.map((id) => [id, { sla: "2h", column: "at" }]));
  const { freshness, clock } = instance({ database, sources });
  /** The sources without a new reading once `load` has answered, by reason. */
  async function behind(afterMs = 1000) {
    const loading = freshness.load();
    await vi.advanceTimersByTimeAsync(afterMs);
    const snapshot = afterMs > 1000 ? await freshness.peek() : await loading;
    const late = snapshot.sources.filter(({ measuredAt }) => measuredAt !== iso(clock.now));
    return Object.fromEntries(late.map(({ id, problem }) => [id, problem?.reason]));
  }
  return { seen, freshness, clock, behind };
}

test("sources asked for in the same tick share one statement", async () => {
  const { seen, freshness, behind } = server({});
  void freshness.load({ sources: ["t1"] });
  expect(await behind()).toEqual({});
  expect(seen.statements).toBe(1);
});

test.each([1, 60])("one table of each fault holds up no other, %i ms away", async (roundTripMs) => {
  const { seen, behind } = server({ t3: "locked", t20: 60_000, t41: "not-found" }, { roundTripMs });
  expect(await behind()).toEqual({ t3: "checking", t20: "checking", t41: "not-found" });
  expect(await behind(30_000)).toEqual({ t3: "timeout", t20: "timeout", t41: "not-found" });
  expect(seen.most).toBeLessThanOrEqual(4);
});

test("a troubled table stays out of the batch until it has answered", async () => {
  const tables = { t7: "not-found" };
  const { seen, clock, behind } = server(tables);
  const statements = [];
  for (const state of ["not-found", "not-found", 0, 0]) {
    tables.t7 = state;
    seen.statements = 0;
    await behind();
    statements.push(seen.statements);
    clock.now += MINUTE;
  }
  expect(statements.slice(1)).toEqual([2, 2, 1]);
});

test("many slow tables leave a connection for the healthy ones", async () => {
  const { clock, behind } = server({
    t0: 60_000,
    t1: 60_000,
    t2: 60_000,
    t3: 60_000,
    t4: 60_000,
    t5: 60_000,
  });
  await behind(5000);
  clock.now += MINUTE;
  expect(Object.keys(await behind())).toEqual(["t0", "t1", "t2", "t3", "t4", "t5"]);
});

test("a table that is only slow, or is unlocked later, still gets its reading", async () => {
  const tables = { t1: 3000, t2: "locked", t3: "locked", t4: "locked", t5: "locked", t6: "locked" };
  const { behind } = server(tables);
  expect(Object.keys(await behind(5000))).toEqual(["t2", "t3", "t4", "t5", "t6"]);
  tables.t2 = 0;
  expect(Object.keys(await behind(2000))).toEqual(["t3", "t4", "t5", "t6"]);
});

test("tables that are slow only together are not sent together again", async () => {
  const { seen, clock, behind } = server(
    Object.fromEntries(Array.from({ length: 50 }, (_, at) => [`t${at}`, 8])),
  );
  for (let round = 0; round < 5; round++, clock.now += MINUTE) expect(await behind()).toEqual({});
  expect(seen.cancelled).toBe(1);
});

test("5,000 sources take one statement for every 64", async () => {
  const { seen, behind } = server({}, { count: 5000 });
  expect(await behind()).toEqual({});
  expect(seen).toMatchObject({ statements: 79, most: 4 });
});
