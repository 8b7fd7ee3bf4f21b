import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import OldestDatabase from "libsql-oldest";
import { expect, onTestFinished, test } from "vitest";
import { sqlite } from "../../packages/databases/sqlite/index.js";
import { testAppTransaction } from "./suite/app-transaction.js";
import { SQLITE } from "./suite/dialects.js";
import { freshnessOn, limits, NOON, read } from "./suite/engine.js";
import { describeEngine } from "./suite/index.js";

async function connect(Release = Database) {
  const db = new Release(":memory:");
  db.defaultSafeIntegers(true);
  return { database: sqlite(db), sql: async (text) => db.exec(text), close: () => db.close() };
}

describeEngine("SQLite", SQLITE, connect, { more: (engine) => testAppTransaction(engine) });

describeEngine("the oldest libsql", SQLITE, () => connect(OldestDatabase), {
  more: testAppTransaction,
});

function twoConnections() {
  const folder = mkdtempSync(join(tmpdir(), "freshness-sqlite-"));
  // A wait that would outlast the test, were it in force.
  const [db, other] = [0, 1].map(() => new Database(join(folder, "app.db"), { timeout: 60_000 }));
  onTestFinished(() => {
    db.close();
    other.close();
    rmSync(folder, { recursive: true });
  });
  db.exec(`CREATE TABLE orders (at TEXT); INSERT INTO orders VALUES ('${NOON}')`);
  return { db, other };
}

test("a locked file does not block the process, and the app's busy timeout stays", async () => {
  const { db, other } = twoConnections();
  other.exec("BEGIN EXCLUSIVE");
  setTimeout(() => other.exec("COMMIT"), 200);
  expect(await read(sqlite(db), { orders: { column: "at" } })).toEqual({ orders: NOON });
  expect(db.prepare("PRAGMA busy_timeout").raw().get()).toEqual([60_000]);
  // This fails if one of the tries is still open.
  db.exec("DROP TABLE orders");
});

test("a write that met a lock leaves no lock of its own, and works afterwards", async () => {
  const { db, other } = twoConnections();
  const database = sqlite(db);
  const insert = "INSERT INTO orders VALUES ('b') RETURNING at";
  other.exec("BEGIN IMMEDIATE");
  for (const write of [
    () => database.query(insert, limits()),
    () => database.query("DELETE FROM orders", limits()),
    () => database.transact(["DELETE FROM orders"], limits()),
  ]) {
    expect(await write().catch((error) => database.classify(error))).toBe("locked");
  }
  other.exec("INSERT INTO orders VALUES ('a'); COMMIT");
  expect(await database.query(insert, limits())).toEqual([["b"]]);
  await database.transact(["INSERT INTO orders VALUES ('c')"], limits());
  expect(other.prepare("SELECT count(*) FROM orders").raw().get()).toEqual([4]);
});

test("a failed transaction leaves nothing behind", async () => {
  const { db } = twoConnections();
  const statements = ["DELETE FROM orders", "SELECT * FROM absent"];
  await expect(sqlite(db).transact(statements, limits())).rejects.toThrow("absent");
  expect(await read(sqlite(db), { orders: { column: "at" } })).toEqual({ orders: NOON });
});

test("auto finds a column that has no type, also through a view", async () => {
  const { database, sql } = await connect();
  await sql(`CREATE TABLE bare (updated_at); INSERT INTO bare VALUES ('${NOON}');
    CREATE VIEW seen AS SELECT * FROM bare`);
  const sources = { bare: { column: "auto" }, seen: { column: "auto" } };
  expect(await read(database, sources)).toEqual({ bare: NOON, seen: NOON });
});

test("a closed database is unreachable", async () => {
  const db = new Database(":memory:");
  const database = sqlite(db);
  db.close();
  expect(await read(database, { orders: { column: "at" } })).toEqual({ orders: "unreachable" });
});

test.each(["2026-06-15 08:00:00", "2026-06-15T21:00:00+09:00", 1781524800, 1781524800000])(
  "a backfill does not move the log back from %s",
  async (value) => {
    const { database, sql } = await connect();
    const sources = { orders: { timeZone: "America/New_York" } };
    const freshness = freshnessOn(database, sources);
    await freshness.setup();
    await sql(`INSERT INTO freshness_log VALUES ('orders', '${NOON}', '${value}')`);
    await freshness.record("orders", { asOf: "2026-06-15T11:00:00Z" });
    expect(await read(database, sources)).toEqual({ orders: NOON });
    await freshness.record("orders", { asOf: "2026-06-15T12:30:00Z" });
    expect(await read(database, sources)).toEqual({ orders: "2026-06-15T12:30:00.000Z" });
  },
);
