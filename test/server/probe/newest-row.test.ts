import { PGlite } from "@electric-sql/pglite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { readTenants } from "../../databases/suite/tenants.js";
import { instance, iso, memory, MINUTE, T0, watched } from "../support.js";
import { costly } from "./support.js";

const START = T0 / 1000;
const pglite = new PGlite();
afterAll(() => pglite.close());

const ENGINES = {
  Postgres: () => ({ database: postgres(pglite), sql: (text) => pglite.exec(text) }),
  SQLite() {
    const { db, database } = memory();
    return { database, sql: async (text) => db.exec(text) };
  },
};

describe.each(Object.entries(ENGINES))("a large table with no index, on %s", (_, connect) => {
  const engine = connect();
  beforeAll(() =>
    engine.sql(`CREATE TABLE old_rows AS
      WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 40000)
      SELECT id, 'a' AS org, 'eu' AS region, ${START - 100_000} + id AS at FROM n`),
  );

  const insert = (at, org = "a") =>
    engine.sql(`INSERT INTO source VALUES (0, '${org}', 'eu', ${START + at})`);

  /** After routine checks that saw rows at 0 and at 10 seconds. */
  async function started(options = {}, tenants = [undefined]) {
    await engine.sql("DROP TABLE IF EXISTS source; CREATE TABLE source AS SELECT * FROM old_rows");
    // A mark may put a check off, which is not the matter here.
    const database = watched(costly({ ...engine.database, writeMarks: undefined }));
    const sources = { source: { sla: "2d", column: "at", ...options } };
    const { freshness, clock } = instance({ database, sources, wait: "30s" });
    async function check() {
      clock.now += 2 * MINUTE;
      const snapshots = await Promise.all(tenants.map((tenant) => freshness.load({ tenant })));
      return snapshots.map(
        ({ sources: [{ asOf, problem }] }) => problem?.reason ?? Date.parse(asOf) / 1000 - START,
      );
    }
    for (const at of [0, 10]) {
      for (const tenant of tenants) await insert(at, tenant);
      await check();
    }
    return Object.assign(check, { statements: database.statements });
  }

  test.each([
    ["an old row's time is updated", `UPDATE source SET at = ${START + 50} WHERE id = 1`, 50],
    ["the newest row is deleted", `DELETE FROM source WHERE at = ${START + 10}`, 0],
    ["the newest rows are set back", `UPDATE source SET at = ${START - 5} WHERE id = 0`, -5],
    ["the table is emptied", "DELETE FROM source", "no-rows"],
    [
      "an older table takes its place",
      "DROP TABLE source; CREATE TABLE source AS SELECT * FROM old_rows",
      -60_000,
    ],
    [
      "the column becomes text",
      `DROP TABLE source; CREATE TABLE source AS SELECT '${iso(T0 + 70_000)}' AS at`,
      70,
    ],
  ])("the next check is exact when %s", async (_when, change, expected) => {
    const check = await started();
    await engine.sql(change);
    expect(await check()).toEqual([expected]);
  });

  test("a row in the space that a vacuum has freed is seen at the next check", async () => {
    const check = await started();
    await engine.sql("DELETE FROM source WHERE id BETWEEN 1 AND 5000");
    await engine.sql("VACUUM");
    await insert(50);
    expect(await check()).toEqual([50]);
  });

  test("a costly check is bounded by the last newest time, so that partitions are skipped", async () => {
    const check = await started();
    check.statements.length = 0;
    await insert(20);
    expect(await check()).toEqual([20]);
    expect(check.statements).toEqual([expect.stringContaining(`>= ${START + 10}`)]);
  });

  test("with minRows, older rows count again when too few recent ones are left", async () => {
    const check = await started({ minRows: 2 });
    await insert(20);
    expect(await check()).toEqual([10]);
    await engine.sql(`DELETE FROM source WHERE at IN (${START}, ${START + 10})`);
    expect(await check()).toEqual([-60_000]);
  });

  test("one tenant's rows can go while another's arrive", async () => {
    const check = await started({ tenantColumn: "org" }, ["a", "b"]);
    await engine.sql("DELETE FROM source WHERE id = 0 AND org = 'a'");
    await insert(20, "b");
    expect(await check()).toEqual([-60_000, 20]);
  });

  test("a new group that is late is seen at once, wherever its rows are", async () => {
    const check = await started({ by: "region" });
    await engine.sql("UPDATE source SET region = 'us' WHERE id = 1");
    expect(await check()).toEqual([-99_999]);
  });
});

