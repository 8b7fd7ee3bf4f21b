import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { createTable, freshnessOn, limits, NOON, read, recording, type Engine } from "./engine.js";

const ODD_NAMES = [
  "MixedCase",
  "select",
  "two words",
  `it's "so" \`odd\``,
  "back\\slash",
  "a.b",
  "x; -- $1 ? :y $&",
  "注文",
];

export function describeSources(engine: Engine) {
  const run = (sql) => engine.database.query(sql, limits());
  const { lacks = [], names = /./ } = engine.dialect;
  const oddNames = ODD_NAMES.filter((name) => names.test(name));
  const otherSide = names.test("other-side?") ? "other side" : "other_side";

  beforeAll(async () => {
    await createTable(
      engine,
      "events",
      { region: "text", happened_at: "instant", loaded_at: "instant", expires_at: "instant" },
      [
        ["eu", "2026-06-15 12:00:00", "2026-06-15 12:30:00", "2026-06-15 17:59:00"],
        ["us", "2026-06-15 09:00:00", "2026-06-15 09:30:00", null],
      ],
    );
    await engine.sql("CREATE VIEW us_events AS SELECT * FROM events WHERE region = 'us'");
  });

  test("reads tables and columns with odd names", async () => {
    for (const name of oddNames) {
      await createTable(engine, [name], { [name]: "instant" }, [["2026-06-15 12:00:00"]]);
    }
    const sources = oddNames.map((name, at) => [`t${at}`, { table: [name], column: name }]);
    const found = await read(engine.database, Object.fromEntries(sources));
    expect(Object.values(found)).toEqual(oddNames.map(() => NOON));
    for (const name of oddNames) {
      const columns = await engine.database.catalog.columns(run, [name]);
      expect(columns.map((column) => column.name.toLowerCase())).toEqual([name.toLowerCase()]);
    }
  });

  test("text stays text in a literal", async () => {
    const unit = fc.constantFrom(..."'\"`\\%_?:$;-/* \n\taé注😀".match(/./gsu));
    const texts = fc.sample(fc.string({ unit, minLength: 1 }), { seed: 4, numRuns: 100 });
    const rows = await run(`SELECT ${texts.map((text) => engine.database.literal(text)).join()}`);
    expect(rows).toEqual([texts]);
  });

  test("reads a table in another schema, and lists it only there", async () => {
    const { database, dialect, sql } = engine;
    const schema = database.quote(otherSide);
    await sql(dialect.createSchema?.(schema) ?? `CREATE SCHEMA ${schema}`);
    await createTable(engine, [otherSide, "events"], { at: "instant" }, [["2026-06-15 12:00:00"]]);
    expect(
      await read(database, {
        dotted: { table: `${otherSide}.events`, column: "at" },
        parts: { table: [otherSide, "events"], column: "at" },
      }),
    ).toEqual({ dotted: NOON, parts: NOON });
    if (database.catalog.schemas) expect(await database.catalog.schemas(run)).toContain(otherSide);
    expect(await database.catalog.tables(run, otherSide)).toEqual([
      { name: [otherSide, "events"], isView: false, comment: null },
    ]);
    expect(await database.catalog.columns(run, [otherSide, "events"])).toMatchObject([
      { name: "at", kind: "instant" },
    ]);
  });

  test("follows a view, where, expression and query", async () => {
    const happened = { table: "events", column: "happened_at" };
    const nine = "2026-06-15T09:00:00.000Z";
    expect(
      await read(engine.database, {
        us_events: { column: "happened_at" },
        where: { ...happened, where: "region = 'us' OR region = 'asia'" },
        commented: { ...happened, where: "region = 'us' -- not Europe" },
        none: { ...happened, where: "region = 'asia'" },
        expression: { table: "events", expression: "coalesce(happened_at, loaded_at)" },
        query: { query: "SELECT min(happened_at) FROM events;", timeZone: "Asia/Tokyo" },
        common: {
          query: lacks.includes("common-table-expressions")
            ? "SELECT happened_at FROM (SELECT * FROM us_events)"
            : "WITH e AS (SELECT * FROM us_events) SELECT happened_at FROM e",
        },
      }),
    ).toEqual({
      us_events: nine,
      where: nine,
      commented: nine,
      none: "no-rows",
      expression: NOON,
      query: nine,
      common: nine,
    });
  });

  test("takes the load time only from loadedAtColumn", async () => {
    const source = { table: "events", column: "happened_at" };
    const { sources } = await freshnessOn(engine.database, {
      without: source,
      with: { ...source, loadedAtColumn: "loaded_at" },
    }).load();
    expect(sources).toMatchObject([
      { asOf: NOON, lastLoadedAt: null },
      { asOf: NOON, lastLoadedAt: "2026-06-15T12:30:00.000Z" },
    ]);
  });

  test("auto picks the load time, and never an expiry or a birth date", async () => {
    await createTable(engine, "people", { birth_date: "date", expires_at: "instant" }, [
      ["2026-06-15", "2026-06-15 17:59:00"],
    ]);
    const auto = { column: "auto" };
    expect(await read(engine.database, { events: auto, people: auto, absent: auto })).toEqual({
      events: "2026-06-15T12:30:00.000Z",
      people: "no-time-column",
      absent: "not-found",
    });
  });

  test("a source that is missing or wrong affects no other", async () => {
    expect(
      await read(engine.database, {
        table: { table: "absent", column: "at" },
        schema: { table: "absent.events", column: "at" },
        // A name that SQLite could take for a string, and that would then be a fresh time.
        column: { table: "events", column: "2026-06-15 17:59:00" },
        syntax: { table: "events", column: "happened_at", where: "region = = 1" },
        events: { column: "happened_at" },
      }),
    ).toEqual({
      table: "not-found",
      schema: "not-found",
      column: "not-found",
      syntax: "query-failed",
      events: NOON,
    });
  });

  test("the catalog gives each column's kind, and each table's comment", async () => {
    const { database, dialect, sql } = engine;
    const kinds = ["instant", "local", "date", "integer", "real", "decimal", "text"] as const;
    await createTable(engine, "described", Object.fromEntries(kinds.map((k) => [`a_${k}`, k])));
    const comment = dialect.comment ? "Orders.\nfreshness: sla=2h" : null;
    if (dialect.comment) await sql(dialect.comment("described", comment));

    const columns = await database.catalog.columns(run, ["described"]);
    expect(columns.map(({ name }) => name)).toEqual(kinds.map((kind) => `a_${kind}`));
    expect(columns.map(({ kind }) => kind).join()).toBe(
      `instant,${lacks.includes("local-times") ? "text" : "local"},date,number,number,number,text`,
    );
    const tables = await database.catalog.tables(run);
    expect(tables).toContainEqual({ name: ["described"], isView: false, comment });
    expect(tables).toContainEqual({ name: ["us_events"], isView: true, comment: null });
    const [ofView] = await database.catalog.columns(run, ["us_events"]);
    expect(ofView).toEqual({ name: "region", kind: "text", indexed: null });
  });

  const { plan } = engine.dialect;
  if (!plan) return;

  test("a probe uses the column's index, and the catalog knows which column has one", async () => {
    const rows = Array.from({ length: 3000 }, (_, at) =>
      Array(2).fill(new Date(Date.parse(NOON) - at * 1000).toISOString().slice(0, 19)),
    );
    await createTable(engine, "big", { first_at: "instant", second_at: "instant" }, rows);
    await engine.sql("CREATE INDEX big_at ON big (first_at, second_at)");
    await engine.sql("ALTER TABLE big ADD plain_at " + engine.dialect.types.instant);

    const planOf = async (column) => {
      const { database, statements } = recording(engine.database);
      await read(database, { big: { column } });
      return JSON.stringify(await run(`${plan.explain} ${statements[0]}`));
    };
    expect(await planOf("first_at")).toMatch(plan.indexed);
    expect(await planOf("first_at")).not.toMatch(plan.scan);
    expect(await planOf("plain_at")).toMatch(plan.scan);
    const columns = await engine.database.catalog.columns(run, ["big"]);
    expect(columns.map(({ indexed }) => indexed)).toEqual([true, false, false]);
  });
}
