import { describe, expect, test } from "vitest";
import { createFreshness } from "../../../packages/server/index.js";
import { runtimeOf } from "../../../packages/server/runtime.js";
import { HOUR, instance, iso, memory, MINUTE, T0 } from "../support.js";

/** payments -> mart -> report. Each table's newest record is set by the test. */
function pipeline(
  options = {},
  clock = { now: T0 },
  tables = { payments: T0, mart: T0, report: T0 },
) {
  const made = instance(
    {
      sources: {
        payments: { sla: "1h", label: "Payments", read: () => tables.payments },
        mart: { sla: "26h", dependsOn: ["payments"], read: () => tables.mart },
        report: { sla: "26h", dependsOn: "mart", read: () => tables.report },
      },
      ...options,
    },
    clock,
  );
  /** Moves to an hour after T0, and loads these tables then. */
  function at(hours, ...loaded) {
    clock.now = T0 + hours * HOUR;
    for (const table of loaded) tables[table] = clock.now;
  }
  return { ...made, tables, at };
}

const FROM_PAYMENTS = {
  upstream: { id: "payments", label: "Payments" },
  asOf: iso(T0),
  problem: null,
};

test("a mart that was built from good data is not late because its stream stops later", async () => {
  const { only, at } = pipeline();
  at(0.5, "mart");
  await only("mart");
  at(14);
  const mart = await only("mart");
  expect([mart.status, mart.asOf, mart.upstream]).toEqual(["fresh", iso(T0 + HOUR / 2), undefined]);
});

test("a mart that was built from a dead stream is as old as it, until it is built again", async () => {
  const { only, at } = pipeline();
  at(6, "mart");
  const late = {
    ...FROM_PAYMENTS,
    status: "stale",
    warnAt: iso(T0 + HOUR),
    staleAt: iso(T0 + 1.5 * HOUR),
    lastLoadedAt: iso(T0 + 6 * HOUR),
  };
  expect(await only("mart")).toMatchObject(late);
  at(7, "payments");
  expect(await only("mart")).toMatchObject(late);
  at(7.5, "mart");
  const mart = await only("mart");
  expect([mart.status, mart.upstream, mart.lastLoadedAt]).toEqual(["fresh", undefined, null]);
});

test("a mart that was built just after its stream lost its newest rows is late", async () => {
  const { freshness, only, tables, clock } = pipeline();
  await only("payments");
  clock.now += MINUTE;
  tables.payments = T0 - 5 * HOUR;
  await freshness.measure("payments");
  tables.mart = clock.now += 1000;
  expect(await only("mart")).toMatchObject({ status: "stale", upstream: { id: "payments" } });
});

test("the root cause is named through a chain, also after the middle was mended", async () => {
  const { only, at } = pipeline();
  at(6, "mart");
  at(7, "report");
  expect(await only("report")).toMatchObject({ ...FROM_PAYMENTS, status: "stale" });
  at(8, "payments", "mart");
  expect((await only("mart")).status).toBe("fresh");
  expect(await only("report")).toMatchObject({ ...FROM_PAYMENTS, status: "stale" });
});

test.each([
  ["late", "stale", () => {}],
  ["not known to be in time", "unknown", (tables) => (tables.payments = null)],
])("a table built seconds after a mart whose data was %s is %s", async (_, status, spoil) => {
  const { only, at, tables, clock } = pipeline();
  await only("report");
  spoil(tables);
  at(6);
  await only("mart");
  tables.mart = clock.now += 1000;
  tables.report = clock.now += 1000;
  expect(await only("report")).toMatchObject({ status, upstream: { id: "payments" } });
});

test("a mart that was built while its stream was empty is unknown, until it is built again", async () => {
  const { database: store } = memory();
  const options = { store, name: "shop", wait: "30s" };
  const { freshness, only, at, tables, clock } = pipeline(options);
  await freshness.setup();
  await only("mart");
  tables.payments = null;
  at(0.25);
  await only("payments");
  at(0.5, "mart");
  await only("payments");
  tables.payments = T0;
  at(0.6);
  await only("payments");
  const unknown = { status: "unknown", upstream: { id: "payments" } };
  expect(await only("mart")).toMatchObject(unknown);
  at(0.7);
  expect(await pipeline(options, clock, tables).only("mart")).toMatchObject(unknown);
  at(0.8, "mart");
  expect((await only("mart")).status).toBe("fresh");
});

