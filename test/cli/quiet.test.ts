import { describe, expect, test } from "vitest";
import { ago, eventually, outcomes, workspace } from "./support.js";

const QUIET = `database: sqlite:app.db
defaults: { sla: 1h }
sources:
  runs:
    column: at
    where: status = 'ok'
    failedAt: CASE WHEN status = 'failed' THEN at END
  refunds: { column: at, syncedBy: runs, quietFor: 7d }
`;

function quiet(recordHours: number, runs: Record<string, number>, config = QUIET) {
  const space = workspace({ "freshness.yml": config });
  const rows = Object.entries(runs).map(([status, hours]) => `('${status}', '${ago(hours)}')`);
  space.sql(`CREATE TABLE refunds AS SELECT '${ago(recordHours)}' AS at;
    CREATE TABLE runs (status TEXT, at TEXT); INSERT INTO runs VALUES ${rows.join()}`);
  return space;
}

describe("a synced source", () => {
  test.each([
    [72, { ok: 0.07 }, 0, /fresh +refunds +4 minutes ago .*Synced at/, /fresh until .*, synced /],
    [
      72,
      { ok: 9, failed: 1 },
      1,
      /stale +refunds +9 hours ago .*The last sync failed/,
      /stale since .*last sync failed/,
    ],
    [
      720,
      { ok: 0.07 },
      1,
      /stale +refunds .*Syncs run, but nothing has arrived/,
      /stale since .*, data from /,
    ],
  ])(
    "whose newest record is %i hours old, after the runs %o",
    async (hours, runs, code, line, image) => {
      const { cli, serve } = quiet(hours, runs);
      expect(await cli("check refunds")).toMatchObject({
        code,
        stdout: expect.stringMatching(line),
      });
      const { get } = await serve();
      expect(
        /<title>(.*?)</.exec(await (await get("/sources/refunds/badge.svg")).text())[1],
      ).toMatch(image);
    },
  );

  test("shows its sync and its quiet time on the status page", async () => {
    const { json } = await quiet(72, { ok: 0.07 }).serve();
    expect(await json("/overview.json?source=refunds")).toMatchObject({
      snapshot: { status: "fresh" },
      screen: { sync: { by: [{ id: "runs" }], quietFor: "7 days" } },
    });
  });

  test("is ranked by its sync, and not by its newest record", async () => {
    const config = `${QUIET}  orders: { table: runs, column: at, where: status = 'other' }`;
    const { json } = await quiet(72, { ok: 0.07, other: 0.5 }, config).serve();
    expect((await json("/overview.json")).screen.listing.ids).toEqual([
      "orders",
      "refunds",
      "runs",
    ]);
  });

  test("is quiet without end only where the file says null", async () => {
    const withEnd = (end) => quiet(720, { ok: 0.07 }, QUIET.replace("7d", end)).cli("check");
    expect((await withEnd("null")).code).toBe(0);
    expect(await withEnd("")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("freshness.yml:8: quietFor is empty"),
    });
  });
});

test("whenEmpty waits for a first load, and clock vouches for a filter", async () => {
  const { cli, sql } = workspace({
    "freshness.yml": `database: sqlite:app.db
defaults: { sla: 2d, timeZone: UTC }
sources:
  fresh_start: { column: at, whenEmpty: first-load }
  recent: { column: day }
  vouched: { table: recent, column: day, clock: filter-only }`,
  });
  sql(`CREATE TABLE fresh_start (at TEXT); CREATE TABLE days AS SELECT date('now') AS day;
    CREATE VIEW recent AS SELECT day FROM days WHERE day > date('now', '-9 days')`);
  expect(outcomes((await cli("check --json")).stdout)).toEqual({
    fresh_start: "first-load",
    recent: "query-time",
    vouched: "fresh",
  });
});

test("check does not take a table that serve has seen with rows for one before its first load", async () => {
  const { cli, sql, serve } = workspace({
    "freshness.yml": `database: sqlite:app.db
sources: { signups: { sla: 2h, column: at, whenEmpty: first-load } }`,
  });
  sql(`CREATE TABLE signups AS SELECT '${ago(1)}' AS at`);
  const { json, stop } = await serve();
  expect(outcomes(await json("/api/freshness"))).toEqual({ signups: "fresh" });
  await stop();
  sql("DELETE FROM signups");
  const { code, stdout } = await cli("check --json");
  expect([code, outcomes(stdout)]).toEqual([1, { signups: "no-rows" }]);
});

test("a monthly key is shown as a month", async () => {
  const { cli, sql, serve } = workspace({
    "freshness.yml": "database: sqlite:app.db\nsources: { budget: { sla: 70d, column: period } }",
  });
  sql("CREATE TABLE budget AS SELECT '2020M06' AS period");
  expect((await cli("check")).stdout).toContain("June 2020");
  const image = await (await serve()).get("/sources/budget/badge.svg");
  expect(await image.text()).toContain("data from June 2020");
});

describe("replicas", () => {
  function copies(config: string) {
    const space = workspace({
      "freshness.yml": `database: sqlite:app.db
databases: { near: "sqlite:near.db" }
defaults: { sla: 2h }
${config}`,
    });
    for (const [name, hours] of Object.entries({ app: 0, near: 0.5, far: 9 })) {
      space.sql(`CREATE TABLE orders AS SELECT '${ago(hours)}' AS at`, `${name}.db`);
    }
    return space;
  }

  test("are names or URLs, for the file or a source, and the oldest decides", async () => {
    const { stdout } = await copies(`replicas: [near, "sqlite:far.db"]
sources:
  orders: { column: at }
  own: { table: orders, column: at, replicas: near }
  primary: { table: orders, column: at, replicas: [] }`).cli("check --json");
    expect(outcomes(stdout)).toEqual({ orders: "stale", own: "fresh", primary: "fresh" });
  });

  test("name the line of one that is misspelt", async () => {
    const { code, stderr } = await copies("replicas:\n  - near\n  - naer\nsources: {}").cli(
      "check",
    );
    expect([code, stderr]).toEqual([2, expect.stringMatching(/freshness.yml:6: .*"near"/)]);
  });
});

describe("record --failed", () => {
  const logged = () => {
    const space = workspace({
      "freshness.yml": "database: sqlite:app.db\nsources: { mart: { sla: 2h } }",
    });
    space.sql("CREATE TABLE other (x)");
    return space;
  };

  test("is told by check and by a running serve, until the next load", async () => {
    const { cli, serve } = logged();
    await cli(["record", "mart", "--as-of", ago(1)]);
    const { json } = await serve();
    const failedAt = async () =>
      (await json("/overview.json?check=true")).snapshot.sources[0].failedAt;
    const told = { code: 0, stdout: expect.stringMatching(/fresh .*The last sync failed/) };
    expect(await cli("record mart --failed")).toMatchObject(told);
    expect(await cli("check")).toMatchObject(told);
    await eventually(async () => expect(await failedAt()).toEqual(expect.any(String)));

    await cli("record mart --as-of now");
    expect((await cli("check")).stdout).not.toContain("failed");
    await eventually(async () => expect(await failedAt()).toBeUndefined());
  });

  test.each([
    ["record mart --failed", 1, 'start "freshness-kit serve" once, or set store'],
    ["record mart --failed --as-of now", 2, "cannot be used with option '--as-of"],
  ])("%s is refused", async (args, code, words) => {
    expect(await logged().cli(args)).toMatchObject({
      code,
      stderr: expect.stringContaining(words),
    });
  });
});
