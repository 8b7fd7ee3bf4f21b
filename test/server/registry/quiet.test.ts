import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { statusAt } from "../../../packages/core/index.js";
import { runtimeOf } from "../../../packages/server/runtime.js";
import { HOUR, instance, iso, memory, MINUTE, T0 } from "../support.js";

const DAY = 24 * HOUR;

afterEach(() => vi.useRealTimers());

/** `refunds` and its table of runs. Times are given as ages at T0. */
function refunds({ record, sync, failure }, source = {}, options = {}) {
  const { db, database } = memory("CREATE TABLE refunds (at, region); CREATE TABLE runs (at, ok)");
  const add = (table, atMs, more) => db.exec(`INSERT INTO ${table} VALUES (${atMs}, ${more})`);
  if (record !== undefined) add("refunds", T0 - record, "'eu'");
  if (sync !== undefined) add("runs", T0 - sync, 1);
  if (failure !== undefined) add("runs", T0 - failure, 0);
  const failedAt = "CASE WHEN ok = 0 THEN at END";
  const given = {
    database,
    defaults: { sla: "1h" },
    sources: {
      sync: { table: "runs", column: "at", where: "ok = 1", failedAt },
      refunds: { column: "at", syncedBy: "sync", quietFor: "7d", ...source },
    },
    ...options,
  };
  const made = instance(given);
  return { ...made, db, add, restart: () => instance(given, made.clock) };
}

/** The same with functions, whose answers the test sets. */
function withReads(answers, source = {}, more = {}) {
  const reads = { sync: vi.fn(() => answers.sync), table: vi.fn(() => answers.table) };
  const table = { read: reads.table, syncedBy: "sync", quietFor: "7d", ...source };
  const sources = { sync: { read: reads.sync }, table, ...more };
  return { reads, answers, ...instance({ defaults: { sla: "1h" }, sources }) };
}

const ago = (ageMs) => (ageMs === undefined ? undefined : iso(T0 - ageMs));

test.each([
  [{ record: 3 * DAY, sync: 4 * MINUTE }, "fresh", { syncedAt: 4 * MINUTE }],
  [
    { record: 3 * DAY, sync: 9 * HOUR, failure: HOUR },
    "stale",
    { syncedAt: 9 * HOUR, failedAt: HOUR },
  ],
  [{ record: 3 * DAY, sync: 4 * MINUTE, failure: HOUR }, "fresh", { syncedAt: 4 * MINUTE }],
  [{ record: 30 * DAY, sync: 4 * MINUTE }, "stale", { syncedAt: 23 * DAY, lastSyncAt: 4 * MINUTE }],
  [{ record: 2 * MINUTE }, "fresh", {}],
  [{ record: 3 * DAY, failure: HOUR }, "stale", { failedAt: HOUR }],
  [{ record: 3 * DAY, sync: -3 * HOUR }, "stale", {}],
  [{ record: 3 * DAY, sync: -MINUTE }, "fresh", { syncedAt: 0 }],
  [{ sync: 4 * MINUTE }, "unknown", {}],
])("a table with the ages %j is %s", async (ages, status, shown) => {
  const source = await refunds(ages).only("refunds");
  expect([source.status, statusAt(source, T0)]).toEqual([status, status]);
  expect(source.asOf).toBe(ago(ages.record) ?? null);
  for (const field of ["syncedAt", "lastSyncAt", "failedAt"])
    expect(source[field], field).toBe(ago(shown[field]));
});

test("a table is judged at max(asOf, min(last sync, asOf + quietFor)), after any run of changes", async () => {
  const age = fc.integer({ min: 0, max: 3 * DAY });
  const step = fc.record({ record: age, sync: fc.option(age) });
  const quiet = fc.option(fc.integer({ min: 1, max: 48 }));
  const property = fc.asyncProperty(fc.array(step), quiet, async (steps, quietHours) => {
    const { answers, only, clock } = withReads({}, { quietFor: quietHours && `${quietHours}h` });
    for (const { record, sync } of steps) {
      clock.now += MINUTE;
      answers.table = clock.now - record;
      answers.sync = sync === null ? null : clock.now - sync;
      const untilMs = answers.table + (quietHours ?? Infinity) * HOUR;
      const judgedMs = Math.max(answers.table, Math.min(answers.sync ?? 0, untilMs));
      await only("sync");
      const { asOf, syncedAt, warnAt, status } = await only("table");
      expect([asOf, syncedAt ?? asOf, warnAt]).toEqual(
        [answers.table, judgedMs, judgedMs + HOUR].map(iso),
      );
      expect(status === "fresh").toBe(clock.now - judgedMs <= HOUR);
    }
  });
  await fc.assert(property, { seed: 22, numRuns: 100 });
});

