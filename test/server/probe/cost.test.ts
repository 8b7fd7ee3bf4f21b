import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { queriesOf } from "../../../packages/server/probe/gate.js";
import { memory, T0 } from "../support.js";
import { checkerOf } from "./support.js";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** SQLite, with `before` run ahead of each statement on the table. */
function databaseWith(before, members = {}) {
  const { database } = memory(`CREATE TABLE source AS SELECT 'a' AS org, ${T0} AS at`);
  const query = async (sql, limits) => {
    if (sql.includes("max(")) await before(limits);
    return database.query(sql, limits);
  };
  return { ...database, probing: "slow", query, ...members };
}

async function settled(work) {
  await vi.advanceTimersByTimeAsync(10_000);
  return work;
}

describe("a check's cost", () => {
  const costOf = async (database, source = { column: "at" } as object) =>
    (await settled(checkerOf(database, source, 5000).check())).costMs;

  test("is the time of its statement, or of its read", async () => {
    expect(await costOf(databaseWith(() => sleep(300)))).toBe(300);
    expect(await costOf(undefined, { read: () => sleep(200).then(() => T0) })).toBe(200);
  });

  test("is all of the timeout where there is no answer", async () => {
    expect(await costOf(databaseWith(() => sleep(60_000)))).toBe(5000);
    expect(await costOf(undefined, { read: () => sleep(60_000) })).toBe(5000);
  });

  test("leaves out the wait for a lock and for the pool", async () => {
    let tries = 0;
    const database = databaseWith(async ({ onConnected }) => {
      await sleep(500);
      if (tries++ < 2) throw { code: "SQLITE_BUSY" };
      onConnected();
      await sleep(7);
    });
    expect(await costOf(database)).toBe(7);
  });

  test("is shared among the tenants of a statement", async () => {
    const { checkAll } = checkerOf(
      databaseWith(() => sleep(300)),
      { column: "at", tenantColumn: "org" },
    );
    const findings = await settled(checkAll(["a", "b", "c"]));
    expect(findings.map(({ costMs }) => costMs)).toEqual([100, 100, 100]);
  });
});

describe("on an engine that bills", () => {
  const unchanged = "1";

  test("the catalog is asked once for many tables, and puts off only what has not changed", async () => {
    const [billed, changeMarks] = [
      vi.fn(),
      vi.fn(async (tables) => tables.map(([name]) => (name === "same" ? "1" : "2"))),
    ];
    const { checkAll } = checkerOf(databaseWith(billed, { changeMarks }), {
      column: "at",
      table: ({ tenant }) => tenant,
    });
    expect(await settled(checkAll(["same", "source", "absent"], unchanged))).toMatchObject([
      { isUnchanged: true },
      { asOf: T0, mark: "2" },
      { problem: { reason: "not-found" } },
    ]);
    expect([changeMarks.mock.calls.length, billed.mock.calls.length]).toEqual([1, 2]);
  });

  test.each([
    ["the catalog fails", () => Promise.reject(new Error("down")), { column: "at" }],
    ["a query may read any table", async () => ["1"], { query: "SELECT max(at) FROM source" }],
  ])("nothing is put off where %s", async (_, changeMarks, source) => {
    const { check } = checkerOf(
      databaseWith(() => {}, { changeMarks }),
      source,
    );
    expect(await settled(check(unchanged))).toMatchObject({ asOf: T0 });
  });
});

describe("a database's connections", () => {
  test("are not kept by requests that died while they held or awaited one", async () => {
    const query = vi.fn((sql) => (sql === "dies" ? new Promise(() => {}) : Promise.resolve([[1]])));
    const run = queriesOf({ query, concurrency: 1 } as any, 30_000);
    for (let n = 0; n < 3; n++) void run("dies");
    await vi.advanceTimersByTimeAsync(0);
    // A host that ends a request drops its timers.
    vi.clearAllTimers();
    query.mockImplementation(async () => [[1]]);
    expect(await settled(run("lives"))).toEqual([[1]]);
  });

  test("stay within their limit for statements that are only slow", async () => {
    const query = vi.fn(() => sleep(20_000));
    const run = queriesOf({ query, concurrency: 1 } as any, 60_000);
    void run("first");
    void run("second");
    await vi.advanceTimersByTimeAsync(19_000);
    expect(query).toHaveBeenCalledTimes(1);
    await vi.advanceTimersByTimeAsync(2000);
    expect(query).toHaveBeenCalledTimes(2);
  });
});

test("a table that cannot be sorted in a quick try is scanned, then and at its next check", async () => {
  const { database } = memory(`CREATE TABLE source AS SELECT ${T0} AS at`);
  const ways = [];
  const slow = {
    ...database,
    probing: "batched",
    classify: () => "timeout",
    async query(sql, limits) {
      const isSorted = sql.includes("GROUP BY row_time");
      if (sql.includes("row_time")) ways.push(isSorted ? "sort" : "scan");
      if (isSorted) throw new Error("cancelled");
      await sleep(30);
      return database.query(sql, limits);
    },
    timeLiteral: undefined,
  };
  const { check } = checkerOf(slow, { column: "at" });
  for (const expected of [
    ["sort", "scan"],
    ["sort", "scan", "scan"],
  ]) {
    expect(Number((await settled(check())).asOf)).toBe(T0);
    expect(ways).toEqual(expected);
  }
});