describe.each(["", "TEXT", "DATETIME", "INTEGER"])(
  "a SQLite column of type %j in two forms",
  (type) => {
    const [recent, old] = [T0 - 4 * MINUTE, T0 - 30 * 24 * 60 * MINUTE];

    test.each([
      ["an epoch after ISO text", `'${iso(old)}'`, recent],
      ["an epoch beside a default", "'1900-01-01 00:00:00'", recent],
      ["ISO text after an epoch", `'${iso(recent)}'`, old],
    ])("gives its latest time: %s", async (_, text, epoch) => {
      const { db, database } = memory(`CREATE TABLE t (org TEXT, at ${type});
      INSERT INTO t VALUES ('a', ${text}), ('a', ${epoch}), ('b', ${old})`);
      const source = { table: "t", column: "at" };
      for (const index of ["SELECT 1", "CREATE INDEX t_at ON t (org, at)"]) {
        db.exec(index);
        const { only } = instance({ database, sources: { t: { ...source, sla: "1h" } } });
        expect(await only("t")).toMatchObject({ status: "fresh", asOf: iso(recent) });
        const found = await readTenants(database, { ...source, tenantColumn: "org" }, ["a", "b"]);
        expect(found).toEqual({ a: iso(recent), b: iso(old) });
      }
    });
  },
);

test.each([{ by: "org" }, { tenantColumn: "org" }])(
  "an engine that refuses a seek is asked by GROUP BY from then on: %j",
  async (shape) => {
    await pglite.exec(`DROP TABLE IF EXISTS sharded; CREATE TABLE sharded AS
      SELECT org, ${START} AS at FROM unnest('{a,b}'::text[]) org; CREATE INDEX ON sharded (org, at)`);
    let refusals = 0;
    const inner = postgres(pglite);
    // As Citus does on a distributed table.
    const query = async (sql, limits) => {
      if (!/RECURSIVE|\(VALUES/.test(sql)) return inner.query(sql, limits);
      refusals++;
      throw Object.assign(new Error("not supported in distributed queries"), { code: "0A000" });
    };
    const sources = { sharded: { sla: "2h", column: "at", ...shape } };
    const { freshness, clock } = instance({ database: { ...inner, query }, sources, wait: "30s" });
    for (let round = 0; round < 2; round++, clock.now += MINUTE) {
      const snapshots = await Promise.all(["a", "b"].map((tenant) => freshness.load({ tenant })));
      const checked = { asOf: iso(T0), measuredAt: iso(clock.now), problem: null };
      expect(snapshots.map(({ sources: [one] }) => one)).toMatchObject([checked, checked]);
    }
    expect(refusals).toBe(1);
  },
);

test("a load time that is the clock is no sync", async () => {
  await pglite.exec(
    `CREATE VIEW always_loaded AS SELECT to_timestamp(${START}) AS at, now() AS loaded`,
  );
  const { database } = memory(
    `CREATE VIEW always_loaded AS SELECT ${START} AS at, datetime('now') AS loaded`,
  );
  for (const one of [postgres(pglite), database]) {
    const source = { sla: "1h", column: "at", loadedAtColumn: "loaded", quietFor: null };
    const { only } = instance({
      database: one,
      sources: { always_loaded: source },
      now: Date.now,
      wait: "30s",
    });
    expect((await only("always_loaded")).problem?.reason).toBe("query-time");
  }
});
