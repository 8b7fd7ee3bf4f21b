import { beforeAll, expect, test } from "vitest";
import { createTable, freshnessOn, recording, type Engine } from "./engine.js";
import { at, iso, withAndWithout } from "./tenants.js";

export function describeChanges(engine: Engine) {
  const { dialect } = engine;
  /** A mark trails its write, and has tests of its own. With `billed`, a check skips old rows. */
  const unmarked = (billed = false) => ({
    ...engine.database,
    writeMarks: undefined,
    changeMarks: undefined,
    billed,
  });

  beforeAll(async () => {
    const columns = { org: "text", region: "text", sent_at: "instant" } as const;
    await createTable(engine, "chunks", columns, [
      ["a", "eu", at(9)],
      ["a", "eu", at(12)],
      ["a", "eu", at(12)],
      ["b", "eu", at(12)],
      ["b", "eu", at(12)],
    ]);
    await createTable(engine, "runs", { org: "text", status: "text", ended_at: "instant" }, [
      ["a", "ok", at(17)],
      ["b", "ok", at(9)],
      ["b", "failed", at(16)],
      ["c", "failed", at(15)],
    ]);
  });

  const chunks = { table: "chunks", column: "sent_at" };
  const tenantColumn = "org";
  const add = (org: string) =>
    engine.sql(`INSERT INTO chunks VALUES ('${org}', 'eu', ${dialect.instant(at(12))})`);
  const indexes = ["sent_at", "region, sent_at", "org, sent_at", "org, region, sent_at"];

  withAndWithout(
    engine,
    indexes.map((columns) => `chunks (${columns})`),
    () => {
      const shapes = [{}, { minRows: 2 }, { by: "region" }, { by: "region", expectGroups: ["eu"] }];

      test.each(shapes)("revision follows further rows at the newest time: %j", async (shape) => {
        const sources = {
          all: { ...chunks, ...shape },
          own: { ...chunks, ...shape, tenantColumn },
        };
        const running = freshnessOn(unmarked(true), sources);
        async function revisions() {
          const started = freshnessOn(unmarked(), sources);
          const [a] = await Promise.all(["a", "b"].map((tenant) => started.load({ tenant })));
          const cold = a.sources.map(({ revision }) => revision);
          const all = await running.measure("all");
          const own = await running.measure("own", { tenant: "a" });
          expect([all.asOf, own.asOf]).toEqual([iso(12), iso(12)]);
          // Whichever instance asks, for one tenant or for several, and for all rows or the recent.
          expect([all.revision, own.revision]).toEqual(cold);
          return cold;
        }
        const [all, own] = await revisions();
        await add("b");
        const afterOther = await revisions();
        expect([afterOther[0] === all, afterOther[1] === own]).toEqual([false, true]);
        await add("a");
        expect((await revisions())[1]).not.toBe(own);
      });
    },
  );

  const sync = { table: "runs", column: "ended_at", where: "status = 'ok'" };
  const failedAt = "CASE WHEN status = 'failed' THEN ended_at ELSE NULL END";

  withAndWithout(engine, ["runs (org, ended_at)"], () => {
    test("failedAt is read without where, for each tenant, and where no run has succeeded", async () => {
      const sources = {
        sync: { ...sync, failedAt, tenantColumn, timeZone: "Asia/Tokyo" },
        shared: { ...sync, failedAt, where: "status = 'ok' AND org = 'b'" },
      };
      const expected = { a: [iso(17), undefined], b: [iso(9), iso(16)], c: [null, iso(15)] };
      for (const tenants of [["a", "b", "c"], ["c"]]) {
        const freshness = freshnessOn(engine.database, sources);
        const snapshots = await Promise.all(tenants.map((tenant) => freshness.load({ tenant })));
        expect(snapshots.map(({ sources: [one] }) => [one.asOf, one.failedAt])).toEqual(
          tenants.map((tenant) => expected[tenant]),
        );
        expect(snapshots[0].sources[1]).toMatchObject({ asOf: iso(9), failedAt: iso(16) });
      }
    });
  });

  test.for([{}, { tenantColumn }])(
    "a sync and its table are read in one statement: %j",
    async (shape, { skip }) => {
      skip(
        !engine.database.asText && engine.database.probing !== "single",
        "the engine sends a statement for each source",
      );
      const { database, statements } = recording(engine.database);
      const freshness = freshnessOn(
        database,
        {
          sync: { ...sync, ...shape, timeZone: "Asia/Tokyo" },
          quiet: { ...chunks, ...shape, timeZone: "Asia/Tokyo", syncedBy: "sync", quietFor: "7d" },
        },
        { wait: "5s" },
      );
      const [a] = await Promise.all(
        ["a", "b"].map((tenant) => freshness.load({ tenant }, { wait: "60s" })),
      );
      expect(a.sources[1]).toMatchObject({ status: "fresh", asOf: iso(12), syncedAt: iso(17) });
      // Times that are text take further looks, for other forms.
      const reads = statements.filter((sql) => sql.includes("fk_branch") && !sql.includes("____"));
      expect(reads.filter((sql) => !/NOT \(.* LIKE /s.test(sql))).toHaveLength(1);
    },
  );
}