test("a sync moves the deadlines, and not the revision", async () => {
  const { only, add, clock } = refunds({ record: 3 * DAY, sync: 4 * MINUTE });
  const before = await only("refunds");
  add("runs", (clock.now += 5 * HOUR), 1);
  expect(await only("refunds")).toMatchObject({
    status: "fresh",
    warnAt: iso(clock.now + HOUR),
    revision: before.revision,
  });
});

test("with quietFor alone, the load time is the sync, and leaves the revision as it is", async () => {
  const read = () => ({ asOf: T0 - 3 * DAY, lastLoadedAt: clock.now - MINUTE });
  const { only, clock } = instance({ sources: { a: { sla: "1h", quietFor: "7d", read } } });
  const { revision } = await only("a");
  clock.now += DAY;
  expect(await only("a")).toMatchObject({
    status: "fresh",
    syncedAt: iso(clock.now - MINUTE),
    revision,
  });
  clock.now += 4 * DAY;
  expect((await only("a")).status).toBe("stale");
});

test("each group is quiet for itself", async () => {
  const { only, add } = refunds({ record: 3 * DAY, sync: MINUTE }, { by: "region" });
  add("refunds", T0 - 30 * DAY, "'us'");
  const { status, groups } = await only("refunds");
  expect(status).toBe("stale");
  expect(groups.oldest.map((group) => [group.key, statusAt(group, T0)])).toEqual([
    ["us", "stale"],
    ["eu", "fresh"],
  ]);
});

test("each tenant goes by its own sync", async () => {
  const syncs = { acme: T0 - MINUTE, globex: T0 - 9 * HOUR };
  const { freshness } = instance({
    defaults: { sla: "1h" },
    sources: {
      sync: { perTenant: true, read: ({ tenant }) => syncs[tenant] },
      table: { perTenant: true, syncedBy: "sync", quietFor: null, read: () => T0 - 90 * DAY },
    },
  });
  const loads = ["acme", "globex"].map((tenant) => freshness.load({ sources: "table", tenant }));
  expect((await Promise.all(loads)).map(({ status }) => status)).toEqual(["fresh", "stale"]);
});

test("in a rush of new tenants, each keeps its sync", async () => {
  const { freshness } = instance({
    wait: "1m",
    defaults: { sla: "1h" },
    sources: {
      sync: { perTenant: true, read: () => T0 },
      table: { perTenant: true, syncedBy: "sync", quietFor: "7d", read: () => T0 - DAY },
    },
  });
  const loads = Array.from({ length: 3000 }, (_, tenant) =>
    freshness.load({ sources: "table", tenant }),
  );
  expect(new Set((await Promise.all(loads)).map(({ status }) => status))).toEqual(
    new Set(["fresh"]),
  );
});

test("one heartbeat for 50 tables is read once, and each table once", async () => {
  const [beat, read] = [vi.fn(() => T0 - MINUTE), vi.fn(() => T0 - 3 * DAY)];
  const ids = Array.from({ length: 50 }, (_, at) => `table${at}`);
  const tables = ids.map((id) => [id, { read, syncedBy: "beat", quietFor: "7d" }]);
  const sources = { beat: { read: beat }, ...Object.fromEntries(tables) };
  const { freshness } = instance({ defaults: { sla: "1h" }, sources });
  expect((await freshness.load({ sources: ids })).status).toBe("fresh");
  expect([beat.mock.calls.length, read.mock.calls.length]).toEqual([1, 50]);
});

