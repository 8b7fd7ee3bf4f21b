import { expect, test } from "vitest";
import { createTable, freshnessOn, NOON, outcomes, read, type Engine } from "./engine.js";
import { readTenants } from "./tenants.js";

export function describeTimes(engine: Engine) {
  const { dialect } = engine;

  test("a query that gives several rows is an error", async () => {
    await createTable(engine, "twice", { seen_at: "instant" }, [
      ["2026-06-15 12:00:00"],
      ["2026-06-15 17:00:00"],
    ]);
    const query = "SELECT max(seen_at) FROM twice GROUP BY seen_at";
    expect(await read(engine.database, { twice: { query } })).toEqual({ twice: "query-failed" });
  });

  test("text that does not sort by time is unreadable, and the fix is a cast", async () => {
    await createTable(engine, "prose", { written: "text", sent: "text" }, [
      ["May 30, 2026 10:00", "Wed, 10 Jun 2026 10:00:00 GMT"],
      ["Jun 15, 2026 17:59", "Mon, 15 Jun 2026 17:59:00 GMT"],
    ]);
    const errors = [];
    const sources = {
      written: { table: "prose", column: "written" },
      sent: { table: "prose", column: "sent" },
    };
    const freshness = freshnessOn(engine.database, sources, {
      onError: ({ message }) => errors.push(message),
    });
    expect(outcomes(await freshness.load())).toEqual({
      written: "unreadable-timestamp",
      sent: "unreadable-timestamp",
    });
    expect(errors.join()).toMatch(/does not sort by time.* such as \w+\(.*written/);
  });

  test("text with mixed offsets is compared as time", async ({ skip }) => {
    skip(!engine.database.isText, "the dialect cannot tell text from a time");
    await createTable(engine, "offsets", { org: "text", sent: "text" }, [
      ["a", "2026-06-15T19:00:00+09:00"],
      ["a", "2026-06-15T11:00:00Z"],
      ["a", "2026-06-15T04:00:00-08:00"],
      ["b", "2026-06-15T01:00:00-08:00"],
    ]);
    const source = { table: "offsets", column: "sent" };
    expect(await read(engine.database, { source, counted: { ...source, minRows: 2 } })).toEqual({
      source: NOON,
      counted: "unreadable-timestamp",
    });
    expect(
      await readTenants(engine.database, { ...source, tenantColumn: "org" }, ["a", "b"]),
    ).toEqual({
      a: NOON,
      b: "2026-06-15T09:00:00.000Z",
    });
  });

  test("so is text with a T beside text with a space, or with no zone", async ({ skip }) => {
    skip(!engine.database.isText, "the dialect cannot tell text from a time");
    // Each pair is an older text that sorts last, and noon. The source is four hours behind UTC.
    const pairs = {
      bare: ["2026-06-15T03:00:00", "2026-06-15 08:00:00"],
      iso: ["2026-06-15T11:00:00.000Z", "2026-06-15 08:00:00"],
      spaced: ["2026-06-15T07:00:00+00:00", "2026-06-15 12:00:00+00:00"],
      west: ["2026-06-15T07:00:00", "2026-06-15T04:00:00-08:00"],
    };
    const orgs = Object.keys(pairs);
    const rows = orgs.flatMap((org) => pairs[org].map((sent) => [org, sent]));
    await createTable(engine, "writers", { org: "text", sent: "text" }, rows);
    const source = { table: "writers", column: "sent", timeZone: "America/New_York" };
    const apart = orgs.map((org) => [org, { ...source, where: `org = '${org}'` }]);
    const expected = { bare: NOON, iso: NOON, spaced: NOON, west: NOON };
    expect(await read(engine.database, Object.fromEntries(apart))).toEqual(expected);
    const byTenant = { ...source, tenantColumn: "org" };
    expect(await readTenants(engine.database, byTenant, orgs)).toEqual(expected);
  });

  if (dialect.hasServerZone) {
    test("a time of day from a server that is not in UTC needs timeZone", async () => {
      await createTable(engine, "walls", { wall: "local", stamp: "instant", day: "date" }, [
        ["2026-06-15 17:00:00", "2026-06-15 12:00:00", "2026-06-15"],
      ]);
      const of = (column, timeZone?) => ({ table: "walls", column, timeZone });
      const sources = {
        wall: of("wall"),
        zoned: of("wall", "Asia/Tokyo"),
        stamp: of("stamp"),
        day: of("day"),
      };
      expect(
        outcomes(await freshnessOn(engine.database, sources, { defaults: {} }).load()),
      ).toEqual({
        wall: "no-time-zone",
        zoned: "2026-06-15T08:00:00.000Z",
        stamp: NOON,
        day: "2026-06-15T00:00:00.000Z",
      });
    });

    test("so does a load time, which is otherwise left out and dates no build", async () => {
      await createTable(engine, "wall_loads", { wall: "local", stamp: "instant" }, [
        ["2026-06-15 08:00:00", "2026-06-15 12:00:00"],
      ]);
      const plain = { table: "wall_loads", column: "stamp", loadedAtColumn: "wall" };
      const sources = { plain, built: { ...plain, dependsOn: "plain" } };
      const snapshot = await freshnessOn(engine.database, sources, { defaults: {} }).load();
      expect(snapshot.sources).toMatchObject([
        { asOf: NOON, lastLoadedAt: null, problem: null },
        { problem: { reason: "no-time-zone" } },
      ]);
    });
  }

  if (!dialect.clocks) return;

  test("the query's own clock is no time of data, in a view, an expression or a query", async () => {
    await createTable(engine, "ticks", { id: "integer" }, [["1"], ["2"]]);
    const columns = dialect.clocks.map((clock, n) => `${clock} AS clock_${n}`);
    await engine.sql(
      `CREATE VIEW clocks AS SELECT ${columns.join(", ")}, ${dialect.clocks[0]} AS loaded_at FROM ticks`,
    );
    const sources = {
      ...Object.fromEntries(
        dialect.clocks.map((_, n) => [`clock_${n}`, { table: "clocks", column: `clock_${n}` }]),
      ),
      auto: { table: "clocks", column: "auto" },
      expression: { table: "ticks", expression: dialect.clocks[0] },
      query: { query: "SELECT max(loaded_at) FROM clocks" },
    };
    const found = outcomes(await freshnessOn(engine.database, sources, { now: Date.now }).load());
    expect(found).toEqual(Object.fromEntries(Object.keys(sources).map((id) => [id, "query-time"])));
  });

  test("nor is today's date, through any view, unless it only filters rows", async () => {
    const today = dialect.today ?? "CURRENT_DATE";
    const day = new Date(Date.now() - 30 * 86_400_000).toISOString().slice(0, 10);
    await createTable(engine, "days", { stored_on: "date" }, [[day]]);
    // ClickHouse 18 cannot join by a comma either.
    const hasNewerSql = !dialect.lacks?.includes("common-table-expressions");
    const views = {
      dated: `SELECT stored_on, ${today} AS asked_on FROM days`,
      passed: "SELECT * FROM dated",
      renamed: "SELECT asked_on AS a_on, stored_on AS b_on FROM passed",
      joined: `SELECT asked_on FROM days CROSS JOIN (SELECT ${today} AS asked_on) AS asked`,
      ...(hasNewerSql && {
        listed: "SELECT a_on FROM days, renamed",
        with_cte: `WITH asked AS (SELECT ${today} AS asked_on) SELECT asked_on FROM asked CROSS JOIN days`,
      }),
      greater: `SELECT CASE WHEN stored_on > ${today} THEN stored_on ELSE ${today} END AS asked_on FROM days`,
      filtered: `SELECT stored_on FROM days WHERE stored_on <= ${today}`,
      plain: "SELECT stored_on FROM days",
    };
    for (const [name, sql] of Object.entries(views))
      await engine.sql(`CREATE VIEW ${name} AS ${sql}`);
    const of = (table, column = "asked_on") => ({ table, column });
    const clocks = {
      asked: of("dated"),
      nested: of("renamed", "a_on"),
      joined: of("joined"),
      ...(hasNewerSql && { listed: of("listed", "a_on"), cte: of("with_cte") }),
      greater: of("greater"),
      expression: { table: "dated", expression: "asked_on" },
      own: { table: "days", expression: today },
      query: { query: "SELECT max(a_on) FROM renamed" },
    };
    const mentions = {
      beside: of("dated", "stored_on"),
      nestedBeside: of("renamed", "b_on"),
      queryBeside: { query: "SELECT max(b_on) FROM renamed" },
      filtered: of("filtered", "stored_on"),
    };
    const stored = {
      table: of("days", "stored_on"),
      plain: of("plain", "stored_on"),
      declared: { ...of("filtered", "stored_on"), clock: "filter-only" },
    };
    const errors = [];
    const freshness = freshnessOn(
      engine.database,
      { ...clocks, ...mentions, ...stored },
      { now: Date.now, onError: (error, { source }) => errors.push([source, error.message]) },
    );
    const all = (sources, outcome) =>
      Object.fromEntries(Object.keys(sources).map((id) => [id, outcome]));
    const midnight = `${day}T00:00:00.000Z`;
    expect(outcomes(await freshness.load())).toEqual({
      ...all(clocks, "query-time"),
      // Only a plan tells what the clock is used for.
      ...all(mentions, engine.database.explain ? midnight : "query-time"),
      ...all(stored, midnight),
    });
    expect(Object.fromEntries(errors).nested).toMatch(/are loaded, in \S*days\./i);
  });

  test("a table that gets a row just before each statement stays fresh, also through a view", async () => {
    await createTable(engine, "busy", { seen_at: "instant" });
    await engine.sql("CREATE VIEW busy_view AS SELECT * FROM busy");
    // Whole seconds, so that the newest row always shows the clock's own time.
    const now = () => dialect.instant(new Date().toISOString().slice(0, 19).replace("T", " "));
    let turn = Promise.resolve<unknown>(undefined);
    const query = (sql, limits) =>
      (turn = turn
        .then(() => engine.sql(`INSERT INTO busy VALUES (${now()})`))
        .then(() => engine.database.query(sql, limits)));
    const sources = { busy: { column: "seen_at" }, busy_view: { column: "seen_at" } };
    const snapshot = await freshnessOn({ ...engine.database, query }, sources, {
      now: Date.now,
    }).load();
    expect(snapshot.sources.map(({ status }) => status)).toEqual(["fresh", "fresh"]);
  });
}
