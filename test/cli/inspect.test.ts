import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Libsql from "libsql";
import { afterAll, describe, expect, test } from "vitest";
import { DUCKDB, SQLITE } from "../databases/suite/dialects.js";
import { runOnDuckdb } from "./duckdb.js";
import { describeInspection } from "./inspect-suite.js";
import { ago, outcomes, shop, workspace } from "./support.js";

const folder = mkdtempSync(join(tmpdir(), "freshness-inspect-"));
afterAll(() => rmSync(folder, { recursive: true }));

describeInspection(SQLITE, () => {
  const db = new Libsql(join(folder, "app.db"));
  return { url: `sqlite:${join(folder, "app.db")}`, sql: (text) => db.exec(text) };
});

describeInspection(DUCKDB, () => {
  const path = join(folder, "app.duckdb");
  return { url: `duckdb:${path}`, sql: (text) => runOnDuckdb(path, text) };
});

describe("init", () => {
  test("overwrites nothing", async () => {
    const { cli, path } = shop();
    const before = readFileSync(path("freshness.yml"), "utf8");
    expect(await cli("init sqlite:app.db")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--output"),
    });
    expect(readFileSync(path("freshness.yml"), "utf8")).toBe(before);
  });

  test("names a file by its path from the new config", async () => {
    const { cli, write } = shop();
    write("conf/README", "");
    await cli("init sqlite:app.db -o conf/f.yml");
    expect(outcomes((await cli("check --json -c conf/f.yml")).stdout).orders).toBe("fresh");
  });

  test("writes any table's name so that check reads it", async () => {
    const { cli, sql } = workspace();
    const names = [
      "a.b",
      "a,b",
      "a_b",
      "null",
      "2024",
      "x: #'",
      "${HOME}",
      "注文",
      "e\x1b[2J\nstore: x",
      "__proto__",
    ];
    for (const name of names) sql(`CREATE TABLE "${name}" AS SELECT '${ago(1)}' AS "Loaded At"`);
    sql('CREATE TABLE "bare\nstore: x" (id)');
    const { stdout } = await cli("init sqlite:app.db");
    expect(stdout).not.toContain("\x1b");
    expect(Object.values(outcomes((await cli("check --json")).stdout))).toEqual(
      names.map(() => "fresh"),
    );
  });

  test("does not sort a large table that has no index, and says so", async () => {
    const { cli, sql } = workspace();
    sql(`CREATE TABLE big AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 200000)
      SELECT datetime('now', -i || ' seconds') AS loaded_at FROM n`);
    expect((await cli("init sqlite:app.db")).stdout).toContain(
      "a guess: over 200,000 rows and no index",
    );
    expect((await cli("doctor")).stdout).toContain("Its rows were not looked at");
    sql("CREATE INDEX big_at ON big (loaded_at)");
    expect((await cli("init sqlite:app.db -o again.yml")).stdout).toMatch(
      /big +loaded_at +(5|10|15)m /,
    );
  });
});

describe("doctor", () => {
  test("shows what each check costs and how often it runs", async () => {
    const { cli, sql } = workspace({
      "freshness.yml": `database: sqlite:app.db
defaults: { sla: none }
sources:
  pinned: { query: "SELECT datetime('now', '-1 hour')", cacheTtl: 5m }
  costly:
    query: WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 3000000) SELECT max(1781524800 - i) FROM n`,
    });
    const space = shop();
    const text = (await space.cli("doctor orders")).stdout;
    expect(text).toMatch(/orders +(under )?[\d.]+ m?s +every \d/);

    sql("CREATE TABLE t (at)");
    const { costs } = JSON.parse((await cli("doctor --json")).stdout);
    const [pinned, costly] = costs;
    expect(pinned.everyMs).toBe(300_000);
    expect(costly.routineMs).toBeGreaterThan(20);
    expect(costly.everyMs).toBeGreaterThan((100 * costly.routineMs) / 2);
  });

  test("without a tenant, proposes the index and says that no rows were looked at", async () => {
    const { cli, sql } = workspace({
      "freshness.yml":
        "database: sqlite:app.db\nsources: { t: { sla: 2h, owner: ops, column: at, tenantColumn: org } }",
    });
    sql("CREATE TABLE t (org, at); CREATE INDEX t_at ON t (at, org)");
    const { stdout, stderr } = await cli("doctor --json");
    expect(JSON.parse(stdout)).toMatchObject({
      findings: [{ kind: "no-index", fix: expect.stringContaining("(`org`, `at`)") }],
      skipped: [{ cause: expect.stringContaining("--tenant") }],
    });
    expect(stderr).toBe("");
  });
});