test("a source with no limit passes its upstream source on", async () => {
  const { only } = instance(
    {
      sources: {
        payments: { sla: "1h", label: "Payments", read: () => T0 },
        staging: { sla: "none", dependsOn: ["payments"], read: () => T0 + 6 * HOUR },
        mart: { sla: "26h", dependsOn: ["staging"], read: () => T0 + 6 * HOUR },
      },
    },
    { now: T0 + 6 * HOUR },
  );
  expect(await only("mart")).toMatchObject({ ...FROM_PAYMENTS, status: "stale" });
});

test("a stream that has moved on speaks for a build only through an earlier reading", async () => {
  const watched = pipeline();
  await watched.only("mart");
  const unwatched = pipeline();
  for (const { at } of [watched, unwatched]) {
    at(0.5, "mart");
    at(0.75, "payments");
  }
  expect((await watched.only("mart")).status).toBe("fresh");
  expect(await unwatched.only("mart")).toMatchObject({
    status: "unknown",
    problem: { reason: "upstream-unknown" },
    upstream: { id: "payments" },
  });
  expect(unwatched.errors[0].message).toContain("give the app a store and run a monitor");
});

test("a cached reading from before the build is taken again", async () => {
  const { only, at, freshness } = pipeline();
  at(6);
  await only("payments");
  at(6 + 1 / 3600, "mart");
  expect(await freshness.record("mart")).toMatchObject({ ...FROM_PAYMENTS, status: "stale" });
});

test("a backfill does not excuse a build that was seen to have late data", async () => {
  const { only, at, tables } = pipeline();
  at(6, "mart");
  at(6.1);
  await only("payments");
  at(6.5);
  tables.payments = T0 + 5.9 * HOUR;
  expect(await only("mart")).toMatchObject({ ...FROM_PAYMENTS, status: "stale" });
});

describe("a stream that catches up with back-dated rows", () => {
  /** The stream is seen in trouble at 9 hours, and its rows of 8:50 are there a minute later. */
  async function caughtUp({ builtAfterMs, before = T0, options = {} }) {
    const made = pipeline(options);
    const { freshness, at, tables, clock } = made;
    await freshness.setup();
    tables.payments = before;
    at(9);
    await freshness.measure("payments");
    tables.payments = clock.now - 10 * MINUTE;
    const builtAtMs = clock.now + builtAfterMs;
    clock.now += MINUTE;
    await freshness.measure("payments");
    clock.now += MINUTE;
    tables.mart = builtAtMs;
    return made;
  }

  test.each([
    ["late", T0, "stale"],
    ["empty", null, "unknown"],
  ])("does not excuse a build just after it was seen %s", async (_, before, status) => {
    const { only } = await caughtUp({ builtAfterMs: 10_000, before });
    expect(await only("mart")).toMatchObject({ status, upstream: { id: "payments" } });
  });

  test("does not excuse it after a restart", async () => {
    const options = { name: "shop", store: memory().database, wait: "30s" };
    const { clock, tables } = await caughtUp({ builtAfterMs: 10_000, options });
    const mart = await pipeline(options, clock, tables).only("mart");
    expect(mart).toMatchObject({ ...FROM_PAYMENTS, status: "stale" });
  });

  test("speaks for a build after its rows were seen", async () => {
    const { only } = await caughtUp({ builtAfterMs: 70_000 });
    expect((await only("mart")).status).toBe("fresh");
  });

  test("speaks for it also where only another instance saw them", async () => {
    const options = { name: "shop", store: memory().database, wait: "30s" };
    const idle = pipeline(options);
    const { tables, clock, at } = idle;
    await idle.freshness.setup();
    at(9);
    await idle.freshness.measure("payments");
    tables.payments = clock.now - 10 * MINUTE;
    at(9.1);
    await pipeline(options, clock, tables).freshness.measure("payments");
    at(9.2, "mart");
    at(9.3);
    await idle.freshness.measure("payments");
    expect((await idle.only("mart")).status).toBe("fresh");
  });
});

