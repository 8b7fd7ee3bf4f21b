import { describe, expect, test } from "vitest";
import { ago, workspace } from "./support.js";

const moduleOf = (sources) =>
  workspace({ "freshness.config.js": `export default { sources: { ${sources} } };` });

const sourcesOf = ({ stdout }) => JSON.parse(stdout).sources;

describe("check names", () => {
  test("the groups that are late or missing, and no other", async () => {
    const { cli, sql } = workspace({
      "freshness.yml": `database: sqlite:app.db
sources: { sales: { sla: 2h, column: at, by: region, expectGroups: [eu, us, apac] } }`,
    });
    sql(`CREATE TABLE sales (region TEXT, at TEXT);
      INSERT INTO sales VALUES ('eu', '${ago(9)}'), ('us', '${ago(1)}')`);
    expect((await cli("check")).stdout).toContain(
      "Data is missing for apac. Nothing has come from eu for 9 hours.\n",
    );
    expect(sourcesOf(await cli("check --json"))[0].groups.count).toBe(3);
  });

  test("the upstream source that was late at the build", async () => {
    const { cli } = moduleOf(`stream: { sla: "2h", read: () => "${ago(9)}" },
      mart: { sla: "26h", dependsOn: ["stream"], read: () => "${ago(1)}" }`);
    const { code, stdout } = await cli("check mart");
    expect([code, stdout]).toEqual([1, expect.stringContaining("Built from stream, which was")]);
    expect(sourcesOf(await cli("check mart --json"))[0].upstream.id).toBe("stream");
  });

  test("the fix, which readers are not shown, and the notice", async () => {
    const { cli } = moduleOf(`odd: { sla: "2h", read: () => "soon" },
      crm: { sla: "2h", read: () => ({ asOf: new Date(), notice: { text: "Reconnect", url: "/crm" } }) }`);
    expect((await cli("check")).stdout).toMatch(
      / odd .*\n {4}fix: Point this source.*\n.* crm .*\n {4}notice: Reconnect \/crm\n/,
    );
    expect(sourcesOf(await cli("check --json"))).toMatchObject([
      { problem: { reason: "unreadable-timestamp", fix: expect.stringContaining("Point this") } },
      { problem: null, notice: { text: "Reconnect" } },
    ]);
  });
});

describe("a source that is paused or awaits its first load", () => {
  const calm = () =>
    moduleOf(`paused: { sla: "2h", read: () => ({ asOf: "${ago(9)}", problem: { reason: "paused" } }) },
      new: { sla: "2h", read: () => ({ asOf: null, problem: { reason: "first-load" } }) },
      old: { sla: "2h", read: () => "${ago(9)}" },
      odd: { sla: "2h", read: () => "soon" }`);

  test.each([
    ["check paused new", 0],
    ["check paused new --fail-on stale", 0],
    ["check paused --fail-on warning", 1],
    ["check new --fail-on warning", 1],
    ["check new odd", 1],
    ["check paused old --fail-on stale", 1],
    ["record paused", 0],
    ["record new", 1],
  ])("%s exits with %i", async (args, code) => {
    expect((await calm().cli(args)).code).toBe(code);
  });

  test("has words of its own", async () => {
    const { stdout } = await calm().cli("check paused new");
    expect(stdout).toMatch(/· paused +paused /);
    expect(stdout).toContain("· first-load  2 sources: 1 first-load, 1 paused");
  });
});

test("the columns line up beside wide and joined characters", async () => {
  const ids = ["注文", "👩‍👩‍👧", "abcd"];
  const { cli } = moduleOf(ids.map((id) => `"${id}": { sla: "2h", read: () => new Date() }`));
  const { stdout } = await cli("check");
  const gaps = ids.map((id) => new RegExp(`${id}( +)`).exec(stdout)[1].length);
  expect(gaps).toEqual([4, 6, 4]);
});
