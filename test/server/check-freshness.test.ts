import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { checkFreshness } from "../../packages/server/index.js";
import { HOUR, memory, T0 } from "./support.js";

const TABLES = `CREATE TABLE orders (updated_at TEXT); CREATE TABLE empty (updated_at TEXT);
  INSERT INTO orders VALUES ('2026-06-15 10:00'), ('2026-06-15 11:00')`;
const rule = { tableName: "orders", toleranceMinutes: 60 };

beforeEach(() => vi.useFakeTimers({ now: T0, toFake: ["Date"] }));
afterEach(() => vi.useRealTimers());

test("is ok up to the tolerance, alerts past it, and counts nothing unasked", async () => {
  const { database } = memory(TABLES);
  expect(await checkFreshness(database, rule)).toStrictEqual({ status: "ok", lagMinutes: 60 });
  vi.setSystemTime(T0 + 1);
  expect(await checkFreshness(database, rule)).toStrictEqual({ status: "alert", lagMinutes: 60 });
  expect(database.statements.join()).not.toMatch(/count\(\*\) FROM `?orders/i);
  expect((await checkFreshness(database, { ...rule, countRows: true })).rowCount).toBe(2);
});

test("alerts for an empty table and fails for a missing one", async () => {
  const { database } = memory(TABLES);
  expect(
    await checkFreshness(database, { ...rule, tableName: "empty", countRows: true }),
  ).toMatchObject({
    status: "alert",
    lagMinutes: null,
    rowCount: 0,
  });
  expect(await checkFreshness(database, { ...rule, timestampColumn: "nope" })).toMatchObject({
    status: "failed",
    error: expect.stringContaining("nope"),
  });
});

test("takes a whole FreshGuard rule, but no misspelt key", async () => {
  const { database } = memory(TABLES);
  const rest = {
    id: "1",
    name: "Orders",
    sourceId: "db",
    ruleType: "freshness",
    checkIntervalMinutes: 5,
    isActive: true,
    createdAt: new Date(),
    updatedAt: new Date(),
  };
  expect((await checkFreshness(database, { ...rule, ...rest })).status).toBe("ok");
  await expect(checkFreshness(database, { ...rule, tolerance: 1 })).rejects.toThrow(
    "rule.tolerance: is not an option",
  );
  await expect(checkFreshness(database, { tableName: "orders" })).rejects.toThrow(
    "rule.toleranceMinutes: is missing",
  );
});

test("records history in a store, and does not pass off a stored reading as its own", async () => {
  const { database, db } = memory(TABLES);
  const store = memory();
  await checkFreshness(database, rule, store.database);
  db.exec("DROP TABLE orders");
  vi.setSystemTime(T0 + HOUR);
  expect(await checkFreshness(database, rule, store.database)).toMatchObject({
    status: "failed",
    lagMinutes: null,
  });
  expect(
    store.db
      .prepare("SELECT source_id AS source, reason FROM freshness_history ORDER BY from_ms")
      .all(),
  ).toEqual([
    { source: "orders", reason: null },
    { source: "orders", reason: "not-found" },
  ]);
});
