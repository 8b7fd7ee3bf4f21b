import { inspect } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { Database } from "../../../packages/server/database.js";
import { freshnessOn, limits, NOON, outcomes } from "../../databases/suite/engine.js";
import { testRefusedLogin } from "../../databases/suite/login.js";
import { withPort } from "../support/free-port.js";
import type { ServerProcess } from "../support/server-process.js";
import { startProxy } from "../support/tcp-proxy.js";

export interface AppPool {
  database: Database;
  /** Takes a connection, as the app would. */
  take(): Promise<{ release(): void }>;
  /** Runs a query of the app's own. */
  query(sql: string): Promise<unknown>;
  /** The length of its queue, where the driver tells it. */
  waiting?(): number;
  close(): Promise<unknown>;
}

/** A server with the tables of `FAULT_TABLES`, and one driver for it. */
export interface FaultTarget {
  server(): ServerProcess & { port: number; url: string; password: string };
  open(url: string, size: number): AppPool;
  /** Gives the function that unlocks the table. */
  lock(table: string): Promise<() => Promise<unknown>>;
  /** Ends, on the server, the connections whose statement contains this text. */
  cut(text: string): Promise<unknown>;
  /** How many statements that contain this text the server is running. */
  running(text: string): Promise<number>;
}

const HEALTHY = Array.from({ length: 50 }, (_, at) => `healthy_${at}`);
export const READER = { username: "reader", password: "reader-s3cret-pw" };

/** The target adds a view `slow`, and the user `READER`, who may read all but `forbidden`. */
export const FAULT_TABLES = [...HEALTHY, "locked", "forbidden"];

const sourcesOf = (tables: string[]) =>
  Object.fromEntries(tables.map((table) => [table, { column: "at" }]));
const all = (tables: string[], outcome: string) =>
  Object.fromEntries(tables.map((table) => [table, outcome]));
const PATIENT = { timeout: 60_000, interval: 100 };