describe("what the monitor is told of a mart", () => {
  async function assessed({ payments, mart }) {
    const { freshness, only, errors } = pipeline({}, { now: T0 }, { payments, mart });
    await only("mart");
    const runtime = runtimeOf(freshness);
    return { ...runtime.assessItem(runtime.select({ sources: "mart" }).items[0], T0), errors };
  }

  test.each([
    [0, "fresh"],
    [48 * HOUR, "stale"],
  ])("one built %i ms ago from late data is %s by its own rows", async (ageMs, ownStatus) => {
    expect(await assessed({ payments: T0 - 99 * HOUR, mart: T0 - ageMs })).toMatchObject({
      status: "stale",
      ownStatus,
      freshness: { upstream: { id: "payments" } },
    });
  });

  test.each([
    ["no reading from its build", { payments: T0, mart: T0 - HOUR }, true, "run a monitor"],
    ["only a date", { payments: T0 - 13 * HOUR, mart: "2026-06-15" }, true, "Set loadedAtColumn"],
    ["an empty upstream table", { payments: null, mart: T0 }, false, "short of rows"],
  ])("one with %s is unknown, and says what to do", async (_, tables, lacksHistory, fix) => {
    expect(await assessed(tables)).toMatchObject({
      status: "unknown",
      ownStatus: "fresh",
      lacksHistory,
      errors: expect.arrayContaining([
        { source: "mart", reason: "upstream-unknown", message: expect.stringContaining(fix) },
      ]),
    });
  });

  test("a date with a load time is judged at that time", async () => {
    const mart = { asOf: "2026-06-15", lastLoadedAt: T0 };
    expect((await assessed({ payments: T0, mart })).status).toBe("fresh");
  });
});

test("each tenant's mart goes by that tenant's stream", async () => {
  const syncs = { acme: T0 - MINUTE, globex: T0 - 9 * HOUR };
  const { freshness } = instance({
    defaults: { sla: "2h" },
    sources: {
      sync: { perTenant: true, read: ({ tenant }) => syncs[tenant] },
      mart: { perTenant: true, dependsOn: ["sync"], read: () => T0 },
    },
  });
  const statusFor = async (tenant) => (await freshness.load({ sources: "mart", tenant })).status;
  expect([await statusFor("globex"), await statusFor("acme")]).toEqual(["stale", "fresh"]);
});

describe.each([{ name: "shop" }, {}])("with a store and the options %j", (named) => {
  test.each([
    ["was", "mart"],
    ["was not", "payments"],
  ])("the verdict outlasts a restart and a recovery, where the build %s seen", async (_, seen) => {
    const options = { ...named, store: memory().database, wait: "30s" };
    const first = pipeline(options);
    await first.freshness.setup();
    first.at(6, "mart");
    await first.freshness.measure(seen);
    first.at(7, "payments");
    const second = pipeline(options, first.clock, first.tables);
    expect(await second.only("mart")).toMatchObject({ ...FROM_PAYMENTS, status: "stale" });
  });
});

const read = () => T0;

test.each([
  [{ a: { dependsOn: ["a"] } }, "sources.a.dependsOn: makes a cycle, a -> a"],
  [
    { a: { dependsOn: ["b"] }, b: { dependsOn: ["c"] }, c: { dependsOn: ["b"] } },
    "makes a cycle, b -> c -> b",
  ],
  [
    { a: { dependsOn: ["order"] }, orders: {} },
    'dependsOn.0: "order" is not a source; did you mean "orders"?',
  ],
  [
    { a: { dependsOn: ["b"] }, b: { perTenant: true } },
    '"b" is per tenant, and this source is shared',
  ],
])("the dependencies %j fail at start-up", (given, message) => {
  const sources = Object.fromEntries(
    Object.entries(given).map(([id, source]) => [id, { read, ...source }]),
  );
  expect(() => createFreshness({ defaults: { sla: "2h" }, sources })).toThrow(message);
});