describe("the order of the two checks", () => {
  test("a sync that was seen after the table does not speak for the rows that it brought", async () => {
    const { answers, only, freshness, clock } = withReads({ table: T0 - DAY, sync: T0 - 9 * HOUR });
    await only("table");
    answers.table = answers.sync = clock.now += 1000;
    await freshness.measure("sync");
    expect(await only("table")).toMatchObject({ status: "stale", asOf: iso(T0 - DAY) });
  });

  test("a slow sync makes no quiet table late: the table is read again after it", async () => {
    vi.useFakeTimers();
    const { reads, answers, freshness } = withReads({ table: T0 - 3 * DAY });
    reads.sync.mockImplementation(async () => {
      await new Promise((resolve) => setTimeout(resolve, 20_000));
      answers.table = T0 - 2 * DAY;
      return T0;
    });
    const loading = freshness.load({ sources: "table" }, { wait: "1m" });
    await vi.advanceTimersByTimeAsync(21_000);
    expect((await loading).sources).toMatchObject([{ status: "fresh", asOf: iso(T0 - 2 * DAY) }]);
  });

  test("with a store, that second read does not wait for the claim of the first", async () => {
    const sync = { read: () => new Promise((resolve) => setTimeout(resolve, 900, T0)) };
    const table = { read: () => T0 - DAY, syncedBy: "sync", quietFor: "7d" };
    const options = { name: "shop", store: memory().database, defaults: { sla: "1h" } };
    const { freshness } = instance({ ...options, sources: { sync, table } });
    await freshness.setup();
    vi.useFakeTimers();
    const loading = freshness.load({ sources: "table" });
    await vi.advanceTimersByTimeAsync(1000);
    expect((await loading).status).toBe("fresh");
  });

  test("a sync that hangs does not hold up a table that is fresh by its own rows", async () => {
    vi.useFakeTimers();
    const loading = withReads({ table: T0, sync: new Promise(() => {}) }).only("table");
    await vi.advanceTimersByTimeAsync(1000);
    expect((await loading).status).toBe("fresh");
  });

  test("before a table is said to be late, its sync is read again", async () => {
    const sync = { sla: "26h", cacheTtl: "1d", read: () => answers.sync };
    const { answers, only, clock } = withReads({ table: T0 - DAY, sync: T0 }, {}, { sync });
    await only("table");
    answers.sync = clock.now += HOUR + 1;
    expect((await only("table")).status).toBe("fresh");
  });

  test("so it is at the table's first check, if the sync was read long before", async () => {
    const sync = { sla: "26h", cacheTtl: "1d", read: () => answers.sync };
    const { answers, only, clock } = withReads({ table: T0 - DAY, sync: T0 }, {}, { sync });
    await only("sync");
    answers.sync = clock.now += 2 * HOUR;
    expect((await only("table")).status).toBe("fresh");
  });

  test.each([
    ["measure", (freshness) => freshness.measure("table")],
    ["Check again", (freshness) => freshness.load({ sources: "table", check: true })],
  ])("%s reads the sync too", async (_, act) => {
    const { answers, only, freshness } = withReads({ table: T0 - DAY, sync: T0 - 9 * HOUR });
    await only("table");
    answers.sync = T0;
    expect((await act(freshness)).status).toBe("fresh");
  });
});

test("when a sync cannot be read, the last one stands and ages, unless the rows move back", async () => {
  for (const [lostMs, statuses] of [
    [0, ["fresh", "stale"]],
    [DAY, ["stale", "stale"]],
  ]) {
    const { answers, only, clock } = withReads({ table: T0 - 3 * DAY, sync: T0 });
    await only("table");
    answers.sync = new Error("down");
    answers.table -= lostMs;
    for (const [at, afterMs] of [MINUTE, 2 * HOUR].entries()) {
      clock.now += afterMs;
      expect((await only("table")).status).toBe(statuses[at]);
    }
  }
});

