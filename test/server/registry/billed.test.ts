import { expect, test, vi } from "vitest";
import { HOUR, instance, memory, MINUTE, T0 } from "../support.js";

const DAY = 24 * HOUR;

/** Reads a daily table each minute for two days, on an engine that bills. Loads land at T0 + 18 h. */
async function readAllDay(sla, { hasCatalog = true, loads = true } = {}) {
  const { db, database } = memory(
    `CREATE TABLE daily (at); INSERT INTO daily VALUES (${T0 - 6 * HOUR})`,
  );
  let mark = 0;
  const changeMarks = vi.fn(async (tables) => tables.map(() => (hasCatalog ? `${mark}` : null)));
  const { only, clock } = instance({
    database: { ...database, billed: true, changeMarks },
    sources: { daily: { sla, column: "at" } },
    wait: "30s",
  });
  const statuses = new Set();
  let loadedAtMs = T0 - 6 * HOUR;
  let slowestMs = 0;
  let firstDay = 0;
  for (; clock.now < T0 + 2 * DAY; clock.now += MINUTE) {
    if (clock.now === T0 + DAY) firstDay = database.statements.length;
    if (loads && (clock.now - T0) % DAY === 18 * HOUR + 10 * MINUTE) {
      db.exec(`INSERT INTO daily VALUES (${(loadedAtMs = clock.now)})`);
      mark++;
    }
    const { status, asOf } = await only("daily");
    statuses.add(status);
    if (Date.parse(asOf) < loadedAtMs) slowestMs = Math.max(slowestMs, clock.now - loadedAtMs);
  }
  const mostInADay = Math.max(firstDay, database.statements.length - firstDay);
  return { statuses: [...statuses], mostInADay, slowestMs };
}

const CRON = { cron: "0 6 * * *", warnAfter: "2h" };

test.each([
  ["26h", true, 5 * MINUTE],
  [CRON, true, 5 * MINUTE],
  [CRON, false, 15 * MINUTE],
  ["26h", false, 4 * HOUR],
])(
  "a daily table under %j, catalog %s, costs at most 10 queries a day",
  async (sla, hasCatalog, withinMs) => {
    const { statuses, mostInADay, slowestMs } = await readAllDay(sla, { hasCatalog });
    expect(statuses).toEqual(["fresh"]);
    expect(mostInADay).toBeLessThanOrEqual(10);
    expect(slowestMs).toBeLessThanOrEqual(withinMs);
  },
);

test.each(["26h", CRON])(
  "one that stops under %j turns stale, and is asked with back-off",
  async (sla) => {
    const { statuses, mostInADay } = await readAllDay(sla, { loads: false });
    expect(statuses).toEqual(["fresh", "warning", "stale"]);
    expect(mostInADay).toBeLessThanOrEqual(10);
  },
);

test("a catalog only puts a check off: it does not advance measuredAt or clear a problem", async () => {
  const { db, database } = memory(
    `CREATE TABLE full (at); INSERT INTO full VALUES (${T0}); CREATE TABLE empty (at)`,
  );
  const changeMarks = vi.fn(async (tables) => tables.map(() => "same"));
  const { freshness, clock } = instance({
    database: { ...database, billed: true, changeMarks },
    defaults: { sla: "26h" },
    sources: { full: { column: "at" }, empty: { column: "at" } },
  });
  const { sources } = await freshness.load();
  db.exec("DROP TABLE empty");
  changeMarks.mockClear();
  clock.now += 30 * MINUTE;
  expect((await freshness.load()).sources).toEqual(sources);
  expect(changeMarks).toHaveBeenCalledOnce();
});

test.each([
  ["late", "stale", T0 - DAY],
  ["empty", "unknown", "NULL"],
])(
  "a mart built from a table that is still %s is %s, at no further query of that",
  async (_, status, at) => {
    const { db, database } = memory(
      `CREATE TABLE raw AS SELECT ${T0} AS at; CREATE TABLE mart AS SELECT ${T0} AS at`,
    );
    const marks = { raw: "0", mart: "0" };
    const { freshness, only, clock } = instance({
      database: {
        ...database,
        billed: true,
        changeMarks: async (tables) => tables.map(([name]) => marks[name]),
      },
      sources: {
        raw: { sla: "2h", column: "at" },
        mart: { sla: "26h", column: "at", dependsOn: "raw" },
      },
      wait: "30s",
    });
    async function load(table, value) {
      db.exec(`UPDATE ${table} SET at = ${value}`);
      marks[table] = "1";
      clock.now += 20 * MINUTE;
      return only(table);
    }
    await freshness.load();
    const { measuredAt } = await load("raw", at);
    expect(await load("mart", clock.now + MINUTE)).toMatchObject({
      status,
      upstream: { id: "raw" },
    });
    expect((await only("raw")).measuredAt).toBe(measuredAt);
  },
);
