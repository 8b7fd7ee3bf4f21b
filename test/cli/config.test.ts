import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fillEnvironment } from "../../packages/cli/config/environment.js";
import { parseYaml } from "../../packages/cli/config/yaml.js";
import { yamlText } from "../../packages/cli/config/yaml-text.js";
import { Terminal } from "../../packages/cli/terminal/terminal.js";
import { ago, outcomes, shop, workspace } from "./support.js";

const HEAD = "database: sqlite:app.db\nsources:\n  orders:\n";
const ORDERS = `${HEAD}    sla: 2h\n    column: updated_at\n`;

function withConfig(text: string | Uint8Array) {
  const space = shop();
  space.write("freshness.yml", text);
  return space;
}

function fill(value: unknown, env = {}) {
  const host = { env, stdout: {} } as never;
  return fillEnvironment(value, [], { host, terminal: new Terminal(host) });
}

function cpuMsOf(work: () => unknown) {
  const before = process.cpuUsage();
  work();
  return process.cpuUsage(before).user / 1000;
}

describe("a mistake gives its file, line and fix", () => {
  test.each([
    [`${HEAD}    sla: 5x`, 4, 'sources.orders.sla: cannot read "5x"; try "5m" or "2h"'],
    [`${HEAD}    sla: 90`, 4, 'add a unit, such as "90m"'],
    [`${HEAD}    sla: 2h\n    colum: at`, 5, 'did you mean "column"?'],
    [`${HEAD}    column: at`, 3, "sla: is missing"],
    [`${ORDERS}dashboards:\n  sales:\n    - orders\n    - ordres`, 9, 'did you mean "orders"?'],
    [`${ORDERS}dashbords: {}`, 6, 'did you mean "dashboards"?'],
    [`${ORDERS}  orders: { sla: 1h }`, 6, '"orders" is given twice'],
    [`${HEAD}\tsla: 2h`, 4, "tabs; use spaces"],
    [`${HEAD}    sla:\n      cron: */5 * * * *`, 5, "put it in quotes"],
    [`${HEAD}    sla: \${LIMIT}`, 4, "the environment variable LIMIT is not set"],
    [`${HEAD}    sla: \${BLANK}`, 4, "BLANK is empty"],
    [
      `${ORDERS}    database: lake\ndatabases: { lakes: "sqlite:x.db" }`,
      6,
      'did you mean "lakes"?',
    ],
    ["\ndatabase: oracle://db\nsources: {}", 2, "is not a database URL"],
    ["database: postgres://app:pa#ss@127.0.0.1/db", 1, "percent-encode"],
    ["database: mysql://127.0.0.1/db?ssl-mode=REQUIRED", 1, "?ssl={}"],
    ["sources:\n  orders: { sla: 2h }", 2, "add database: ${DATABASE_URL}"],
    [`${ORDERS}discover: true`, 6, "SQLite has no table comments"],
    ["database: sqlite:app.db\nsources: &all\n  a: *all", 3, "nests deeper"],
    ["```yaml\nsources: {}\n```", 1, "remove the ``` lines"],
    ["", 1, "holds no options"],
    [`${HEAD}    sla:\n      warnAfter: 2h\n      staleAfter:`, 6, "staleAfter is empty"],
    [`${HEAD}    sla: { warnAfter: 2h, staleAfter: }`, 4, "or null for no end"],
    [`${ORDERS}    where: org = '{tenant}'`, 6, "set tenantColumn"],
    [`${ORDERS}    minRows: lots`, 6, "give a whole number"],
    [`${ORDERS}    dependsOn: [ordres]`, 6, 'did you mean "orders"?'],
    [`${ORDERS}defaults:\n  timeZone: Mars`, 7, "use an IANA zone"],
    [`${ORDERS}    label:`, 6, "label: is empty; give the name"],
    [`${HEAD}    sla:2h`, 3, "a space after its colon"],
    [`${HEAD}    <<: 2h`, 4, "<< must merge a mapping"],
  ])("%j", async (text, line, advice) => {
    const { code, stdout, stderr } = await withConfig(text).cli("check --json", { BLANK: "" });
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr).toContain(`freshness.yml:${line}: `);
    expect(stderr).toContain(advice);
  });

  test("with no file, it points to init", async () => {
    expect(await workspace().cli("check")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("freshness-kit init"),
    });
  });

  test("for UTF-16, it names the encoding", async () => {
    const { stderr } = await withConfig(Buffer.from(`\ufeff${ORDERS}`, "utf16le")).cli("check");
    expect(stderr).toContain("save it as UTF-8");
  });
});