describe("rows that move back, as after a restore,", () => {
  const [newer, older] = [T0 - DAY, T0 - 5 * DAY];

  test.each([
    ["are not spoken for by the sync before that", [older, T0], [older, T0], "stale"],
    ["nor after the table was empty", [null, T0], [older, T0], "stale"],
    ["nor after a check that failed", [older, T0], [new Error("down"), T0], [older, T0], "stale"],
    ["are fresh after the next sync", [older, T0], [older, T0 + MINUTE], "fresh"],
    ["are fresh when the lost ones return", [older, T0], [newer, T0], "fresh"],
    ["go by a sync that moved back with them", [older, T0 - MINUTE], "fresh"],
  ])("%s", async (_, ...steps) => {
    const status = steps.pop();
    const { answers, only, clock } = withReads({ table: newer, sync: T0 });
    for (const [table, sync] of steps) {
      await only("table");
      Object.assign(answers, { table, sync });
      clock.now += MINUTE;
    }
    expect((await only("table")).status).toBe(status);
  });

  test("stay fresh where a sync that was not due to be read has deleted the newest", async () => {
    const sync = { sla: "26h", cacheTtl: "1d", read: () => answers.sync };
    const { answers, only, clock } = withReads({ table: newer, sync: T0 }, {}, { sync });
    await only("table");
    Object.assign(answers, { table: older, sync: (clock.now += MINUTE) });
    expect((await only("table")).status).toBe("fresh");
  });

  test("on an engine that bills, are read again only when the next sync has come", async () => {
    const { db, database } = memory(`CREATE TABLE quiet AS SELECT ${newer} AS at`);
    let [syncMs, mark] = [T0, "before"];
    const { only, clock } = instance({
      database: { ...database, billed: true, changeMarks: async () => [mark] },
      defaults: { sla: "1h" },
      sources: {
        sync: { read: () => syncMs },
        quiet: { column: "at", syncedBy: "sync", quietFor: "7d" },
      },
    });
    const later = () => ((clock.now += 3 * MINUTE), only("quiet"));
    await only("quiet");
    db.exec(`UPDATE quiet SET at = ${older}`);
    mark = "after";
    const { measuredAt } = await later();
    expect(await later()).toMatchObject({ status: "stale", measuredAt });
    syncMs = clock.now;
    expect((await later()).status).toBe("fresh");
  });
});

test("on an engine that bills, a sync that resumes is not put off by the table's mark", async () => {
  const { database } = memory(`CREATE TABLE quiet AS SELECT ${T0 - DAY} AS at`);
  let syncMs = T0 - 9 * HOUR;
  const { only, clock } = instance({
    database: { ...database, billed: true, changeMarks: async () => ["same"] },
    defaults: { sla: "1h" },
    sources: {
      sync: { read: () => syncMs },
      quiet: { column: "at", syncedBy: "sync", quietFor: "7d" },
    },
  });
  expect((await only("quiet")).status).toBe("stale");
  syncMs = clock.now += 3 * MINUTE;
  expect((await only("quiet")).status).toBe("fresh");
});

test.each([
  ["in time", T0 - 4 * MINUTE, { status: "fresh", asOf: iso(T0) }],
  ["stopped", T0 - 9 * HOUR, { status: "stale", asOf: iso(T0 - 9 * HOUR) }],
])("a mart that was built from a quiet table goes by its sync: %s", async (_, sync, expected) => {
  const mart = { dependsOn: "table", read: () => T0 };
  const { only } = withReads({ table: T0 - 3 * DAY, sync }, {}, { mart });
  expect(await only("mart")).toMatchObject(expected);
});

test("a quiet mart that is refreshed from a dead stream is late", async () => {
  const stream = { read: () => T0 - 9 * HOUR };
  const { only } = withReads({ table: T0 - DAY, sync: T0 }, { dependsOn: "stream" }, { stream });
  expect(await only("table")).toMatchObject({
    status: "stale",
    asOf: iso(T0 - DAY),
    syncedAt: iso(T0 - 9 * HOUR),
    upstream: { id: "stream" },
  });
});

describe("whenEmpty", () => {
  const calm = { status: "unknown", problem: { reason: "first-load" }, warnAt: null };

  test.each([{}, { by: "region" }, { by: "region", expectGroups: ["eu"] }])(
    "makes a table with %j calm until it is first seen with rows",
    async (more) => {
      const source = { whenEmpty: "first-load", ...more };
      const { only, add, db, clock, errors } = refunds({ sync: MINUTE }, source);
      expect(await only("refunds")).toMatchObject(calm);
      expect(errors).toEqual([]);
      add("refunds", (clock.now += MINUTE), "'eu'");
      expect((await only("refunds")).status).toBe("fresh");
      db.exec("DELETE FROM refunds");
      clock.now += MINUTE;
      expect((await only("refunds")).problem.reason).toMatch(/no-rows|missing-group/);
    },
  );

  test("ends with rows that are too few to count", async () => {
    const source = {
      whenEmpty: "first-load",
      minRows: 5,
      syncedBy: undefined,
      quietFor: undefined,
    };
    const { only, db, clock } = refunds({ record: MINUTE }, source);
    await only("refunds");
    db.exec("DELETE FROM refunds");
    clock.now += MINUTE;
    expect((await only("refunds")).problem.reason).toBe("no-rows");
  });

  test("does not hide a table that is missing", async () => {
    const { only } = refunds({}, { whenEmpty: "first-load", table: "refnuds" });
    expect((await only("refunds")).problem.reason).toBe("not-found");
  });

  test("with a store, a table that was emptied is not calm after a restart", async () => {
    const options = { name: "shop", store: memory().database, wait: "30s" };
    const made = refunds({ record: MINUTE }, { whenEmpty: "first-load" }, options);
    await made.freshness.setup();
    await made.freshness.measure("refunds");
    made.db.exec("DELETE FROM refunds");
    for (const afterMs of [MINUTE, DAY]) {
      made.clock.now += afterMs;
      expect((await made.restart().freshness.measure("refunds")).problem.reason).toBe("no-rows");
    }
  });
});

