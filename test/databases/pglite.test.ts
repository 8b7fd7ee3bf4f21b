import { PGlite, types } from "@electric-sql/pglite";
import { PGlite as OldestPGlite } from "pglite-oldest";
import { expect, test } from "vitest";
import { postgres } from "../../packages/databases/postgres/index.js";
import { testAppTransaction } from "./suite/app-transaction.js";
import { POSTGRES } from "./suite/dialects.js";
import { limits, NOON, read } from "./suite/engine.js";
import { describeEngine } from "./suite/index.js";
import { testSessionZone } from "./suite/session-zone.js";

async function connect(Release = PGlite) {
  const pglite = new Release({ parsers: { [types.TEXT]: () => "the app's own parser" } });
  await pglite.exec("SET TimeZone = 'Asia/Kolkata'; SET DateStyle = 'SQL, DMY'");
  return {
    database: postgres(pglite),
    sql: (text) => pglite.exec(text),
    close: () => pglite.close(),
  };
}

describeEngine("the oldest PGlite", POSTGRES, () => connect(OldestPGlite), {
  parts: ["log"],
  more: testAppTransaction,
});

describeEngine("PGlite", POSTGRES, connect, {
  more(engine) {
    testAppTransaction(engine);
    testSessionZone(engine);

    test("a source's query is worked out once for a check", async () => {
      await engine.sql(`SET test.calls = 0;
        CREATE FUNCTION counted() RETURNS timestamptz STABLE LANGUAGE plpgsql AS $$ BEGIN
          PERFORM set_config('test.calls', (current_setting('test.calls')::int + 1)::text, false);
          RETURN '${NOON}';
        END $$`);
      const counted = { query: "SELECT counted()", timeZone: "Asia/Kolkata" };
      expect(await read(engine.database, { a: counted })).toEqual({
        a: NOON,
      });
      const calls = await engine.database.query("SELECT current_setting('test.calls')", limits());
      expect(calls).toEqual([["1"]]);
      await read(engine.database, {
        a: counted,
        b: { query: `SELECT '${NOON}'` },
      });
      expect(await engine.database.query("SELECT current_setting('test.calls')", limits())).toEqual(
        [["2"]],
      );
    });

    test("infinity is never fresh, and a domain reads as its base type", async () => {
      await engine.sql(`CREATE DOMAIN moment AS timestamptz;
        CREATE TABLE ends AS SELECT 'infinity'::timestamptz AS late, '-infinity'::date AS early,
          '${NOON}'::moment AS loaded_at`);
      const of = (column) => ({ table: "ends", column });
      expect(
        await read(engine.database, { late: of("late"), early: of("early"), auto: of("auto") }),
      ).toEqual({ late: "future-timestamp", early: "no-rows", auto: NOON });
    });

    test("an index that cannot answer max() does not count, and partitions are not listed", async () => {
      await engine.sql(`CREATE TABLE parts (a date, b date, c date, d date) PARTITION BY RANGE (a);
        CREATE TABLE parts_rest PARTITION OF parts DEFAULT;
        CREATE INDEX ON parts (a DESC); CREATE INDEX ON parts USING brin (b);
        CREATE INDEX ON parts USING hash (c); CREATE INDEX ON parts (d) WHERE a IS NULL`);
      const run = (sql) => engine.database.query(sql, limits());
      const columns = await engine.database.catalog.columns(run, ["parts"]);
      expect(columns.map(({ indexed }) => indexed)).toEqual([true, false, false, false]);
      const names = (await engine.database.catalog.tables(run)).map(({ name }) => name[0]);
      expect(names.filter((name) => name.startsWith("parts"))).toEqual(["parts"]);
    });

    test("a failed transaction leaves nothing behind", async () => {
      const statements = ["CREATE TABLE half (a int) -- first", "SELECT * FROM absent"];
      await expect(engine.database.transact(statements, limits())).rejects.toThrow("absent");
      expect(await engine.database.query("SELECT to_regclass('half')", limits())).toEqual([[null]]);
    });
  },
});
