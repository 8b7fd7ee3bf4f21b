import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import type { Dialect } from "../databases/suite/engine.js";
import { HOUR, outcomes, workspace } from "./support.js";

export interface Target {
  url: string;
  sql(text: string): unknown;
  logTable?: string;
  /** The zone that `init` should name, for a server that is not in UTC. */
  timeZone?: string;
}

/** `count` wall times in UTC, the newest `ageHours` old, each `gapHours` before the last. */
function series(ageHours: number, gapHours: number, count: number) {
  return Array.from({ length: count }, (_, at) =>
    new Date(Date.now() - (ageHours + at * gapHours) * HOUR)
      .toISOString()
      .slice(0, 19)
      .replace("T", " "),
  );
}

/** `init` and every finding of `doctor`, on real rows in one engine. */
export function describeInspection(dialect: Dialect, connect: () => Target) {
  const hasIndexes = Boolean(dialect.plan);
  let target: Target;

  async function create(
    table: string,
    kind: keyof Dialect["types"],
    values: string[],
    isIndexed = true,
  ) {
    const literal = (text: string) => {
      if (kind === "instant") return dialect.instant(text);
      if (kind === "text" || kind === "integer") return kind === "text" ? `'${text}'` : text;
      return dialect.local?.(text) ?? `${kind === "date" ? "DATE" : "TIMESTAMP"} '${text}'`;
    };
    await target.sql(
      `CREATE TABLE ${table} (expires_at ${dialect.types.local}, loaded_at ${dialect.types[kind]})`,
    );
    if (values.length) {
      await target.sql(
        `INSERT INTO ${table} (loaded_at) VALUES ${values.map((text) => `(${literal(text)})`).join()}`,
      );
    }
    if (hasIndexes && isIndexed)
      await target.sql(`CREATE INDEX ${table}_at ON ${table} (loaded_at)`);
  }

  beforeAll(async () => {
    target = connect();
    await create("hourly", "instant", series(0.2, 1, 72));
    await create("daily", "local", series(3, 24, 20));
    await create(
      "dated",
      "date",
      series(24, 24, 20).map((time) => time.slice(0, 10)),
    );
    await create(
      "epochs",
      "integer",
      series(0.2, 1, 72).map((time) => `${Date.parse(`${time}Z`)}`),
    );
    await create("unindexed", "local", series(0.2, 1, 5), false);
    await create("tokyo", "local", series(-8.9, 1, 30));
    await create("honolulu", "local", series(10, 8 / 60, 40));
    await create("stopped", "local", series(10.4, 8 / 60, 40));
    await create("padded", "local", [...series(0.2, 1, 30), "9999-12-31 00:00:00"]);
    await create("bookings", "local", series(-200, 1, 300));
    await create("iso_text", "text", series(0.2, 1, 30));
    await create("mixed_text", "text", ["2026-03-01T01:00:00Z", "2026-03-01 23:00:00"]);
    await create("us_text", "text", ["12/31/2025", "01/15/2026"]);
    await create("one_outage", "local", [...series(0.2, 1, 30), ...series(50, 1, 30)]);
    await create("no_rows", "local", []);
    const { instant, text } = dialect.types;
    const [loaded, happened] = [series(0.2, 1, 1), series(240, 1, 1)].map(([time]) =>
      dialect.instant(time),
    );
    await target.sql(
      `CREATE TABLE copied (loaded_at ${instant}, created_at ${instant}, org ${text}, region ${text})`,
    );
    await target.sql(`INSERT INTO copied VALUES (${loaded}, ${happened}, 'a', 'eu'),
      (${dialect.instant(series(-9000, 1, 1)[0])}, NULL, 'odd', 'us')`);
    if (hasIndexes) await target.sql("CREATE INDEX copied_at ON copied (loaded_at)");
    await target.sql("CREATE TABLE countries (code varchar(2))");
    await target.sql(
      "CREATE VIEW recent AS SELECT loaded_at FROM daily UNION ALL SELECT loaded_at FROM stopped",
    );
    await target.sql(`CREATE VIEW everything AS SELECT loaded_at FROM recent
      UNION ALL SELECT o.loaded_at FROM one_outage o CROSS JOIN countries`);
    await target.sql(`CREATE TABLE status (last_success_at ${instant}, updated_at ${instant})`);
    await target.sql(`INSERT INTO status VALUES (${happened}, ${loaded})`);
    await target.sql(`CREATE TABLE runs (finished_at ${instant}, status ${text})`);
    await target.sql(`INSERT INTO runs VALUES (${happened}, 'OK'), (${loaded}, 'failed')`);
    await target.sql(`CREATE TABLE hopeless (last_success_at ${instant}, updated_at ${instant})`);
    await target.sql(`INSERT INTO hopeless VALUES (NULL, ${loaded})`);
  });

  const configOf = (source: object, more = {}) =>
    JSON.stringify({
      database: "${DB}",
      logTable: target.logTable,
      defaults: { timeZone: "UTC" },
      sources: { it: { sla: "26h", column: "loaded_at", owner: "data-eng", ...source } },
      ...more,
    });

  async function diagnose(source: object, more = {}, flags = "") {
    const { cli } = workspace({ "freshness.yml": configOf(source, more) });
    const { code, stdout } = await cli(`doctor --json${flags}`, { DB: target.url });
    const { findings, skipped } = JSON.parse(stdout);
    expect({ code, skipped }).toEqual({ code: findings.length ? 1 : 0, skipped: [] });
    return findings;
  }

  describe(`doctor on ${dialect.name}`, () => {
    test.each([
      [{ table: "hourly" }, []],
      [{ table: "hourly", owner: null }, ["no-owner"]],
      [{ table: "hourly", owner: null, sla: "none" }, []],
      [{ table: "tokyo" }, ["time-zone"], "Asia/Tokyo"],
      [{ table: "tokyo", timeZone: "Asia/Tokyo" }, []],
      [{ table: "honolulu" }, ["time-zone"], "Pacific/Honolulu"],
      [{ table: "honolulu", timeZone: "Pacific/Honolulu" }, []],
      [{ table: "stopped" }, []],
      [{ table: "bookings" }, ["future-rows"]],
      [{ table: "iso_text" }, []],
      [{ table: "mixed_text" }, ["text-order"]],
      [{ table: "us_text" }, ["text-order"]],
      [{ table: "daily", sla: "2h" }, ["tight-limit"], "sla: 26h"],
      [{ table: "daily" }, []],
      [{ table: "epochs", sla: "30m" }, ["tight-limit"]],
      [{ table: "one_outage", sla: "2h" }, []],
      [{ table: "hourly", sla: { warnAfter: "65m", cron: "0 * * * *" } }, []],
      [{ table: "hourly", column: "loded_at" }, ["unreadable"], '"loaded_at"'],
      [{ table: "copied", by: "regoin" }, ["unreadable"], 'Correct by: did you mean "region"?'],
      [{ table: "hourly", minRows: 100 }, ["unreadable"], "lower minRows"],
      [{ table: "missing" }, ["unreadable"]],
      [{ table: "no_rows" }, ["unreadable"]],
    ])("%j finds %j", async (source, kinds, fix = "") => {
      const findings = await diagnose(source);
      expect(findings.map(({ kind }) => kind)).toEqual(kinds);
      expect(findings[0]?.fix ?? "").toContain(fix);
    });

    test("holds a dashboard's own limit against the cadence too", async () => {
      const [finding] = await diagnose({ table: "hourly" }, { dashboards: { ops: { it: "15m" } } });
      expect(finding.problem).toContain("15 minutes on ops");
    });

    test("the filter that it prints for placeholder rows cures them", async () => {
      const [{ kind, fix }] = await diagnose({ table: "padded" });
      expect(kind).toBe("placeholder-rows");
      expect(await diagnose({ table: "padded", ...parse(fix.replace("Add  ", "")) })).toEqual([]);
    });

    test("asks for an index where the engine has them, and its statement cures that", async () => {
      const findings = await diagnose({ table: "unindexed" });
      expect(findings.map(({ kind }) => kind)).toEqual(hasIndexes ? ["no-index"] : []);
      for (const { fix } of findings) await target.sql(fix);
      expect(await diagnose({ table: "unindexed" })).toEqual([]);
    });

    test("says where auto takes a load time, and the data in the loads is days older", async () => {
      const copied = { table: "copied", where: "org = 'a'" };
      expect(await diagnose({ ...copied, column: "auto" })).toMatchObject([
        { kind: "old-events", problem: expect.stringContaining("created_at is 9 days") },
      ]);
      expect(await diagnose(copied)).toEqual([]);
    });

    test("examines one tenant's rows, and asks for the index that tenants and groups want", async () => {
      const source = { table: "copied", tenantColumn: "org", by: "region" };
      const findings = await diagnose(source, {}, " --tenant a");
      expect(findings.map(({ kind }) => kind)).toEqual(hasIndexes ? ["no-index"] : []);
      for (const { problem, fix } of findings) {
        expect(problem).toContain("org, region, loaded_at");
        await target.sql(fix);
      }
      expect(await diagnose(source, {}, " --tenant a")).toEqual([]);
      expect(await diagnose(source, {}, " --tenant odd")).toMatchObject([
        { kind: "placeholder-rows" },
      ]);
    });

    test("says which tables a view could hide", async () => {
      const { cli } = workspace({ "freshness.yml": configOf({ table: "recent" }) });
      const { notes } = JSON.parse((await cli("doctor --json", { DB: target.url })).stdout);
      expect(notes).toMatchObject([{ note: expect.stringContaining("reads daily, stopped, and") }]);
    });

    test("misses a log row until a load is recorded", async () => {
      const logged = { column: undefined };
      expect(await diagnose(logged)).toMatchObject([{ kind: "no-log-row" }]);
      const { cli } = workspace({ "freshness.yml": configOf(logged) });
      expect(await cli("record it --as-of now", { DB: target.url })).toMatchObject({ code: 0 });
      expect(await diagnose(logged)).toEqual([]);
      expect(await diagnose({ ...logged, table: "other" })).toMatchObject([{ kind: "no-log-row" }]);
    });
  });

  test(`init on ${dialect.name} proposes columns and limits that check accepts`, async () => {
    const { cli, path, folder } = workspace();
    const env = { DATABASE_URL: target.url };
    expect(await cli("init", env)).toMatchObject({ code: 0 });
    const text = readFileSync(path("freshness.yml"), "utf8");
    const { name, sources, dashboards } = parse(text);
    expect(name).toBe(basename(folder));
    expect(dashboards.everything.toSorted()).toEqual(["daily", "one_outage", "stopped"]);
    expect(sources).toMatchObject({
      hourly: { column: "loaded_at", sla: "90m" },
      epochs: { sla: "90m" },
      one_outage: { sla: "90m" },
      daily: { sla: "26h" },
      dated: { sla: "50h" },
      status: { column: "last_success_at" },
      runs: { column: "finished_at", where: expect.stringContaining("'OK'") },
    });
    expect([sources.daily.timeZone, sources.hourly.timeZone]).toEqual([target.timeZone, undefined]);
    expect(text).toMatch(/# .*the newest created_at is 9 days/);
    expect(text).toMatch(/# +countries: no column/);
    expect(text).not.toContain("s3cret");
    expect(
      Object.keys(sources).filter((id) =>
        /no_rows|freshness_log|hopeless|recent|everything/.test(id),
      ),
    ).toEqual([]);
    expect(outcomes((await cli("check --json", env)).stdout)).toMatchObject({
      hourly: "fresh",
      daily: "fresh",
      dated: "fresh",
      epochs: "fresh",
      status: "stale",
      runs: "stale",
      // Its times are in UTC, and so nine hours old by the clock of a server in Tokyo.
      padded: target.timeZone ? "stale" : "fresh",
    });
  });

  test(`init on ${dialect.name} makes a dashboard of a view's tables, in another schema too`, async () => {
    // SQLite has one schema, and the others have a second.
    const schema = dialect.name === "SQLite" ? "main" : "marts";
    if (schema !== "main") await target.sql("CREATE SCHEMA marts");
    await create(`${schema}.sales`, "instant", series(99, 1, 30), false);
    await target.sql(`CREATE VIEW ${schema}.overview AS SELECT loaded_at FROM ${schema}.sales
      UNION ALL SELECT loaded_at FROM hourly`);
    const { cli } = workspace();
    const env = { DATABASE_URL: target.url };
    expect((await cli(`init --schema ${schema}`, env)).stdout).toMatch(/overview +a view, so a/);
    expect(outcomes((await cli("check --json --dashboard overview", env)).stdout)).toEqual({
      sales: "stale",
      hourly: "fresh",
    });
  });

  test(`init on ${dialect.name} names a schema that is misspelt`, async () => {
    const { stderr } = await workspace().cli("init --schema mian", { DATABASE_URL: target.url });
    expect(stderr).toMatch(/"mian" was not found|no such table: mian/);
  });
}
