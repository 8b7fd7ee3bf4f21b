import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createTable, freshnessOn, NOON, NOW, outcomes, type Engine } from "./engine.js";

const ELEVEN = "2026-06-15T11:00:00.000Z";

/** The engine's statement in the docs, as written and as its comment changes it. */
function documented(name: string) {
  const page = readFileSync(
    new URL("../../../docs/guides/record-loads.md", import.meta.url),
    "utf8",
  );
  const [, , withZone, statement] = [
    ...page.matchAll(/```sql\n-- (.*)\n-- For a column without a zone: (.*)\n([^`]*)```/g),
  ].find(([, engines]) => engines.split(", ").includes(name));
  return { instant: statement, local: statement.replace("max(updated_at)", withZone) };
}

export function describeLog(engine: Engine) {
  /** Through a new server object, so that the answer comes from the table. */
  const stored = (sources, options = {}) => freshnessOn(engine.database, sources, options).load();

  test("setup makes the log, can be repeated, and record fills it", async () => {
    const sources = { odd: { table: ["it's \\ 注文"] }, waiting: {} };
    const options = { logTable: "Made Log" };
    const freshness = freshnessOn(engine.database, sources, options);
    expect((await stored(sources, options)).status).toBe("unknown");
    await freshness.setup();
    await freshness.record("odd", { asOf: NOON });
    await freshness.setup();
    expect((await stored(sources, options)).sources).toMatchObject([
      { asOf: NOON, lastLoadedAt: NOW },
      { asOf: null, problem: { reason: "no-record" } },
    ]);
  });

  test.each(["instant", "local", "text"] as const)(
    "a hand-made log of %s columns moves forward, and back only when told",
    async (kind) => {
      const { types, hasKeys } = engine.dialect;
      const logTable = `log_${kind}`;
      await engine.sql(
        `CREATE TABLE ${logTable} (table_name ${types.text} ${hasKeys === false ? "" : "PRIMARY KEY"},
         updated_at ${types[kind]}, newest_record_ts ${types[kind]})`,
      );
      const sources = { orders: { timeZone: "America/New_York" } };
      const after = async (load, options = {}) => {
        const freshness = freshnessOn(engine.database, sources, { logTable, ...options });
        await freshness.record("orders", load);
        return (await stored(sources, { logTable })).sources[0];
      };
      expect(await after({ asOf: ELEVEN })).toMatchObject({ asOf: ELEVEN, lastLoadedAt: NOW });
      expect(await after({ asOf: NOON })).toMatchObject({ asOf: NOON });
      expect(await after({ asOf: ELEVEN })).toMatchObject({ asOf: NOON });
      expect(await after({ asOf: ELEVEN, replace: true })).toMatchObject({ asOf: ELEVEN });

      const tomorrow = "2026-06-16T18:00:00.000Z";
      const wrong = await after({ asOf: tomorrow }, { now: () => Date.parse(tomorrow) });
      expect(wrong.problem?.reason).toBe("future-timestamp");
      expect(await after({ asOf: NOON })).toMatchObject({ asOf: NOON });
    },
  );

  if (engine.dialect.lacks?.includes("documented-log")) return;

  test.each(["instant", "local"] as const)(
    "the statement in the docs writes the log from a column of kind %s",
    async (kind) => {
      const sources = { orders: { timeZone: "Europe/Berlin" } };
      await freshnessOn(engine.database, sources).setup();
      await engine.sql("DELETE FROM freshness_log");
      for (const hour of ["11", "12"]) {
        await engine.sql("DROP TABLE IF EXISTS orders");
        await createTable(engine, "orders", { updated_at: kind }, [[`2020-06-15 ${hour}:00:00`]]);
        const startedMs = Date.now();
        await engine.sql(documented(engine.dialect.name)[kind]);
        const snapshot = await stored(sources, { now: Date.now });
        expect(outcomes(snapshot)).toEqual({ orders: `2020-06-15T${hour}:00:00.000Z` });
        const loadedMs = Date.parse(snapshot.sources[0].lastLoadedAt);
        expect(Math.abs(loadedMs - startedMs)).toBeLessThan(60_000);
      }
    },
  );
}
