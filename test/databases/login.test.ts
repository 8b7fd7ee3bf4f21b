import { Trino } from "trino-client";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { sqlEngine } from "../../packages/databases/sql/index.js";
import { trino } from "../../packages/databases/trino/index.js";
import type { Database } from "../../packages/server/database.js";
import { queriesOf } from "../../packages/server/probe/gate.js";
import { serveJson } from "./stand-ins/warehouse.js";
import { freshnessOn, outcomes } from "./suite/engine.js";
import { testRefusedLogin } from "./suite/login.js";

const MINUTE = 60_000;
const SOURCES = Object.fromEntries(
  Array.from({ length: 8 }, (_, at) => [`table_${at}`, { column: "at" }]),
);

/** A server with no tables, on which each statement logs in, and takes 50 ms to. */
function serverOf(dialect: "postgres" | "redshift", error: object = { code: "28P01" }) {
  const startMs = Date.now();
  const server = { isRefusing: true, refusedAtMinutes: [], running: 0, mostAtOnce: 0 };
  async function query(sql: string) {
    server.mostAtOnce = Math.max(server.mostAtOnce, ++server.running);
    await new Promise((resolve) => setTimeout(resolve, 50));
    server.running--;
    if (server.isRefusing) {
      server.refusedAtMinutes.push(Math.floor((Date.now() - startMs) / MINUTE));
      throw Object.assign(new Error("refused"), error);
    }
    if (sql.startsWith("SELECT 1 ")) return [[1]];
    throw Object.assign(new Error("no such table"), { code: "42P01" });
  }
  return Object.assign(server, { database: sqlEngine({ dialect, query, billed: false }) });
}

function queries(database: Database, count: number) {
  const run = queriesOf(database, MINUTE);
  return Promise.all(Array.from({ length: count }, () => run("SELECT 1")));
}

function watch(database: Database, options = {}) {
  const freshness = freshnessOn(database, SOURCES, { now: Date.now, ...options });
  /** Loads every ten seconds, and gives the reasons that the last load had. */
  async function readFor(minutes: number) {
    let load;
    for (let round = 0; round < minutes * 6; round++) {
      load = freshness.load();
      await vi.advanceTimersByTimeAsync(10_000);
    }
    return [...new Set(Object.values(outcomes(await load)))];
  }
  async function measure() {
    const measured = freshness.measure("table_0");
    await vi.advanceTimersByTimeAsync(1000);
    return (await measured).problem.reason;
  }
  return { readFor, measure };
}

describe("over hours", () => {
  beforeEach(() => void vi.useFakeTimers());
  afterEach(() => void vi.useRealTimers());

  test("a wrong password is tried three times in the first hour, then hourly until it works", async () => {
    const server = serverOf("postgres");
    const { readFor } = watch(server.database);
    expect(await readFor(80)).toEqual(["unreachable"]);
    expect(server.refusedAtMinutes).toEqual([0, 1, 11, 71]);
    expect(server.mostAtOnce).toBe(1);
    server.isRefusing = false;
    expect(await readFor(55)).toEqual(["not-found"]);
    await Promise.all([readFor(1), queries(server.database, 4)]);
    expect(server.mostAtOnce).toBe(4);
  });

  test("a store's logins count too", async () => {
    const server = serverOf("postgres");
    const store = {
      ...server.database,
      transact: (_, limits) => server.database.query("COMMIT", limits).then(() => {}),
    };
    await watch(store, { store, name: "shop" }).readFor(30);
    expect(server.refusedAtMinutes).toEqual([0, 1, 11]);
  });

  test("where the account would be locked for good, only measure tries a fourth", async () => {
    const server = serverOf("redshift", { code: "28000" });
    const { readFor, measure } = watch(server.database);
    await readFor(150);
    expect(server.refusedAtMinutes).toEqual([0, 1, 11]);
    server.isRefusing = false;
    expect(await readFor(5)).toEqual(["unreachable"]);
    expect(await measure()).toBe("not-found");
    expect(await readFor(1)).toEqual(["not-found"]);
  });

  test.each([
    ["redshift", 4],
    ["postgres", 8],
  ] as const)("on %s, a job that keeps measuring adds few logins", async (dialect, most) => {
    const server = serverOf(dialect, { code: "28000" });
    const { readFor, measure } = watch(server.database);
    await readFor(15);
    for (let round = 0; round < 30; round++) {
      expect(await measure()).toBe("unreachable");
      await readFor(5);
    }
    expect(server.refusedAtMinutes.length).toBeGreaterThan(3);
    expect(server.refusedAtMinutes.length).toBeLessThanOrEqual(most);
  });

  test("a password that changes under sqlEngine does not lock the account", async () => {
    const server = serverOf("redshift", { code: "28000" });
    const { readFor } = watch(server.database);
    server.isRefusing = false;
    expect(await readFor(1)).toEqual(["not-found"]);
    server.isRefusing = true;
    expect(await readFor(150)).toEqual(["unreachable"]);
    expect(server.refusedAtMinutes).toHaveLength(3);
  });

  test("statements that are refused together count once, so a brief fault is soon over", async () => {
    const server = serverOf("postgres");
    const { readFor } = watch(server.database, { cacheTtl: "0s" });
    server.isRefusing = false;
    await readFor(1);
    server.isRefusing = true;
    expect(await readFor(0.5)).toEqual(["unreachable"]);
    server.isRefusing = false;
    expect(await readFor(2)).toEqual(["not-found"]);
  });

  test("after a password has changed, the hourly login is a single one", async () => {
    const server = serverOf("postgres");
    const { readFor } = watch(server.database);
    server.isRefusing = false;
    await readFor(1);
    server.isRefusing = true;
    await readFor(140);
    expect(server.refusedAtMinutes.filter((minute) => minute > 30)).toHaveLength(2);
  });

  test("a connection that outlives its password does not start the count again", async () => {
    const refusals = [];
    let statements = 0;
    // Every other statement gets the pool's old connection.
    async function query(_, { onConnected }) {
      if (statements++ % 2 === 0) {
        onConnected();
        return [];
      }
      refusals.push(Date.now());
      throw Object.assign(new Error("refused"), { code: "28000" });
    }
    await watch({ ...serverOf("redshift").database, query }).readFor(120);
    expect(refusals).toHaveLength(3);
  });

  test("a server that is down is not held back", async () => {
    const server = serverOf("redshift", { code: "ECONNREFUSED" });
    const { readFor } = watch(server.database);
    expect(await readFor(15)).toEqual(["unreachable"]);
    server.isRefusing = false;
    expect(await readFor(1)).toEqual(["not-found"]);
  });
});

describe("Trino behind a password", () => {
  let origin: string;
  beforeEach(async () => {
    const server = await serveJson(async () => [401, "Unauthorized"]);
    onTestFinished(server.close);
    ({ origin } = server);
  });
  testRefusedLogin(() => trino(Trino.create({ server: origin })));
});
