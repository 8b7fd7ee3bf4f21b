import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { memory, MINUTE, T0 } from "../server/support.js";
import { newStore } from "./stores.js";
import { world } from "./support.js";

const hourly = { sla: "1h", owner: "data-eng" };
const DAY = 1440;

describe("one stopped pipeline", () => {
  test.each([1, 0.5])("of 300 sources is few messages, with a check each %d min", async (step) => {
    const ids = Array.from({ length: 300 }, (_, at) => `s${at}`);
    const { boot, load } = world(Object.fromEntries(ids.map((id) => [id, hourly])));
    const { at, alerts } = boot();
    for (const from of [59, 89, 119]) {
      for (let minute = from; minute < from + 10; minute += step) {
        ids.forEach((id, n) => load(id, minute >= 120 + n / 60 ? 120 : n / 60));
        await at(minute);
      }
    }
    expect(alerts.length).toBeLessThanOrEqual(12);
    for (const kind of ["opened", "escalated", "resolved"]) {
      const told = alerts.filter((alert) => alert.kind === kind).flatMap((one) => one.incidents);
      expect(told.map(({ source }) => source.id)).toEqual(ids);
    }
  });

  test("tells of an incident that was over before its turn came", async () => {
    const { boot, load } = world({
      a: hourly,
      b: { ...hourly, sla: "61m" },
      c: { ...hourly, sla: "62m" },
    });
    const { through, told, alerts } = boot();
    await through(61, 70, (minute) => minute === 64 && load("c", 64));
    expect(told()).toEqual([
      "opened a at 61",
      "opened b at 62",
      "opened c at 66",
      "resolved c at 66",
    ]);
    expect(alerts[3].title).toBe("c is fresh again after 2 minutes");
  });
});

describe("a reading that moved back", () => {
  test("to where an earlier incident found it is a new incident, with new ids", async () => {
    const { boot, load } = world({ a: { sla: { warnAfter: "1h", staleAfter: null } } });
    const { through, alerts } = boot();
    await through(61, 320, (minute) => {
      const isLate = minute < 70 || (minute >= 300 && minute < 320);
      load("a", isLate ? 0 : minute);
    });
    expect(alerts.map(({ kind }) => kind)).toEqual(["opened", "resolved", "opened", "resolved"]);
    expect(new Set(alerts.map(({ id }) => id)).size).toBe(4);
  });

  test("in a reload by batches pages nobody, while the badge tells the truth", async () => {
    const { boot, data, load } = world({ a: hourly });
    const { at, told, freshness } = boot();
    await at(0);
    data.a = null;
    await at(1);
    load("a", -9000);
    await at(2);
    expect((await freshness.load()).status).toBe("stale");
    load("a", 0);
    await at(3);
    expect(told()).toEqual([]);
  });

  test("is looked at again before it is told, however long readings are kept", async () => {
    const { boot, data, load } = world({ a: { ...hourly, cacheTtl: "30m" } });
    const { through, told } = boot();
    await through(0, 40, (minute) => {
      if (minute === 30) data.a = null;
      if (minute === 31) load("a", 31);
    });
    expect(told()).toEqual([]);
  });

  test("is looked at again by the next run of a cron job too", async () => {
    const options = { store: await newStore("sqlite"), name: "shop" };
    const { boot, data, load } = world({ a: { ...hourly, cacheTtl: "30m" } }, options);
    data.a = null;
    await boot().at(0);
    load("a", 1);
    expect((await boot().at(10)).alerts).toEqual([]);
  });

  test("and stays back is an incident once that is confirmed", async () => {
    const { boot, load } = world({ a: hourly });
    const { through, told } = boot();
    await through(0, 10, (minute) => minute === 1 && load("a", -9000));
    expect(told()).toEqual(["opened a at 6"]);
  });

  test.each([
    ["one that lends readings", {}],
    ["one that cannot say who it is", { identify: undefined }],
    ["one that has restarted", { identify: async () => randomUUID() }],
  ])("is known to the next run of a cron job, on a database such as %s", async (_, changes) => {
    const { db, database } = memory(`CREATE TABLE t (at); INSERT INTO t VALUES (${T0})`);
    const options = { database: { ...database, ...changes }, store: await newStore("sqlite") };
    const { boot } = world({ a: { sla: "1h", table: "t", column: "at" } }, options);
    await boot().at(0);
    db.exec(`UPDATE t SET at = ${T0 - 9000 * MINUTE}`);
    expect((await boot().at(1)).alerts).toEqual([]);
    expect((await boot().at(6)).alerts).toHaveLength(1);
  });

  test.each([
    ["is synced again", 5, (load) => load("sync", 3), []],
    ["is reloaded", 30, (load) => load("a", -3 * DAY), []],
    ["stays back", 5, () => {}, ["opened a at 6"]],
  ])("of a quiet table must last too: it %s", async (_, days, then, expected) => {
    const { boot, load } = world({
      sync: hourly,
      a: { ...hourly, syncedBy: "sync", quietFor: "7d" },
    });
    const { through, told } = boot();
    await through(0, 10, (minute) => {
      if (minute <= 1) load("a", minute === 0 ? -3 * DAY : -days * DAY);
      if (minute === 3) then(load);
    });
    expect(told()).toEqual(expected);
  });
});