describe("freshness.yml", () => {
  test.each([
    ["a byte order mark and CRLF", `\ufeff${ORDERS.replaceAll("\n", "\r\n")}`],
    ["CR alone", ORDERS.replaceAll("\n", "\r")],
    ["no-break spaces, as pasted from a page", ORDERS.replaceAll(" ", "\u00a0")],
    ["empty sections", `---\n${ORDERS}dashboards:\nmonitor:\n`],
    ["anchors", `x-base: &base { sla: 2h }\n${HEAD}    <<: *base\n    column: updated_at`],
    [
      "a variable in braces",
      "database: sqlite:app.db\nsources: { orders: { sla: ${LIMIT:-2h}, column: updated_at } }",
    ],
    [
      "no stale stage",
      `${HEAD}    sla: { warnAfter: 2h, staleAfter: null }\n    column: updated_at`,
    ],
    ["variables that only serve needs", `${ORDERS}serve: { readToken: \${UNSET} }`],
  ])("is read with %s", async (_, text) => {
    expect(outcomes((await withConfig(text).cli("check --json")).stdout)).toEqual({
      orders: "fresh",
    });
  });

  test("merges anchors as YAML does: own keys first, then the earlier anchor", () => {
    const text =
      "a: &a { x: 1, y: 1 }\nb: &b { y: 2, z: 2 }\nc: { x: 3, <<: [*a, *b] }\nd: &a 4\ne: *a";
    expect(parseYaml(text)).toMatchObject({ c: { x: "3", y: "1", z: "2" }, e: "4" });
  });

  test("refuses aliases that multiply without bound", () => {
    const levels = Array.from(
      { length: 30 },
      (_, at) => `k${at + 1}: &k${at + 1} [*k${at}, *k${at}]`,
    );
    expect(() => parseYaml(`k0: &k0 x\n${levels.join("\n")}`)).toThrow("aliases expand");
  });

  test("takes no longer to read for using an anchor in every source", () => {
    const costOf = (line: string) => {
      const sources = Array.from({ length: 12_000 }, (_, at) => `  s${at}: ${line}\n`).join("");
      return cpuMsOf(() => parseYaml(`x-a: &a 2h\nsources:\n${sources}`));
    };
    expect(costOf("*a")).toBeLessThan(3 * costOf("2h") + 100);
  });

  test("refuses source 50,001 before it reads any", async () => {
    const sources = Array.from({ length: 50_001 }, (_, at) => `  s${at}:\n    sla: "2h\n`).join("");
    const { stderr } = await withConfig(`sources:\n${sources}`).cli("check");
    expect(stderr).toMatch(/freshness.yml:100002: .*50,000/);
  });

  test("keeps names that look like numbers as typed", () => {
    expect(parseYaml("007: { label: 1.10, table: 0x1f }")).toEqual({
      "007": { label: "1.10", table: "0x1f" },
    });
  });

  test("reads several databases, by paths that start at the config file", async () => {
    const { cli, sql } = workspace({
      "conf/freshness.yml": `databases: { a: "sqlite:a.db", b: "sqlite:../b.db" }
database: a
sources:
  one: { sla: 2h, table: t, column: at }
  two: { sla: 2h, table: t, column: at, database: b }`,
    });
    sql(`CREATE TABLE t AS SELECT '${ago(1)}' AS at`, "conf/a.db");
    sql(`CREATE TABLE t AS SELECT '${ago(9)}' AS at`, "b.db");
    expect(outcomes((await cli("check --json -c conf/freshness.yml")).stdout)).toEqual({
      one: "fresh",
      two: "stale",
    });
  });

  test("takes defaults, groups, a least number of rows and each form of tenant", async () => {
    const { cli, sql } = workspace({
      "freshness.yml": `name: shop
database: sqlite:app.db
defaults: { sla: 2h, owner: ops, timeZone: UTC }
sources:
  logged:
  grouped: { table: t, column: at, by: org, expectGroups: [7, 8], runbook: "https://example.com/t" }
  thin: { table: t, column: at, minRows: 1_000 }
  by_column: { table: t, column: at, tenantColumn: org }
  by_log: { perTenant: true }
  by_table:
    table: t_{tenant}
    column: at`,
    });
    sql(`CREATE TABLE t AS SELECT 7 AS org, '${ago(1)}' AS at UNION SELECT 8, '${ago(9)}';
      CREATE TABLE t_8 AS SELECT '${ago(2.5)}' AS at`);
    expect(outcomes((await cli("check --json --tenant 8")).stdout)).toEqual({
      logged: "not-found",
      grouped: "stale",
      thin: "too-few-rows",
      by_column: "stale",
      by_log: "not-found",
      by_table: "warning",
    });
  });

  test("any text that init writes reads back the same", () => {
    const piece = fc.oneof(
      fc.string({ unit: "binary", maxLength: 3 }),
      fc.constantFrom(..."$ ${ } { ' \" # \\ \n : null".split(" ")),
    );
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        const text = pieces.join("");
        expect(fill(parseYaml(`key: ${yamlText(text)} # note`))).toEqual({ key: text });
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe("variables", () => {
  test("stay values, whatever they hold", () => {
    const A = "x\nstore: {a: [1]} # ${B} $&";
    expect(fill(parseYaml("label: ${A}\nnote: $${A}"), { A })).toEqual({ label: A, note: "${A}" });
  });

  test("are masked in thousands of messages at a cost that does not grow with their number", () => {
    const terminal = new Terminal({ env: {}, stdout: {} } as never);
    const values = Array.from({ length: 5000 }, (_, at) => `region = 'hunter2' AND id = ${at}`);
    for (const value of values) terminal.conceal(value);
    const costMs = cpuMsOf(() => {
      for (const value of values) expect(terminal.redact(`near ${value}.`)).toBe("near ***.");
    });
    expect(costMs).toBeLessThan(2000);
  });

  test("are masked whole where two overlap", () => {
    const terminal = new Terminal({ env: {}, stdout: {} } as never);
    terminal.conceal("app:h", "A");
    terminal.conceal("hunter2", "B");
    expect(terminal.redact("(app:hunter2)")).toBe("(AB)");
  });

  test("are encoded as a URL's user and password, and nowhere else", () => {
    const env = { USER: "a@b", PASSWORD: "p#/@%", HOST: "db:5432", URL: "postgres://u:p%40@h/d" };
    expect(fill(["postgres://${USER}:${PASSWORD}@${HOST}/app", "${URL}"], env)).toEqual([
      "postgres://a%40b:p%23%2F%40%25@db:5432/app",
      env.URL,
    ]);
  });

  test.each([
    ["check", `${HEAD}    sla: \${SECRET}`],
    ["check", "database: ${SECRET}"],
    ["check", "database: postgres://app:hunter2#x@127.0.0.1/db"],
    ["check", "database: { password: hunter2 }"],
    ["check", "database: *hunter2"],
    ["check", "database: !hunter2"],
    ["check", 'database: "hunter2'],
    ["check", `${HEAD}    sla: 2h\n    column: \${SECRET}`],
    ["serve", `${ORDERS}serve: { readToken: hunter2 }`],
    ["serve", `${ORDERS}serve:\n  readToken:hunter2`],
    ["serve", `${ORDERS}serve:\n  readTokn:hunter2`],
    ["serve", `${ORDERS}serve:\n  readToken hunter2`],
    ["serve", `${ORDERS}serve:\n  readToken=hunter2`],
    ["serve", `${ORDERS}serve:\n  readToken:hunter2: x`],
    ["serve", `${ORDERS}serve:\n  port: 80\n    readToken:hunter2`],
    ["serve", `${ORDERS}serve: hunter2`],
    ["serve", `${ORDERS}serve: { readToken:hunter2 }`],
    ["serve", `${ORDERS}serve: { readToken: 0123456789abcdef,hunter2,hunter2 }`],
    ["check", `${ORDERS}databases:\n  lake:postgres://hunter2.example.com/db`],
    ["check", `${ORDERS}dbt:\n  - token:hunter2\nreadToken:hunter2:`],
    ["serve", `${ORDERS}serve: { port: \${SECRET} }`],
    ["serve", `${ORDERS}monitor: { notify: [{ slack: hunter2 }] }`],
    ["serve", `${ORDERS}monitor: { notify: [https://hooks.example.com/hunter2] }`],
    ["serve", `${ORDERS}monitor: { notify: [{ webhook: \${SECRET} }] }`],
  ])("no secret reaches the output of %s for %j", async (command, text) => {
    const { stdout, stderr } = await withConfig(text).cli(command, {
      SECRET: `hunter2"${"x".repeat(99)}`,
    });
    expect(stderr).not.toBe("");
    expect(stdout + stderr).not.toContain("hunter2");
  });
});

describe("a TypeScript module", () => {
  const server = JSON.stringify(
    fileURLToPath(new URL("../../packages/server/index.ts", import.meta.url)),
  );

  test.each([
    "export default options;",
    `import { createFreshness } from ${server};\nexport const freshness = createFreshness(options);`,
  ])("is read from %s", async (ending) => {
    const { cli } = workspace({
      "mine.ts": `const sla: string = "2h";\nconst options = { sources: { api: { sla, read: () => new Date() } } };\n${ending}`,
    });
    expect(outcomes((await cli("check --json -c mine.ts")).stdout)).toEqual({ api: "fresh" });
  });

  test("is refused if its instance is of another release", async () => {
    const { code, stderr } = await workspace({
      "freshness.config.ts":
        'export const freshness = { load() {}, [Symbol.for("freshness-kit.runtime")]: {} };',
    }).cli("check");
    expect([code, stderr]).toEqual([2, expect.stringContaining("same release of freshness-kit")]);
  });

  test.each([
    ['import "server-only";', "./sources", {}],
    ["", "@/lib/sources", { compilerOptions: { paths: { "@/*": ["./*"] } } }],
    ["", "./sources", { extends: "not-installed/tsconfig.json" }],
  ])("may be an app's own, with %j, %j and the tsconfig %j", async (marker, from, tsconfig) => {
    const { cli } = workspace({
      "tsconfig.json": JSON.stringify(tsconfig),
      "lib/sources.ts": 'export const sources = { api: { sla: "2h", read: () => new Date() } };',
      "lib/mine.ts": `${marker}\nimport { sources } from "${from}";\nexport default { sources };`,
    });
    expect(outcomes((await cli("check --json -c lib/mine.ts")).stdout)).toEqual({ api: "fresh" });
  });

  test.each([
    [
      'export default {\n  sources: {\n    a: { read: () => null,\n      sla: "5x" },\n  },\n};',
      "freshness.config.ts:4: sources.a.sla",
    ],
    ['\n\nthrow new Error("no pool");', "freshness.config.ts:3: no pool"],
    ["\nexport default {{};", "freshness.config.ts:2: "],
  ])("gives the line of the mistake in %j", async (text, message) => {
    const { code, stderr } = await workspace({ "freshness.config.ts": text }).cli("check");
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});
