import Database from "libsql";
import { describe, expect, onTestFinished, test } from "vitest";
import { sqlite } from "../../packages/databases/sqlite/index.js";
import { freshnessOn, outcomes, recording } from "./suite/engine.js";
import { fillEvents, KEYED, TIMES } from "./suite/events.js";

/** How the statements of a check read the table: a line for each place where they do. */
async function readsOf(
  columns: string,
  indexes: string[],
  { tenants = [undefined], ...options }: any,
) {
  const db = new Database(":memory:");
  onTestFinished(() => void db.close());
  db.exec(`CREATE TABLE events (${columns});
    ${fillEvents("'o' || (n % 4)", `1781524800 - ${TIMES.untied}`)};
    ${indexes.map((list, at) => `CREATE INDEX index_${at} ON events (${list})`).join(";")}`);
  const { database, statements } = recording(sqlite(db));
  const freshness = freshnessOn(database, { events: { column: "at", ...options } });
  const snapshots = await Promise.all(tenants.map((tenant) => freshness.load({ tenant })));
  for (const snapshot of snapshots) expect(outcomes(snapshot).events).toMatch(/^2026/);
  // The first is the look at the newest rows. The type of a list of keys is taken from no row.
  const sql = statements.find((one) => one.includes("fk_branch"))!;
  const plan = db
    .prepare(
      `EXPLAIN QUERY PLAN ${sql.replaceAll("`events` WHERE FALSE", "events AS unread WHERE FALSE")}`,
    )
    .all();
  return plan.map(({ detail }: any) => detail).filter((line) => /^(SCAN|SEARCH) events/.test(line));
}

const columns = (org = "", more = "") => `org text ${org}, region int, kind int, at int ${more}`;
const BY = { by: "org" };

describe("an index's collation", () => {
  test.each([
    [columns(), ["org COLLATE NOCASE, at"]],
    [columns(), ["org COLLATE RTRIM, at"]],
    [columns("COLLATE NOCASE"), ["org COLLATE BINARY, at"]],
    [columns("COLLATE NOCASE"), ["org COLLATE RTRIM, at"]],
    [columns("", ", UNIQUE (org COLLATE NOCASE, at)"), []],
  ])("that is not its column's leaves one scan for all groups: %s %j", async (table, indexes) => {
    expect(await readsOf(table, indexes, BY)).toHaveLength(1);
  });

  test.each([
    [columns("COLLATE NOCASE"), ["org, at"]],
    [columns("COLLATE NOCASE"), ["org COLLATE nocase, at"]],
    [columns(), ["org COLLATE BINARY, at, lower(org) COLLATE NOCASE"]],
    [columns("COLLATE NOCASE", ", UNIQUE (org, at)"), []],
  ])("that is its column's serves to find each group: %s %j", async (table, indexes) => {
    for (const read of await readsOf(table, indexes, BY)) expect(read).toMatch(/^SEARCH.*\(org/);
  });
});

describe.each(["kind", "kind, at", "at", "org"])("beside an index on (%s)", (other) => {
  const indexes = ["org, at", "org, region, at", other];
  const inTenants = { tenantColumn: "org", tenants: ["o0", "o1"], by: "region" };

  test.each([BY, inTenants, ...KEYED])("each key is still looked up: %j", async (shape: any) => {
    const byKey = shape.by === "region" ? /^SEARCH.*\(org=\? AND region/ : /^SEARCH.*\(org/;
    for (const order of [indexes, indexes.toReversed()])
      for (const read of await readsOf(columns(), order, { ...shape, where: "kind = 1" }))
        expect(read).toMatch(byKey);
  });
});

test.each([BY, ...KEYED])(
  "without an index, the table is read twice at most: %j",
  async (shape) => {
    expect((await readsOf(columns(), [], shape)).length).toBeLessThanOrEqual(2);
  },
);

test("an index that also has the column of where is preferred", async () => {
  const shape = { tenantColumn: "org", tenants: ["o1"], where: "kind = 1" };
  for (const read of await readsOf(columns(), ["org, kind, at", "org, at"], shape))
    expect(read).toContain("(org=? AND kind=?");
});
