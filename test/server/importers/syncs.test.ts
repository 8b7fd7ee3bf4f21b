import { PGlite } from "@electric-sql/pglite";
import { afterAll, describe, expect, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { fromDbt } from "../../../packages/server/importers/dbt/index.js";
import { discoverSources } from "../../../packages/server/index.js";
import { manifest, metadata, source } from "./dbt/project.js";
import { HOUR, instance, iso, MINUTE, T0 } from "../support.js";

const DAY = 24 * HOUR;
const SYNCED = iso(T0 - 4 * MINUTE);
const FAILED = iso(T0 - MINUTE);
const MISCONFIGURED = { status: "unknown", problem: { reason: "not-configured" } };

const pglite = new PGlite();
const database = postgres(pglite);
const replica = { ...database };
afterAll(() => pglite.close());

const TIMES = { runs: SYNCED, refunds: iso(T0 - 3 * DAY), old: iso(T0 - 30 * DAY), signups: null };
for (const [table, at] of Object.entries(TIMES)) {
  await pglite.exec(`CREATE TABLE ${table} (org text, loaded_at timestamptz, failed_at timestamptz);
    ${at ? `INSERT INTO ${table} VALUES ('a', '${at}', '${FAILED}')` : ""}`);
}

type Declared = Record<string, Record<string, unknown>>;

async function fromComments(declared: Declared) {
  for (const table of Object.keys(TIMES)) {
    const pairs = Object.entries({ sla: "1h", ...declared[table] }).map(
      ([key, value]) => `${key}=${String(value)}`,
    );
    const comment = declared[table] ? `'freshness: ${pairs.join(" ")}'` : "NULL";
    await pglite.exec(`COMMENT ON TABLE ${table} IS ${comment}`);
  }
  return discoverSources(database);
}

function fromMeta(declared: Declared, options = {}) {
  const nodes = Object.entries(declared).map(([name, freshness]) =>
    source(name, { relation_name: name, meta: { freshness } }),
  );
  return fromDbt(manifest(nodes), options).sources;
}

/** Every source by its id, and what `onError` heard. */
async function load(sources: object, more = {}) {
  const { freshness, errors } = instance({ database, sources, wait: "20s", ...more });
  const snapshot = await freshness.load({ tenant: "a" });
  const heard = errors.map(({ message }) => message).join("\n");
  return { heard, ...Object.fromEntries(snapshot.sources.map((one) => [one.id, one])) };
}

const quiet = (more = {}) => ({ syncedBy: "runs", quietFor: "7d", ...more });
const RUNS = { sla: "1h", column: "loaded_at" };

describe.each([
  ["a table's comment", fromComments],
  ["dbt's meta", fromMeta],
])("%s", (_, imported) => {
  test("tells a quiet table from one that nothing has reached, and awaits a first load", async () => {
    const declared = {
      runs: {},
      refunds: { synced_by: "runs", quiet_for: "7d" },
      old: quiet(),
      signups: { when_empty: "first-load" },
    };
    expect(await load(await imported(declared), { replicas: [replica] })).toMatchObject({
      refunds: { status: "fresh", asOf: TIMES.refunds, syncedAt: SYNCED },
      old: { status: "stale", lastSyncAt: SYNCED },
      signups: { problem: { reason: "first-load" } },
    });
  });

  test.each([null, "never"])("takes quietFor: %s as without end", async (quietFor) => {
    const { old } = await load(await imported({ runs: {}, old: quiet({ quietFor }) }));
    expect(old).toMatchObject({ status: "fresh", syncedAt: SYNCED });
  });

  test("may name a sync of the app's own, and tells of its failed run", async () => {
    const runs = { ...RUNS, failedAt: "failed_at" };
    const { refunds } = await load({ runs, ...(await imported({ refunds: quiet() })) });
    expect(refunds).toMatchObject({ status: "fresh", syncedAt: SYNCED, failedAt: FAILED });
  });

  test.each([
    [quiet({ syncedBy: "rnus" }), {}, '"rnus" is not a source'],
    [quiet({ syncedBy: "own" }), {}, "both be per tenant, or both be shared"],
    [quiet({ tenantColumn: "org" }), {}, "both be per tenant, or both be shared"],
    [quiet({ syncedBy: "refunds" }), {}, "cycle"],
    [{ syncedBy: "runs" }, {}, "quietFor: is missing"],
    [quiet({ quietFor: "soon" }), {}, 'cannot read "soon"'],
    [{ whenEmpty: "calm" }, {}, 'use "first-load"'],
    [quiet({ syncedBy: "api" }), { replicas: [replica] }, "same replicas"],
    [{ quietFor: "7d", loadedAtColumn: "loaded_at" }, { replicas: [replica] }, "beside replicas"],
  ])("with %j makes that one source unknown", async (refunds, more, cause) => {
    const own = { ...RUNS, table: "runs", tenantColumn: "org" };
    const api = { sla: "1h", read: () => SYNCED };
    const sources = await imported({ runs: {}, refunds: { ...refunds, label: "Refunds" } });
    expect(await load({ ...sources, own, api }, more)).toMatchObject({
      refunds: MISCONFIGURED,
      runs: { status: "fresh" },
      heard: expect.stringContaining(cause),
    });
  });

  test.each([
    [{ sla: "5x" }, { tenantColumn: "org" }, {}],
    [{ sla: "5x" }, {}, { replicas: [replica] }],
    [{ tenantColumn: "org", dependsOn: "gone" }, { tenantColumn: "org" }, {}],
  ])("leaves the tables of a sync with %j to their own rows", async (runs, perTenant, more) => {
    const own = { ...RUNS, table: "old", ...quiet(perTenant) };
    const sources = await imported({ refunds: quiet(perTenant), runs });
    expect(await load({ ...sources, own }, more)).toMatchObject({
      runs: MISCONFIGURED,
      refunds: { status: "stale", asOf: TIMES.refunds },
      own: { status: "stale", asOf: TIMES.old },
    });
  });

  test("does not stop the app by closing a cycle with the app's sources", async () => {
    const own = { ...RUNS, table: "runs", dependsOn: "runs" };
    const sources = await imported({ runs: { dependsOn: "own" } });
    expect((await load({ ...sources, own })).runs).toMatchObject(MISCONFIGURED);
    expect((await load({ own, ...sources })).runs).toMatchObject(MISCONFIGURED);
  });

  test("does not excuse a mistake that the app adds", async () => {
    const { runs, refunds } = await imported({ runs: {}, refunds: quiet() });
    await expect(load({ runs, refunds: { ...refunds, syncedBy: "rnus" } })).rejects.toThrow(
      'sources.refunds.syncedBy: "rnus" is not a source',
    );
  });
});

test("a comment takes no SQL for failed runs", async () => {
  expect(await load(await fromComments({ runs: { failedAt: "now()" } }))).toMatchObject({
    runs: MISCONFIGURED,
    heard: expect.stringContaining('"failedAt" is not a key'),
  });
});

test("dbt's meta takes SQL for failed runs", async () => {
  const { refunds } = await load(fromMeta({ runs: { failed_at: "failed_at" }, refunds: quiet() }));
  expect(refunds.failedAt).toBe(FAILED);
});

test.each([
  [{ perTenant: true }, database],
  [{ tenantSetting: "app.tenant" }, { ...database, rowSecurity: undefined }],
])("dbt's meta with %j, which cannot be honoured, stops no app", async (runs, database) => {
  expect((await load(fromMeta({ runs }), { database })).runs).toMatchObject(MISCONFIGURED);
});

describe("with dbt's results", () => {
  const results = (atMs: number) => () => ({
    metadata: metadata("sources", 3),
    results: Object.entries(TIMES).map(([name, at]) => ({
      unique_id: `source.shop.raw.${name}`,
      max_loaded_at: at ?? "0001-01-01T00:00:00+00:00",
      snapshotted_at: iso(atMs),
    })),
  });

  test("a table is quiet, or awaits its first load", async () => {
    const declared = { runs: {}, refunds: quiet(), signups: { whenEmpty: "first-load" } };
    expect(await load(fromMeta(declared, { results: results(T0) }))).toMatchObject({
      refunds: { status: "fresh", syncedAt: SYNCED },
      signups: { problem: { reason: "first-load" } },
    });
  });

  test("a sync does not speak for the time since dbt last looked", async () => {
    const sources = fromMeta({ refunds: quiet() }, { results: results(T0 - 9 * HOUR) });
    expect((await load({ ...sources, runs: RUNS })).refunds.status).toBe("stale");
  });

  test.each([
    [{ failedAt: "failed_at", column: "loaded_at" }, { failedAt: FAILED }],
    [{ quietFor: "7d", loadedAtColumn: "failed_at" }, { status: "fresh" }],
  ])("%j needs the database", async (refunds, expected) => {
    const given = async (more) =>
      (await load(fromMeta({ refunds }, { results: results(T0), ...more }))).refunds;
    expect(await given({})).toMatchObject(MISCONFIGURED);
    expect(await given({ database })).toMatchObject(expected);
  });
});