test.each([
  ["whose check fails", new Error("down"), 10, 91],
  ["that stays empty", null, 10, 91],
  ["that was never read", new Error("down"), 0, 91],
])("a source %s turns critical when it would be stale", async (_, value, from, minute) => {
  const { boot, data } = world({ a: hourly });
  const { through, told, alerts } = boot();
  await through(0, 120, (now) => now === from && (data.a = value));
  expect(told().slice(1)).toEqual([`escalated a at ${minute}`]);
  expect(alerts.map(({ incidents }) => incidents[0].severity)).toEqual(["warning", "critical"]);
});

test("an owner is reminded daily of all open incidents, in one message", async () => {
  const { boot } = world({ a: hourly, b: { ...hourly, sla: "5h" } });
  const [daily, never] = [boot(), boot({ remindEvery: "never" })];
  for (let minute = 120; minute < 3 * DAY; minute += 360) {
    for (const { at } of [daily, never]) await at(minute);
  }
  expect(daily.told().slice(2)).toEqual(["reminder a,b at 1560", "reminder a,b at 3000"]);
  expect(daily.alerts[2].title).toBe("Reminder: 2 sources are stale");
  expect(daily.alerts[3].id).not.toBe(daily.alerts[2].id);
  expect(never.told()).toEqual(daily.told().slice(0, 2));
});

test.each([["a"], ["a", "b"]])(
  "every kind of message links to runbook and status",
  async (...ids) => {
    const source = { ...hourly, runbook: "https://wiki.example.com/a" };
    const { boot, load } = world(Object.fromEntries(ids.map((id) => [id, source])));
    const { at, alerts } = boot({ statusUrl: "https://example.com/status/" });
    for (const minute of [61, 91, 2 * DAY]) await at(minute);
    for (const id of ids) load(id, 3 * DAY);
    await at(3 * DAY);
    expect(alerts.map(({ kind }) => kind)).toEqual(["opened", "escalated", "reminder", "resolved"]);
    const url = "https://example.com/status/?source=a";
    for (const { text, incidents } of alerts) {
      expect(text.split(/\s/)).toEqual(expect.arrayContaining([source.runbook, url]));
      expect(incidents[0]).toMatchObject({ runbook: source.runbook, url });
    }
  },
);

test("an alert carries the fix of a problem", async () => {
  const { boot, data } = world({ a: hourly });
  data.a = "soon";
  const [{ text, incidents }] = (await boot().at(0)).alerts;
  expect(incidents[0].fix).toContain("time column");
  expect(text).toContain(incidents[0].fix);
});

test("an alert names the late group", async () => {
  const { database } = memory(`CREATE TABLE t (region, at);
    INSERT INTO t VALUES ('eu', ${T0}), ('us', ${T0 + 60 * MINUTE})`);
  const sources = { a: { sla: "1h", table: "t", column: "at", by: "region" } };
  const { alerts } = await world(sources, { database }).boot().at(61);
  expect(alerts[0].text).toContain('Late groups: "eu". Owner');
});

test("calm states open no incident, and end one without calling it fresh", async () => {
  const { boot, data } = world({ a: hourly, b: hourly });
  const { through, told, alerts } = boot();
  data.b = { problem: { reason: "first-load" } };
  await through(61, 200, (minute) => {
    if (minute === 70) data.a = { asOf: T0, problem: { reason: "paused" } };
  });
  expect(told()).toEqual(["opened a at 61", "resolved a at 70"]);
  expect(alerts[1].title).toBe("a is paused after 10 minutes");
});

test("planned maintenance holds alerts back, and an incident that outlasts it is announced", async () => {
  const sources = { early: { sla: "30m" }, over: hourly, lasting: hourly };
  const { boot, load } = world(sources, { store: await newStore("sqlite") });
  const { through, told, freshness } = boot();
  const window = { text: "Upgrade", from: T0 + 40 * MINUTE, until: T0 + 80 * MINUTE, mute: true };
  for (const id of Object.keys(sources)) await freshness.setNotice(id, window);
  await through(30, 85, (minute) => minute === 70 && load("over", 70));
  expect(told()).toEqual(["opened early at 31", "escalated early at 80", "opened lasting at 80"]);
});

test("a costly source is asked no more often for being watched", async () => {
  let reads = 0;
  const read = () => (reads++, T0);
  const { through } = world({ a: { sla: "9h", cacheTtl: "30m", read } }).boot();
  await through(0, 59);
  expect(reads).toBe(2);
});
