import { existsSync, readdirSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { ago, outcomes, shop, workspace } from "./support.js";

describe("check", () => {
  test.each([
    ["orders", 0],
    ["late", 0],
    ["old", 1],
    ["empty", 1],
    ["late --fail-on warning", 1],
    ["orders --fail-on warning", 0],
    ["empty --fail-on stale", 0],
    ["empty old --fail-on stale", 1],
    ["old --fail-on never", 0],
    ["--dashboard sales", 0],
    ["--dashboard ops", 1],
    ["orders,late", 0],
    ["ordres", 2],
    ["--dashboard sale", 2],
    ["orders --dashboard sales", 2],
    ["--fail-on sometimes", 2],
    ["--jsno", 2],
  ])("%s exits with %i", async (args, code) => {
    expect((await shop().cli(`check ${args}`)).code).toBe(code);
  });

  test("lists the worst source first, with its age, limit, owner and problem", async () => {
    const { stdout } = await shop().cli("check");
    expect(stdout).toMatch(/ empty .*\n +fix: Load the table/);
    const lines = stdout.split("\n").filter((line) => !line.includes(" fix: "));
    expect(lines.slice(1, 6).map((line) => line.split(/ +/)[2])).toEqual([
      "old",
      "empty",
      "logged",
      "late",
      "orders",
    ]);
    expect(lines[2]).toContain("There is no data here");
    expect(lines[5]).toMatch(/fresh +orders +30 minutes ago +2 hours .* UTC +data-eng$/);
    expect(lines[7]).toBe("✗ stale  5 sources: 1 stale, 2 unknown, 1 warning, 1 fresh");
  });

  test("prints only the snapshot on stdout, in the config's order, and driver text on stderr", async () => {
    const { stdout, stderr } = await shop().cli("check --json", { FORCE_COLOR: "1" });
    expect(Object.entries(outcomes(stdout))).toEqual([
      ["orders", "fresh"],
      ["late", "warning"],
      ["old", "stale"],
      ["empty", "no-rows"],
      ["logged", "not-found"],
    ]);
    expect(stderr).toContain("no such table: freshness_log");
  });

  test("waits for a slow source and shows progress meanwhile", async () => {
    const { cli } = workspace({
      "freshness.config.ts": `export default { wait: "1ms", sources: { slow: { sla: "2h",
        read: () => new Promise<Date>((done) => Object.assign(globalThis, { finishRead: () => done(new Date()) })) } } };`,
    });
    const write = vi.fn();
    const running = cli("check --json", {}, { stderr: { isTTY: true, write } });
    await vi.waitFor(
      () => expect(write).toHaveBeenCalledWith(expect.stringContaining("Checked 0 of 1")),
      20_000,
    );
    globalThis.finishRead();
    expect(outcomes((await running).stdout)).toEqual({ slow: "fresh" });
  });

  test.each(["sqlite:gone.db", "duckdb:gone.duckdb"])("does not create %s", async (url) => {
    const { cli, folder } = workspace({
      "freshness.yml": `database: ${url}\nsources: { orders: { sla: 2h, column: at } }`,
    });
    const { stdout, stderr } = await cli("check --json");
    expect(outcomes(stdout)).toEqual({ orders: "unreachable" });
    expect(stderr).toContain("there is no file");
    await cli("doctor");
    await cli("report");
    await cli(`init ${url} -o other.yml`);
    expect(readdirSync(folder)).toEqual(["freshness.yml"]);
  });

  test("shows a terminal's escapes as text, in the table, in JSON and in errors", async () => {
    const { cli, sql } = workspace({
      "freshness.yml": `database: sqlite:app.db
sources: { a: { sla: 2h, table: "x\\e[2J", column: at, owner: "team\\e]0;hi\\a\\x9b\\u202e" } }`,
    });
    sql("CREATE TABLE other (at)");
    for (const args of ["check", "check --json", "doctor"]) {
      const { stdout, stderr } = await cli(args);
      expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(stderr).toContain("x\\u001b[2J");
    }
    const { sources } = JSON.parse((await cli("check --json")).stdout);
    expect(sources[0].owner).toBe("team\x1b]0;hi\x07\x9b\u202e");
  });

  test("colours only a terminal, and not under NO_COLOR", async () => {
    const { cli } = shop();
    const isColoured = async (isTTY, env = {}) => {
      const write = vi.fn();
      await cli("check", env, { stdout: { isTTY, write } });
      return write.mock.calls.join("").includes("\x1b[");
    };
    expect([
      await isColoured(true),
      await isColoured(false),
      await isColoured(true, { NO_COLOR: "1" }),
    ]).toEqual([true, false, false]);
  });
});

describe("record", () => {
  test("creates the log with the first load, which check then reads", async () => {
    const { cli, path } = shop();
    expect(await cli("record logged --as-of now")).toMatchObject({ code: 0, stderr: "" });
    expect((await cli("check logged")).code).toBe(0);
    expect(existsSync(path(".freshness"))).toBe(false);
  });

  test("sets up a store that serve has not used yet", async () => {
    const { cli, sql } = workspace({
      "freshness.yml":
        "database: sqlite:app.db\nname: shop\nstore: sqlite:app.db\nsources: { a: { sla: 2h } }",
    });
    sql("CREATE TABLE other (id)");
    expect(await cli("record a --as-of now")).toMatchObject({ code: 0, stderr: "" });
  });

  test("moves the log back only with --replace, and succeeds for old data", async () => {
    const { cli } = shop();
    const [newer, older] = [ago(1), ago(50)];
    await cli(`record logged --as-of ${newer}`);
    expect(JSON.parse((await cli(`record logged --as-of ${older} --json`)).stdout).asOf).toBe(
      newer,
    );
    const { code, stdout } = await cli(`record logged --as-of ${older} --replace --json`);
    expect([code, JSON.parse(stdout).asOf]).toEqual([0, older]);
  });

  test.each([
    ["logged", "--as-of is missing"],
    ["logged --as-of 2999-01-01", "is in the future"],
    ["logged --as-of 01/02/2026", "is not a time"],
    ["loged --as-of now", 'did you mean "logged"?'],
  ])("refuses %s", async (args, advice) => {
    expect(await shop().cli(`record ${args}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(advice),
    });
  });

  test("measures a probed source, and fails where that gives no reading", async () => {
    const { cli } = shop();
    expect([(await cli("record orders")).code, (await cli("record empty")).code]).toEqual([0, 1]);
  });

  test("fails when the database is not there", async () => {
    const { cli } = workspace({
      "freshness.yml": "database: sqlite:gone.db\nsources: { a: { sla: 2h } }",
    });
    expect(await cli("record a --as-of now")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("was not recorded"),
    });
  });
});