export function describeFaults(title: string, target: FaultTarget) {
  /** A server object on a pool of its own. Every `load` checks again. */
  function watch(tables: string[], { url = target.server().url, size = 10, ...options } = {}) {
    const pool = target.open(url, size);
    const logged = vi.spyOn(console, "error").mockImplementation(() => {});
    const reported: unknown[] = [];
    const freshness = freshnessOn(pool.database, sourcesOf(tables), {
      cacheTtl: "0s",
      now: Date.now,
      onError: undefined,
      ...options,
    });
    onTestFinished(async () => {
      const text = inspect([reported, logged.mock.calls], { depth: null, maxArrayLength: null });
      logged.mockRestore();
      await pool.close();
      for (const secret of [target.server().password, READER.password, "wrong-pw"]) {
        expect(text).not.toContain(secret);
      }
    });
    async function seen() {
      const snapshot = await freshness.load();
      reported.push(JSON.stringify(snapshot));
      return outcomes(snapshot);
    }
    return { pool, freshness, seen, logged };
  }

  const as = (user: object) => Object.assign(new URL(target.server().url), user).href;

  describe(`faults with ${title}`, () => {
    test("a locked, slow, dropped and forbidden table hold up none of 50 others", async () => {
      const unlock = await target.lock("locked");
      onTestFinished(unlock);
      const tables = ["locked", "slow", ...HEALTHY, "dropped", "forbidden"];
      const { seen } = watch(tables, { url: as(READER), wait: "4s", timeout: "7s" });
      const others = { ...all(HEALTHY, NOON), dropped: "not-found", forbidden: "query-failed" };

      expect(await seen()).toEqual({ ...others, locked: "checking", slow: "checking" });
      expect(await target.running("slow")).toBe(1);
      expect(await seen()).toEqual({ ...others, locked: "timeout", slow: "timeout" });
      // The view sleeps for ten minutes, so only the server's own limit can have ended it.
      await expect.poll(() => target.running("slow"), PATIENT).toBe(0);
      await expect.poll(() => target.running("locked"), PATIENT).toBe(0);
    });

    test("a table is read as soon as its lock is gone", async () => {
      const unlock = await target.lock("locked");
      const { seen } = watch(["locked"], { wait: "500ms" });
      expect(await seen()).toEqual({ locked: "checking" });
      await unlock();
      await expect.poll(seen, PATIENT).toEqual({ locked: NOON });
    });

    test("slow checks never pile up, and leave the app half of its pool", async () => {
      const pool = target.open(target.server().url, 4);
      onTestFinished(() => pool.close());
      const slow = Array.from({ length: 6 }, (_, at) => [
        `s${at}`,
        { table: "slow", column: "at" },
      ]);
      const options = { cacheTtl: "0s", wait: "100ms", timeout: "4s" };
      const freshness = freshnessOn(pool.database, Object.fromEntries(slow), options);
      const counts = [];
      for (let round = 0; round < 10; round++) {
        await Promise.all(Array.from({ length: 20 }, () => freshness.load()));
        counts.push(await target.running("slow"));
      }
      expect(Math.max(...counts)).toBeOneOf([1, 2]);
      const mine = await Promise.all([pool.take(), pool.take()]);
      for (const connection of mine) connection.release();
      await expect.poll(() => target.running("slow"), PATIENT).toBe(0);
    });

    test("an exhausted pool gains no queue, and checks resume when it frees", async () => {
      const tables = HEALTHY.slice(0, 3);
      const { pool, seen } = watch(tables, { size: 2, wait: "1s", timeout: "1s" });
      const held = await Promise.all([pool.take(), pool.take()]);
      try {
        for (let round = 0; round < 4; round++) {
          for (const outcome of Object.values(await seen())) {
            expect(outcome).toBeOneOf(["checking", "timeout"]);
          }
          if (pool.waiting) expect(pool.waiting()).toBe(1);
        }
      } finally {
        for (const connection of held) connection.release();
      }
      await expect.poll(seen, PATIENT).toEqual(all(tables, NOON));
      for (const connection of await Promise.all([pool.take(), pool.take()])) connection.release();
    });

    test("connections that are cut during checks leave the app's pool whole", async () => {
      const { pool, seen } = watch(["healthy_0"], { size: 2 });
      for (let round = 0; round < 4; round++) {
        await expect.poll(seen, PATIENT).toEqual({ healthy_0: NOON });
        const slow = pool.database.query("SELECT * FROM slow", limits());
        const interrupted = slow.catch((error) => pool.database.classify(error));
        await expect.poll(() => target.running("slow"), PATIENT).toBe(1);
        await target.cut("slow");
        expect(await interrupted).toBe("unreachable");
        await expect.poll(() => target.running("slow"), PATIENT).toBe(0);
      }
      await expect.poll(seen, PATIENT).toEqual({ healthy_0: NOON });
      const both = () => Promise.all([pool.query("SELECT 1"), pool.query("SELECT 2")]);
      await expect.poll(both, PATIENT).toHaveLength(2);
      for (const connection of await Promise.all([pool.take(), pool.take()])) connection.release();
    });

    test("the app's queries do not line up behind a slow check", async () => {
      const { pool } = watch(["healthy_0"], { size: 2 });
      const slow = pool.database.query("SELECT * FROM slow", limits()).catch(() => {});
      await expect.poll(() => target.running("slow"), PATIENT).toBe(1);
      await Promise.all(Array.from({ length: 6 }, () => pool.query("SELECT 1")));
      expect(await target.running("slow")).toBe(1);
      await target.cut("slow");
      await slow;
    });

    test("a wrong password is unreachable, and is logged without the password", async () => {
      const { seen, logged } = watch(["healthy_0"], { url: as({ password: "wrong-pw" }) });
      expect(await seen()).toEqual({ healthy_0: "unreachable" });
      expect(String(logged.mock.calls)).toMatch(/authentication failed|Access denied/);
    });

    testRefusedLogin(() => watch([], { url: as({ password: "wrong-pw" }) }).pool.database);

    test("a black hole ends in a failure, and checks recover on new connections", async () => {
      const proxy = await startProxy(target.server().port);
      const url = withPort(target.server().url, proxy.port);
      const tables = HEALTHY.slice(0, 3);
      const { seen } = watch(tables, { url, size: 2, wait: "1s", timeout: "2s" });
      onTestFinished(() => proxy.stop());
      await expect.poll(seen, PATIENT).toEqual(all(tables, NOON));

      proxy.blackHole();
      // The last reading stands until the first check has failed.
      await expect.poll(async () => Object.values(await seen()), PATIENT).not.toContain(NOON);
      // Long enough to hang in a connect.
      for (let round = 0; round < 4; round++) {
        for (const outcome of Object.values(await seen())) {
          expect(outcome).toBeOneOf(["checking", "timeout", "unreachable"]);
        }
        expect(proxy.openConnections()).toBeLessThanOrEqual(3);
      }
      proxy.heal();
      await expect.poll(seen, PATIENT).toEqual(all(tables, NOON));
    });

    test("a connection that goes silent is dropped soon after the statement's limit", async () => {
      const proxy = await startProxy(target.server().port);
      const { pool } = watch(["healthy_0"], { url: withPort(target.server().url, proxy.port) });
      onTestFinished(() => proxy.stop());
      await pool.database.query("SELECT 1", limits());
      proxy.blackHole();
      proxy.heal();
      const silent = pool.database.query("SELECT 1", limits({ timeoutMs: 1 }));
      expect(await silent.catch((error) => pool.database.classify(error))).toBe("unreachable");
      expect(await pool.database.query("SELECT 1", limits())).toEqual([["1"]]);
    });

    test("a killed server keeps the last reading as unknown, and is read when it is back", async () => {
      const { pool, freshness, seen } = watch(HEALTHY, { now: () => Date.parse(NOON) });
      expect((await freshness.load()).status).toBe("fresh");
      const slow = pool.database.query("SELECT * FROM slow", limits());
      const interrupted = slow.catch((error) => pool.database.classify(error));
      await expect.poll(() => target.running("slow"), PATIENT).toBe(1);
      // One connection is busy and another is idle when the server dies.
      await seen();
      await target.server().kill();
      try {
        expect(await interrupted).toBe("unreachable");
        for (const source of (await freshness.load()).sources) {
          expect(source).toMatchObject({ status: "unknown", asOf: NOON });
        }
        expect(await seen()).toEqual(all(HEALTHY, "unreachable"));
      } finally {
        await target.server().restart();
      }
      await expect.poll(seen, PATIENT).toEqual(all(HEALTHY, NOON));
    });
  });
}
