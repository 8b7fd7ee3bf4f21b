import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ago, outcomes, workspace } from "./support.js";

/** A job that ran every hour, and has failed in each of its last nine runs. */
function failingJob(outcomeColumns: string, good: string, bad: string) {
  const space = workspace();
  const rows = Array.from({ length: 40 }, (_, at) => {
    const times = [at + 0.2, at + 0.1].map((hours) => `'${ago(hours)}'`);
    return `(${times.join()}, ${at < 9 ? bad : good})`;
  });
  space.sql(`CREATE TABLE runs (created_at TEXT, finished_at TEXT, ${outcomeColumns});
    INSERT INTO runs VALUES ${rows.join()}`);
  return space;
}

test.each([
  ["status TEXT", "'ok'", "'failed'", "`status` IN ('ok')"],
  ["state TEXT, error TEXT", "'Completed', NULL", "'Failed', 'no'", "`state` IN ('Completed')"],
  [
    "status TEXT, conclusion TEXT",
    "'completed', 'success'",
    "'completed', 'failure'",
    "`conclusion` IN ('success')",
  ],
])("init counts only the good runs of a table with %s", async (columns, good, bad, where) => {
  const { cli, path } = failingJob(columns, good, bad);
  await cli("init sqlite:app.db");
  const { sources } = parse(readFileSync(path("freshness.yml"), "utf8"));
  expect(sources.runs).toEqual({ column: "finished_at", where, sla: "90m" });
  expect(outcomes((await cli("check --json")).stdout)).toEqual({ runs: "stale" });
});

test.each([
  ["exit_code INTEGER", "0", "1"],
  ["status TEXT", "'S'", "'F'"],
  ["status TEXT, error TEXT", "'done', NULL", "'done', 'no'"],
])("init does not guess which runs were good by %s", async (columns, good, bad) => {
  const { stdout } = await failingJob(columns, good, bad).cli("init sqlite:app.db");
  expect(stdout).toMatch(/runs +left out: .*where/);
});

test.each([
  [undefined, "no-time-column"],
  ["created_at > '2020'", "no-time-column"],
  ["status = 'ok'", "stale"],
])("auto on a failing job's runs, with where: %s, gives %s", async (where, outcome) => {
  const { cli, write } = failingJob("status TEXT", "'ok'", "'failed'");
  const sources = { runs: { sla: "2h", column: "auto", where } };
  write("freshness.yml", JSON.stringify({ database: "sqlite:app.db", sources }));
  const { stdout } = await cli("check --json");
  expect(outcomes(stdout)).toEqual({ runs: outcome });
  expect(/failed runs.*where.*status/.test(stdout)).toBe(outcome === "no-time-column");
});