describe("a failed run", () => {
  test.each([
    [{ asOf: T0 - 5 * MINUTE }, "fresh", iso(T0 - MINUTE)],
    [{ asOf: T0 - 5 * MINUTE, lastLoadedAt: T0 }, "fresh", undefined],
    [{ asOf: null }, "unknown", iso(T0 - MINUTE)],
  ])("from read, beside %j, changes no status", async (facts, status, failedAt) => {
    const read = () => ({ ...facts, failedAt: T0 - MINUTE });
    const source = await instance({ sources: { a: { sla: "1h", read } } }).only("a");
    expect([source.status, source.failedAt]).toEqual([status, failedAt]);
  });

  test("that is recorded reaches other instances and synced tables, until a good one", async () => {
    const options = { name: "shop", store: memory().database, wait: "30s" };
    const { freshness, clock, restart } = refunds({ record: DAY, sync: 5 * MINUTE }, {}, options);
    await freshness.setup();
    const failed = { status: "fresh", failedAt: iso(T0) };
    expect(await freshness.record("sync", { failed: true })).toMatchObject(failed);
    clock.now += MINUTE;
    const other = restart();
    expect(await other.only("refunds")).toMatchObject(failed);
    expect((await freshness.record("sync")).failedAt).toBeUndefined();
    clock.now += MINUTE;
    await other.only("sync");
    expect((await other.only("refunds")).failedAt).toBeUndefined();
  });

  test("that is recorded leaves the log as it is", async () => {
    const { database } = memory();
    const sources = { job: { sla: "1h" } };
    const { freshness, clock } = instance({ name: "shop", database, store: database, sources });
    await freshness.setup();
    expect(await freshness.record("job", { failed: true })).toMatchObject({
      problem: { reason: "no-record" },
      failedAt: iso(T0),
    });
    await freshness.record("job", { asOf: T0 });
    clock.now += 9 * HOUR;
    expect(await freshness.record("job", { failed: true })).toMatchObject({
      status: "stale",
      lastLoadedAt: iso(T0),
      failedAt: iso(clock.now),
    });
    await expect(freshness.record("job", { failed: true, asOf: T0 })).rejects.toThrow("asOf: ");
  });

  test("of a shared source is not a tenant's to record, or to end", async () => {
    const { freshness } = refunds({ sync: MINUTE }, {}, { name: "shop", store: memory().database });
    await freshness.setup();
    const tenant = "acme";
    await expect(freshness.record("sync", { failed: true, tenant })).rejects.toThrow("tenant: ");
    await freshness.record("sync", { failed: true });
    expect((await freshness.record("sync", { tenant })).failedAt).toBe(iso(T0));
  });

  test("cannot be recorded without a store", async () => {
    await expect(refunds({}).freshness.record("sync", { failed: true })).rejects.toThrow(
      "store: is missing; failed runs are kept in a store",
    );
  });
});

test("history counts quiet hours as fresh, at the age of the sync", async () => {
  const options = { name: "shop", store: memory().database, wait: "30s" };
  const { freshness, add, clock } = refunds({ record: 3 * DAY }, {}, options);
  await freshness.setup();
  for (let minute = 0; minute < 10; minute++, clock.now += MINUTE) {
    add("runs", clock.now, 1);
    await freshness.measure("refunds");
  }
  const { timeMs, readings } = await runtimeOf(freshness).store.history.read("refunds");
  expect(timeMs).toMatchObject({ fresh: 10 * MINUTE, warning: 0, stale: 0 });
  expect(Math.max(...readings.map(({ maxAgeMs }) => maxAgeMs))).toBe(MINUTE);
});
