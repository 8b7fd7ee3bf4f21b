import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { HOUR, outcomes, workspace } from "../../cli/support.js";
import { createTable, type Engine } from "./engine.js";

/** `count` times in UTC, an hour apart, up to twelve minutes ago. */
const hourly = (count: number) =>
  Array.from({ length: count }, (_, at) => [
    new Date(Date.now() - (0.2 + at) * HOUR).toISOString().slice(0, 19).replace("T", " "),
  ]);

/** `init`, `check` and `doctor` on an engine, by a URL whose secret holds "s3cret". */
export function describeCommandLine(engine: Engine, urlOf: () => string) {
  describe("by its URL", () => {
    beforeAll(async () => {
      const { database, dialect, sql } = engine;
      const schema = database.quote("mart");
      await sql(dialect.createSchema?.(schema) ?? `CREATE SCHEMA ${schema}`);
      await createTable(engine, ["mart", "orders"], { loaded_at: "instant" }, hourly(72));
      await createTable(engine, ["mart", "padded"], { loaded_at: "instant" }, [
        ...hourly(30),
        ["2099-12-31 00:00:00"],
      ]);
      await createTable(engine, ["mart", "countries"], { code: "text" });
    });

    test("init writes a config that check accepts, with no secret in it", async () => {
      const { cli, path } = workspace();
      const { code, stdout, stderr } = await cli(["init", urlOf(), "--schema", "mart"]);
      expect({ code, stderr }).toMatchObject({ code: 0 });
      const text = readFileSync(path("freshness.yml"), "utf8");
      expect(text + stdout + stderr).not.toContain("s3cret");
      const proposed = { column: "loaded_at", sla: "90m" };
      expect(Object.values(parse(text).sources)).toMatchObject([proposed, proposed]);
      const checked = await cli("check --json", { DATABASE_URL: urlOf() });
      expect(Object.values(outcomes(checked.stdout))).toEqual(["fresh", "fresh"]);
    });

    test("init says that a misspelt schema is one", async () => {
      const { code, stderr } = await workspace().cli(["init", urlOf(), "--schema", "marts"]);
      expect(code).not.toBe(0);
      expect(stderr).toMatch(/\bmart\b/);
    });

    test("doctor finds a limit that is too tight, placeholder rows and a misspelt column", async () => {
      const { cli } = workspace({
        "freshness.yml": `database: \${DB}
defaults: { owner: data-eng }
sources:
  good: { table: mart.orders, column: auto, sla: 26h }
  tight: { table: mart.orders, column: loaded_at, sla: 10m }
  padded: { table: mart.padded, column: loaded_at, sla: 26h }
  misspelt: { table: mart.orders, column: loded_at, sla: 26h }`,
      });
      const { findings, skipped } = JSON.parse(
        (await cli("doctor --json", { DB: urlOf() })).stdout,
      );
      expect(skipped).toEqual([]);
      expect(findings.map(({ source, kind }) => `${source} ${kind}`).sort()).toEqual([
        "misspelt unreadable",
        "padded placeholder-rows",
        "tight tight-limit",
      ]);
    });
  });
}
