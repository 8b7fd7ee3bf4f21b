import { PGlite } from "@electric-sql/pglite";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { postgres } from "../../packages/databases/postgres/index.js";
import { instance, memory, MINUTE, T0 } from "../server/support.js";
import { checkerOf, costly } from "./support.js";

const START = T0 / 1000;

const ENGINES = {
  async Postgres() {
    const pglite = new PGlite();
    return {
      database: postgres(pglite),
      sql: (text) => pglite.exec(text),
      close: () => pglite.close(),
    };
  },
  async SQLite() {
    const { db, database } = memory();
    return { database, sql: async (text) => db.exec(text), close: () => db.close() };
  },
};

describe.each(Object.entries(ENGINES))("a large table with no index, on %s", (_, connect) => {
  let engine;
  beforeAll(async () => {
    engine = await connect();
    await engine.sql(`CREATE TABLE old_rows AS
      WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 40000)
      SELECT id, 'a' AS org, 'eu' AS region, ${START - 100_000} + id AS at, ${START - 100_000} + id AS loaded FROM n`);
  });
  afterAll(() => engine.close());

  const reset = () =>
    engine.sql("DROP TABLE IF EXISTS source; CREATE TABLE source AS SELECT * FROM old_rows");
  const insert = (at, org = "a", region = "eu") =>
    engine.sql(
      `INSERT INTO source VALUES (0, '${org}', '${region}', ${START + at}, ${START + at})`,
    );
  const seen = ({ asOf, isPartial, problem }) =>
    problem?.reason ?? [asOf && Number(asOf) - START, isPartial ? "partial" : "exact"];

  /** After a whole check and a partial one, with witnesses at 0 and 10 seconds. */
  async function started(options = {}) {
    await reset();
    await insert(0);
    const { check } = checkerOf(costly(engine.database), { column: "at", ...options });
    await check();
    await insert(10);
    expect(await check("new-rows")).toMatchObject({ isPartial: true });
    return check;
  }

  test("appended rows are found by a look at new rows, in whatever order they came", async () => {
    const check = await started();
    await insert(30);
    await engine.sql("INSERT INTO source SELECT * FROM old_rows");
    expect(seen(await check("new-rows"))).toEqual([30, "partial"]);
  });

  test("a row updated in place can wait for the whole look, which never misses it", async () => {
    const check = await started();
    await engine.sql("DELETE FROM source WHERE id BETWEEN 2 AND 20");
    await engine.sql("VACUUM");
    await engine.sql(`UPDATE source SET at = ${START + 50} WHERE id = 1`);
    expect([10, 50]).toContain(seen(await check("new-rows"))[0]);
    expect(seen(await check("whole"))).toEqual([50, "exact"]);
    expect(seen(await check("new-rows"))[0]).toBe(50);
  });

  test.each([
    ["the witness is deleted", `DELETE FROM source WHERE at = ${START + 10}`, 0],
    ["the witness is set back", `UPDATE source SET at = ${START - 5} WHERE id = 0`, -5],
    ["the table is emptied", "DELETE FROM source", null],
    [
      "an older table takes its place",
      "DROP TABLE source; CREATE TABLE source AS SELECT * FROM old_rows",
      -60_000,
    ],
    [
      "a small, newer one does",
      `DROP TABLE source; CREATE TABLE source AS SELECT ${START + 70} AS at`,
      70,
    ],
  ])("every row counts again when %s", async (_when, change, asOf) => {
    const check = await started();
    await engine.sql(change);
    expect(seen(await check("new-rows"))).toEqual([asOf, "exact"]);
  });

  test("a view can take the table's place", async ({ onTestFinished }) => {
    const check = await started();
    await engine.sql("DROP TABLE source; CREATE VIEW source AS SELECT * FROM old_rows");
    onTestFinished(() => engine.sql("DROP VIEW source"));
    expect(seen(await check("new-rows"))).toEqual([-60_000, "exact"]);
  });

  test("a vacuum that moves the witness does not lose it", async () => {
    const check = await started();
    await engine.sql("DELETE FROM source WHERE id BETWEEN 1 AND 30000");
    await engine.sql(engine.database.engine === "postgres" ? "VACUUM FULL source" : "VACUUM");
    expect(seen(await check("new-rows"))[0]).toBe(10);
    await insert(20);
    expect(seen(await check("new-rows"))).toEqual([20, "partial"]);
  });

  test("minRows needs that many witnesses", async () => {
    const check = await started({ minRows: 2, loadedAtColumn: "loaded" });
    await insert(20);
    const finding = await check("new-rows");
    expect([...seen(finding), Number(finding.lastLoadedAt) - START]).toEqual([10, "partial", 20]);
    await engine.sql(`DELETE FROM source WHERE at IN (${START}, ${START + 10})`);
    expect(seen(await check("new-rows"))).toEqual([-60_000, "exact"]);
  });

  test("each tenant needs witnesses of its own", async () => {
    await reset();
    await Promise.all([insert(0, "a"), insert(0, "b")]);
    const { checkAll } = checkerOf(costly(engine.database), { column: "at", tenantColumn: "org" });
    await checkAll("whole", ["a", "b"]);
    await engine.sql("DELETE FROM source WHERE id = 0 AND org = 'a'");
    await insert(10, "b");
    expect((await checkAll("new-rows", ["a", "b"])).map(seen)).toEqual([
      [-60_000, "exact"],
      [10, "partial"],
    ]);
  });

  test("a new group that is late is seen at once, wherever its rows are", async () => {
    await reset();
    const { check } = checkerOf(costly(engine.database), { column: "at", by: "region" });
    await check();
    await engine.sql("UPDATE source SET region = 'us' WHERE id = 1");
    expect((await check("new-rows")).groups).toHaveLength(2);
  });

  test("with an index, every check is exact", async () => {
    await reset();
    await engine.sql("CREATE INDEX source_at ON source (at)");
    const { check } = checkerOf(costly(engine.database), { column: "at" });
    await check();
    expect(seen(await check("new-rows"))).toEqual([-60_000, "exact"]);
  });

  test("the saving check and the whole one agree on status, and its age is never lower", async () => {
    const step = fc.record({
      change: fc.constantFrom("append", "append", "update", "delete", "set back", "none"),
      region: fc.constantFrom("eu", "us"),
      ageMinutes: fc.constantFrom(0, 30, 200),
      minutes: fc.constantFrom(1, 20, 50),
    });
    const options = fc.constantFrom(
      {},
      { minRows: 2 },
      { by: "region", expectGroups: ["eu", "us"] },
    );
    const database = costly(engine.database);
    let savings = 0;
    const property = fc.asyncProperty(
      options,
      fc.array(step, { minLength: 8, maxLength: 8 }),
      async (given, steps) => {
        await reset();
        for (const region of ["eu", "us"]) await insert(0, "a", region);
        const source = { sla: "2h", column: "at", ...given };
        const query = (sql, limits) => {
          if (sql.includes(`${database.rowOrder.column} >=`)) savings++;
          return database.query(sql, limits);
        };
        const saving = instance({
          database: { ...database, query },
          sources: { source },
          wait: "30s",
        });
        for (const [n, { change, region, ageMinutes, minutes }] of steps.entries()) {
          const at = saving.clock.now / 1000 - 60 * ageMinutes;
          const isNewest = `region = '${region}' AND at = (SELECT max(at) FROM source WHERE region = '${region}')`;
          if (change === "append") await insert(at - START, "a", region);
          if (change === "update")
            await engine.sql(
              `UPDATE source SET at = ${at}, region = '${region}' WHERE id = ${n + 1}`,
            );
          if (change === "delete") await engine.sql(`DELETE FROM source WHERE ${isNewest}`);
          if (change === "set back")
            await engine.sql(`UPDATE source SET at = at - 9000 WHERE ${isNewest}`);
          saving.clock.now += minutes * MINUTE;
          const saved = await saving.only("source");
          const whole = await instance(
            { database, sources: { source }, wait: "30s" },
            saving.clock,
          ).only("source");
          expect(saved.status).toBe(whole.status);
          expect(Date.parse(saved.asOf) > Date.parse(whole.asOf)).toBe(false);
        }
      },
    );
    await fc.assert(property, { seed: 14, numRuns: 8 });
    expect(savings).toBeGreaterThan(10);
  });
});

test("an instance whose own witness is old does not undo a newer row that another found", async () => {
  const { db, database } = memory(`CREATE TABLE source AS
    WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 40000)
    SELECT id, ${START - 40_000} + id AS at FROM n`);
  const options = {
    database: costly(database),
    store: memory().database,
    sources: { source: { sla: "2h", column: "at" } },
    wait: "30s",
  };
  const clock = { now: T0 };
  const [first, second] = [instance(options, clock), instance(options, clock)];
  await first.freshness.setup();
  await first.only("source");
  clock.now += 180 * MINUTE;
  db.exec(`UPDATE source SET at = ${clock.now / 1000} WHERE id = 1`);
  const { asOf } = await second.only("source");
  clock.now += MINUTE;
  expect(await first.only("source")).toMatchObject({ status: "fresh", asOf });
});
