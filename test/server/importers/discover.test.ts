import { PGlite } from "@electric-sql/pglite";
import { afterAll, expect, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { discoverSources } from "../../../packages/server/index.js";
import { HOUR, instance, iso, T0 } from "../support.js";

const pglite = new PGlite();
const database = postgres(pglite);
afterAll(() => pglite.close());

await pglite.exec(`CREATE SCHEMA "Marts";
  CREATE TABLE "Marts"."Daily, Sales" AS SELECT timestamp '2026-06-15 11:00' AS loaded_at;
  CREATE TABLE "Marts".healthy AS SELECT timestamp '2026-06-15 11:00' AS updated_at;
  CREATE TABLE "Marts".scratch (at date);
  COMMENT ON TABLE "Marts".healthy IS 'freshness: sla=2h'`);

async function withComment(comment) {
  await pglite.exec(`COMMENT ON TABLE "Marts"."Daily, Sales" IS ${database.literal(comment)}`);
  const sources = await discoverSources(database, { schema: "Marts" });
  const { freshness, errors } = instance({ sources, wait: "20s" });
  const snapshot = await freshness.load();
  expect(snapshot.sources.at(-1)).toMatchObject({ id: "healthy", status: "fresh" });
  return { ...snapshot, errors, source: snapshot.sources.find(({ id }) => id === "Daily_ Sales") };
}

test.each([
  "freshness: sla=2h column=loaded_at owner=data-eng",
  "Sales by day.\r\nfreshness: sla=2h column=loaded_at owner=data-eng\r\nSee the wiki.",
  "Sales by day. freshness: sla=2h column=loaded_at owner=data-eng. Ask before changing it.",
  " - Freshness : SLA = 2 hours, Column = loaded_at; owner = “data-eng”.",
  "Freshness: loaded hourly\nfreshness: owner='data-eng@example.com' sla=\"2h\"",
])("reads %j", async (comment) => {
  expect((await withComment(comment)).source).toMatchObject({
    status: "fresh",
    owner: "data-eng",
    warnAt: iso(T0 + HOUR),
  });
});

test("reads schedules and zones", async () => {
  const { source } = await withComment(
    "freshness: sla=1h stale_after=never cron=0 6 * * 1,3 cronTimeZone=Europe/Berlin timeZone=Asia/Tokyo label=Daily sales",
  );
  expect(source).toMatchObject({
    label: "Daily sales",
    asOf: "2026-06-15T02:00:00.000Z",
    dueAt: "2026-06-15T04:00:00.000Z",
    staleAt: null,
  });
});

test("reads groups, rows, tenants, lineage and a runbook", async () => {
  await withComment("No limit.");
  await pglite.exec(
    `COMMENT ON TABLE "Marts".scratch IS 'freshness: sla=2h by=region expect_groups=eu, us minRows=1,000 tenantColumn=org dependsOn=healthy,api runbook=https://wiki.example.com/a?b=c.'`,
  );
  const sources = await discoverSources(database, { schema: "Marts" });
  await pglite.exec(`COMMENT ON TABLE "Marts".scratch IS NULL`);
  expect(sources.scratch).toMatchObject({
    by: "region",
    expectGroups: ["eu", "us"],
    minRows: 1000,
    tenantColumn: "org",
    dependsOn: ["healthy", "api"],
    runbook: "https://wiki.example.com/a?b=c",
  });
});

test("passes over prose that declares nothing", async () => {
  expect((await withComment("Data freshness: depends on the vendor.")).source).toBeUndefined();
});

test.each([
  ["freshness: sla=5x owner=data-eng", 'sla: cannot read "5x"'],
  ["freshness: sla=2h colum=at owner=data-eng", 'did you mean "column"?'],
  ["freshness: owner=data-eng", "it has no limit"],
  ["freshness: 2h owner=data-eng", 'cannot read "2h owner=data-eng"'],
  ["freshness: sla=2h sla=3h owner=data-eng", "sla is given twice"],
  ["freshness: sla=2h owner=data-eng\nfreshness: sla=3h", "two such lines"],
  ["freshness: sla=2h owner=data-eng. column=at", "cannot read"],
  ["freshness: sla=2h owner=data-eng where=true", '"where" is not a key'],
  ["freshness: sla=2h owner=data-eng minRows=many", 'minRows: cannot read "many"'],
  ["freshness: sla=2h owner=data-eng dependsOn=helthy", '"helthy" is not a source'],
  ["freshness: sla=2h owner=data-eng cron=@daily timeZone=Asia/Tokyo", "add cronTimeZone"],
])("makes %j unknown, with the cause and its owner", async (comment, cause) => {
  expect(await withComment(comment)).toMatchObject({
    status: "unknown",
    source: { owner: "data-eng", problem: { meaning: "This source is not set up correctly." } },
    errors: [{ message: expect.stringContaining(cause) }],
  });
});

test("tells a misspelt schema from an empty one", async () => {
  expect(await discoverSources(database, { schema: "public" })).toEqual({});
  await expect(discoverSources(database, { schema: "marts" })).rejects.toThrow(
    'schema: "marts" was not found; did you mean "Marts"?',
  );
});
