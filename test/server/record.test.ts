import { expect, test } from "vitest";
import { HOUR, instance, iso, memory, MINUTE, T0 } from "./support.js";

async function logged(options = {}) {
  const { db, database } = memory("CREATE TABLE events (at TEXT, landed TEXT)");
  const sources = {
    orders: { sla: "2h" },
    events: { sla: "2h", column: "at", loadedAtColumn: "landed" },
  };
  const made = instance({ database, sources, ...options });
  await made.freshness.setup();
  return { ...made, db, database };
}

test("a load is visible to the next load, whatever is cached", async () => {
  const { freshness, only } = await logged();
  expect((await only("orders")).problem.reason).toBe("no-record");
  await freshness.record("orders", { asOf: new Date(T0 - MINUTE) });
  expect(await only("orders")).toMatchObject({
    status: "fresh",
    asOf: iso(T0 - MINUTE),
    lastLoadedAt: iso(T0),
  });
});

test("a backfill does not move the log back unless it replaces", async () => {
  const { freshness, clock } = await logged();
  await freshness.record("orders", { asOf: T0 });
  clock.now += MINUTE;
  expect(await freshness.record("orders", { asOf: T0 - 9 * HOUR })).toMatchObject({
    asOf: iso(T0),
    lastLoadedAt: iso(clock.now),
  });
  expect((await freshness.record("orders", { asOf: T0 - 9 * HOUR, replace: true })).status).toBe(
    "stale",
  );
});

test("a good load repairs a row from the future", async () => {
  const { freshness, db } = await logged();
  db.exec("INSERT INTO freshness_log VALUES ('orders', '2026-06-15', '2099-01-01')");
  expect((await freshness.record("orders", { asOf: T0 })).status).toBe("fresh");
});

test.each([
  ["orders", { asOf: iso(T0 + HOUR) }, "is in the future"],
  ["events", { asOf: iso(T0 + HOUR) }, "is in the future"],
  ["orders", { asOf: "03/04/2026" }, 'asOf: "03/04/2026" is not a time'],
  ["orders", { asOf: null }, "asOf: null is not a time"],
  ["orders", undefined, "asOf: is missing"],
  ["orders", { as_of: T0 }, 'did you mean "asOf"?'],
  ["order", { asOf: T0 }, '"order" is not a source; did you mean "orders"?'],
])("refuses a bad load and writes nothing (%#)", async (id, options, message) => {
  const { freshness, db } = await logged();
  await expect(freshness.record(id, options)).rejects.toThrow(message);
  expect(db.prepare("SELECT * FROM freshness_log").all()).toEqual([]);
});

test("a probed source is measured, and the pipeline's word is not taken for it", async () => {
  const { freshness, db } = await logged();
  db.exec("INSERT INTO events VALUES ('2026-06-15 01:00', '2026-06-15 02:00')");
  expect(await freshness.record("events", { asOf: T0 })).toMatchObject({
    status: "stale",
    lastLoadedAt: "2026-06-15T02:00:00.000Z",
  });
});

test("measuring changes neither the log nor lastLoadedAt", async () => {
  const { freshness, clock, db } = await logged();
  await freshness.record("orders", { asOf: T0 });
  const before = db.prepare("SELECT * FROM freshness_log").all();
  clock.now += HOUR;
  expect(await freshness.measure("orders")).toMatchObject({
    lastLoadedAt: iso(T0),
    measuredAt: iso(clock.now),
  });
  expect(db.prepare("SELECT * FROM freshness_log").all()).toEqual(before);
});

test("a write that fails rejects, without the driver's error or a password", async () => {
  const { freshness, database } = await logged();
  database.failure = () =>
    Promise.reject(Object.assign(new Error("no mysql://a:hunter2@db"), { password: "hunter2" }));
  const error = await freshness.record("orders", { asOf: T0 }).catch((thrown) => thrown);
  expect(error.message).toBe('record("orders") failed: no mysql://a:***@db');
  expect([error.cause, error.password]).toEqual([undefined, undefined]);
});

test("setup makes the log under its given name, and only where a source needs it", async () => {
  const tables = ({ db }) =>
    db.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all();
  expect(tables(await logged({ logTable: "loads" }))).toEqual(["events", "loads"]);
  expect(tables(await logged({ sources: { events: { sla: "1h", column: "at" } } }))).toEqual([
    "events",
  ]);
});

test("a hand-made log with two rows for a source is unknown for that source only", async () => {
  const { database } =
    memory(`CREATE TABLE freshness_log (table_name, updated_at, newest_record_ts);
    INSERT INTO freshness_log VALUES ('a', NULL, '${iso(T0)}'), ('a', NULL, '2020-01-01'), ('b', NULL, '${iso(T0)}')`);
  const sources = { a: { sla: "1h" }, b: { sla: "1h" }, alias: { sla: "1h", table: "b" } };
  expect((await instance({ database, sources }).freshness.load()).sources).toMatchObject([
    { status: "unknown", problem: { meaning: expect.stringContaining("several rows") } },
    { status: "fresh" },
    { status: "fresh" },
  ]);
});
