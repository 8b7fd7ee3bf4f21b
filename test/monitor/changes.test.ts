import { readFileSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { createMonitor } from "../../packages/monitor/index.js";
import { instance, iso, memory, MINUTE, T0 } from "../server/support.js";
import { down, ENGINES, incidentsOf, newStore } from "./stores.js";
import { always, mailbox, never, summary, world } from "./support.js";

const withoutA = { sources: { b: { sla: "9h", read: () => T0 } } };

describe.each(ENGINES)("with a %s store", (engine) => {
  let store, boot, load;
  beforeEach(async () => {
    store = await newStore(engine);
    ({ boot, load } = world({ a: { sla: "1h", owner: "ops" }, b: { sla: "9h" } }, { store }));
  });

  test("maintenance stays muted through the deploy that edits its source", async () => {
    const before = boot();
    await before.through(50, 55);
    const until = iso(T0 + 80 * MINUTE);
    await before.freshness.setNotice("a", { text: "Moving the table.", mute: true, until });
    const sources = { a: { sla: "1h", timeZone: "Europe/Berlin", read: () => T0 } };
    const { through, told } = boot({}, { sources });
    await through(56, 81);
    expect(told()).toEqual(["opened a at 80"]);
  });

  test("a notifier that is added during an incident hears once that it opened", async () => {
    const [first, second] = [mailbox("first"), mailbox("second")];
    await boot({ notify: undefined }).at(61);
    await boot({ notify: first }).through(70, 71);
    const { through } = boot({ notify: [first, second] });
    await through(95, 101, (minute) => minute === 100 && load("a", 100));
    expect(first.told()).toEqual(["opened a at 70", "escalated a at 95", "resolved a at 100"]);
    expect(second.told()).toEqual(["opened a at 95", "resolved a at 100"]);
    expect(second.alerts[0].incidents).toMatchObject([
      { severity: "critical", previousSeverity: null },
    ]);
  });

  test("a monitor with no notifier leaves the app's alerts to the app", async () => {
    const notify = mailbox("slack", always);
    const [page, app] = [boot({ notify: undefined }), boot({ notify })];
    for (const minute of [61, 62, 91, 100, 106]) {
      if (minute === 100) load("a", 100);
      if (minute === 106) notify.refuses = never;
      await page.at(minute);
      await app.at(minute);
    }
    expect(notify.told()).toEqual(["opened a at 61", "escalated a at 91", "resolved a at 100"]);
    expect(page.errors).toHaveLength(1);
  });

  test("monitors with different notifiers each tell their own", async () => {
    const [chat, pager] = [mailbox("chat"), mailbox("pager")];
    const monitors = [boot({ notify: chat }), boot({ notify: pager })];
    for (const minute of [61, 91, 100]) {
      if (minute === 100) load("a", 100);
      for (const { at } of monitors) await at(minute);
    }
    expect(chat.told()).toEqual(["opened a at 61", "escalated a at 91", "resolved a at 100"]);
    expect(pager.told()).toEqual(chat.told());
  });

  test("the owner of a source that a reload removes hears once that its incident is over", async () => {
    const ops = mailbox("ops");
    const { at, through, keepOnly, freshness } = boot({ owners: { ops } });
    await at(61);
    keepOnly("b");
    ops.refuses = always;
    await through(70, 80);
    ops.refuses = never;
    await through(81, 83);
    expect(ops.told()).toEqual(["opened a at 61", "resolved a at 80"]);
    expect(ops.alerts[1].text).toMatch(/^a is no longer watched after 10 minutes. It was removed/);
    expect(ops.alerts[1].source.status).not.toBe("fresh");
    keepOnly("a", "b");
    expect(await incidentsOf(freshness)).toMatchObject([
      { endedAt: iso(T0 + 70 * MINUTE), isRemoved: true },
    ]);
  });

  test("so does the owner of one that is removed across a restart, and no other app ends it", async () => {
    const ops = mailbox("ops");
    await boot({ owners: { ops } }).through(58, 61);
    const other = boot({}, { ...withoutA, name: "blog" });
    await other.through(62, 80);
    for (const minute of [81, 90, 91, 92]) await boot({ owners: { ops } }, withoutA).at(minute);
    expect(ops.told()).toEqual(["opened a at 61", "resolved a at 91"]);
    expect(other.told()).toEqual([]);
  });

  test("an incident stays open through a deploy in which only some instances have its source", async () => {
    const ops = mailbox("ops");
    const [old, next] = [boot({ owners: { ops } }, withoutA), boot({ owners: { ops } })];
    for (let minute = 61; minute < 85; minute += 2) {
      await next.at(minute);
      await old.at(minute + 1);
    }
    expect(ops.told()).toEqual(["opened a at 61"]);
  });

  test("a status page with fewer sources ends no incident between the runs of a job", async () => {
    const ops = mailbox("ops");
    const page = boot({ notify: undefined }, withoutA);
    for (const minute of [100, 160]) {
      await boot({ owners: { ops } }).at(minute);
      for (const later of [1, 20, 40]) await page.at(minute + later);
    }
    expect(ops.told()).toEqual(["opened a at 100"]);
  });

  test("two apps with one id for different tables keep their own incidents", async () => {
    const { db, database } = memory(`CREATE TABLE old (at); CREATE TABLE new (at);
      INSERT INTO old VALUES (${T0}); INSERT INTO new VALUES (${T0})`);
    const [late, fresh] = ["old", "new"].map((table) =>
      world({ a: { sla: "1h", table, column: "at" } }, { name: table, database, store }).boot(),
    );
    for (let minute = 61; minute < 80; minute++) {
      db.exec(`UPDATE new SET at = ${T0 + minute * MINUTE}`);
      await late.at(minute);
      await fresh.at(minute);
    }
    expect([late.told(), fresh.told()]).toEqual([["opened a at 61"], []]);
  });

  test("a store that is down at the start is told what happened meanwhile", async () => {
    const notify = mailbox("one");
    await boot({ notify }).at(61);
    store.failure = down;
    const { through, freshness } = boot({ notify });
    await through(62, 63);
    store.failure = undefined;
    await through(64, 71, (minute) => minute === 70 && load("a", 70));
    expect(notify.told()).toEqual(["opened a at 61", "opened a at 62", "resolved a at 70"]);
    expect(await incidentsOf(freshness)).toMatchObject([{ endedAt: iso(T0 + 70 * MINUTE) }]);
  });
});

test("sources removed during an outage are not called fresh", async () => {
  const { boot, data } = world({ a: { sla: "9h" }, b: { sla: "9h" }, c: { sla: "9h" } });
  const { through, keepOnly, alerts } = boot();
  await through(0, 7, (minute) => minute === 1 && (data.a = data.c = new Error("down")));
  keepOnly("b");
  await through(8, 18);
  expect(alerts.map(({ title }) => title)).toEqual([
    "2 sources cannot be checked",
    "2 sources are no longer watched after 7 minutes",
  ]);
});

describe("after an upgrade from version 1", () => {
  const dump = readFileSync(
    new URL("../server/store/schema/version-1.sql", import.meta.url),
    "utf8",
  );

  async function upgraded(sql, notify) {
    const { database } = memory(dump + sql);
    const sources = { orders: { sla: "2h", owner: "data-eng" } };
    const clock = { now: T0 + 3 * MINUTE };
    const { freshness } = instance({ database, store: database, sources }, clock);
    await freshness.setup();
    await createMonitor(freshness, { notify: undefined }).runOnce();
    for (const _restart of [1, 2]) await createMonitor(freshness, { notify }).runOnce();
    await freshness.record("orders", { asOf: (clock.now += MINUTE) });
    await createMonitor(freshness, { notify }).runOnce();
  }

  test("an alert that waited is delivered once, in today's shape", async () => {
    const notify = mailbox("one");
    await upgraded("", notify);
    expect(notify.told()).toEqual(["opened orders at 2", "resolved orders at 4"]);
    expect(notify.alerts[0]).toMatchObject({
      id: "8454b38dc028dd75e2d83dd3d27a4545",
      incidentCount: 1,
      incidents: [{ tenant: null, affects: [] }],
    });
  });

  test("one that waited for onError is delivered, though the key of that route has changed", async () => {
    const toLog = dump.replaceAll("be355af2efae", "85e79e12c6cc");
    const { db, database } = memory(toLog);
    const options = { database, store: database, sources: { orders: { sla: "2h" } } };
    const { freshness, errors } = instance(options, { now: T0 + 3 * MINUTE });
    await freshness.setup();
    expect((await createMonitor(freshness).runOnce()).undelivered).toBe(0);
    expect(errors.filter(({ message }) => message.startsWith("orders is late"))).toHaveLength(1);
    expect(db.prepare("SELECT id FROM freshness_deliveries").all()).toEqual([]);
  });

  test("an incident that was told is not announced again, and its end is", async () => {
    const notify = mailbox("one");
    await upgraded("DELETE FROM freshness_outbox;", notify);
    expect(summary(notify.alerts)).toEqual(["resolved orders at 4"]);
  });
});
