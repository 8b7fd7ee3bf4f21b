import { buildSchema, graphql } from "graphql";
import { expect, test } from "vitest";
import { createHandler, freshnessTypeDefs } from "../../../packages/server/index.js";
import { call } from "./openapi.js";
import { HOUR, instance, iso, memory, MINUTE, T0 } from "../support.js";

const DAY = 24 * HOUR;
const SYNCED = iso(T0 - 4 * MINUTE);

async function api(options = {}) {
  const { db, database } = memory(`CREATE TABLE refunds AS SELECT '${iso(T0 - 3 * DAY)}' AS at;
    CREATE TABLE old AS SELECT '${iso(T0 - 30 * DAY)}' AS at; CREATE TABLE signups (at TEXT);
    CREATE TABLE budget AS SELECT '2026M05' AS at`);
  const quiet = { column: "at", syncedBy: "job", quietFor: "7d" };
  const { freshness, clock } = instance(
    {
      database,
      store: memory().database,
      defaults: { sla: "1h" },
      sources: {
        job: {},
        refunds: quiet,
        old: quiet,
        signups: { column: "at", whenEmpty: "first-load" },
        budget: { column: "at", sla: "70d" },
      },
    },
    { now: Date.parse(SYNCED) },
  );
  await freshness.setup();
  await freshness.record("job", { asOf: SYNCED });
  clock.now = T0;
  const handler = createHandler(freshness, { authorize: () => true, ...options });
  const get = async (target) => (await call(handler, target)).body;
  const post = (id, load) =>
    call(handler, `/v1/datasets/${id}/loads`, { method: "POST", body: JSON.stringify(load) });
  return { db, freshness, clock, get, post };
}

test.each([
  ["refunds", { status: "fresh", syncedAt: SYNCED }, `A sync at ${SYNCED} found nothing newer.`],
  ["old", { status: "stale", lastSyncAt: SYNCED }, `Syncs still run, last at ${SYNCED}, but`],
  ["signups", { problem: { reason: "first-load" } }, "first load"],
  ["budget", { asOfMonth: "2026-05" }, "The newest record is from 2026-05, as measured"],
])("the snapshot and the dataset of %s tell of it", async (id, freshness, words) => {
  const { get } = await api();
  expect((await get(`?sources=${id}`)).sources).toMatchObject([freshness]);
  for (const route of [`/v1/datasets/${id}`, `/v1/datasets/${id}/freshness`]) {
    expect(await get(route)).toMatchObject({ freshness, meaning: expect.stringContaining(words) });
  }
});

test("a failed run that is posted is told of the sync's tables, until the next good one", async () => {
  const { get, post, clock } = await api();
  const failedAt = iso(T0);
  expect(await post("job", { failed: true })).toMatchObject({
    status: 200,
    body: { asOf: SYNCED, freshness: { status: "fresh", failedAt } },
  });
  expect(await get("/v1/datasets/refunds/freshness")).toMatchObject({
    meaning: expect.stringContaining(`The last sync failed at ${failedAt}.`),
    freshness: { status: "fresh", failedAt },
  });
  await post("job", { asOf: iso((clock.now += MINUTE)) });
  expect((await get("?sources=refunds")).sources[0]).not.toHaveProperty("failedAt");
});

test.each([{ failed: true, asOf: SYNCED }, { failed: "yes" }])("%j is refused", async (load) => {
  const { body } = await (await api()).post("job", load);
  expect(body.error.code).toBe("bad-load");
});

test("a tenant cannot tell all others that a shared source failed", async () => {
  const { post, get } = await api({ tenant: () => "acme" });
  expect((await post("refunds", { failed: true })).body.error.code).toBe("shared");
  expect((await get("?sources=refunds")).sources[0]).not.toHaveProperty("failedAt");
});

test("check=true reads again what a poll would reuse", async () => {
  const { db, get } = await api();
  await get("?sources=signups");
  db.exec(`INSERT INTO signups VALUES ('${SYNCED}')`);
  expect((await get("?sources=signups")).status).toBe("unknown");
  expect((await get("?sources=signups&check=true")).status).toBe("fresh");
});

test("syncs, failed runs, first loads and months come through GraphQL", async () => {
  const { freshness } = await api();
  await freshness.record("job", { failed: true });
  const { data, errors } = await graphql({
    schema: buildSchema(`${freshnessTypeDefs} type Query { freshness: FreshnessSnapshot! }`),
    source:
      "{ freshness { sources { id status syncedAt lastSyncAt failedAt asOfMonth problem { reason } } } }",
    rootValue: { freshness: () => freshness.load() },
  });
  expect(errors).toBeUndefined();
  expect(data.freshness.sources).toMatchObject([
    { id: "job", syncedAt: null, failedAt: iso(T0) },
    { id: "refunds", status: "fresh", syncedAt: SYNCED, lastSyncAt: null, failedAt: iso(T0) },
    { id: "old", status: "stale", lastSyncAt: SYNCED },
    { id: "signups", problem: { reason: "first-load" } },
    { id: "budget", asOfMonth: "2026-05" },
  ]);
});
