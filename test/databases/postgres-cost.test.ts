import { PGlite } from "@electric-sql/pglite";
import { afterAll, describe, expect, test } from "vitest";
import { postgres } from "../../packages/databases/postgres/index.js";
import { freshnessOn, outcomes, recording } from "./suite/engine.js";
import { fillEvents, KEYED, ROWS, TIMES } from "./suite/events.js";

const db = new PGlite();
afterAll(() => db.close());

async function create(age: string, indexes: string[], type = "text") {
  await db.exec(`DROP TABLE IF EXISTS events;
    CREATE TABLE events (org ${type}, region int, kind int, at timestamptz);
    ${fillEvents("'o' || n % 50", `timestamptz '2026-06-15 12:00Z' - ${age} * interval '1 second'`)};
    ${indexes.map((list) => `CREATE INDEX ON events (${list});`).join("")}
    ANALYZE events`);
}

function readBy(node): number {
  const own = node["Actual Rows"] + (node["Rows Removed by Filter"] ?? 0);
  const below = (node.Plans ?? []).reduce((sum, child) => sum + readBy(child), 0);
  return below + (node["Relation Name"] === "events" ? own * node["Actual Loops"] : 0);
}

async function rowsRead({ tenants = [undefined], ...options }: any) {
  const { database, statements } = recording(postgres(db));
  const freshness = freshnessOn(database, { events: { column: "at", ...options } });
  const snapshots = await Promise.all(tenants.map((tenant) => freshness.load({ tenant })));
  for (const snapshot of snapshots) expect(outcomes(snapshot).events).toMatch(/^2026/);
  const sql = statements.find((one) => one.includes("fk_branch"));
  const { rows } = await db.query<any>(`EXPLAIN (ANALYZE, FORMAT JSON) ${sql}`);
  return readBy(rows[0]["QUERY PLAN"][0].Plan);
}

const BY = { by: "org" };

describe.each(Object.entries(TIMES))("with %s times", (_, age) => {
  test.each([[[]], [["org", "at"]], [["org, at", "org, region, at", "at"]]])(
    "a check reads a few scans' rows at most: %j",
    async (indexes) => {
      await create(age, indexes);
      for (const shape of [BY, ...KEYED]) expect(await rowsRead(shape)).toBeLessThan(3 * ROWS);
    },
  );
});

test.each([
  'org COLLATE "POSIX", at',
  "org text_pattern_ops, at",
  "org NULLS FIRST, at",
  "org, at DESC NULLS LAST",
])("an index on (%s) is not in a check's order, so one scan serves all groups", async (index) => {
  await create(TIMES.untied, [index]);
  expect(await rowsRead(BY)).toBe(ROWS);
});

test.each([
  ["text", "org DESC, at DESC"],
  ["varchar(9)", "org, at"],
  ['text COLLATE "POSIX"', "org, at"],
])("groups in %s are looked up in an index on (%s)", async (type, index) => {
  await create(TIMES.untied, [index], type);
  expect(await rowsRead(BY)).toBeLessThan(ROWS / 2);
});
