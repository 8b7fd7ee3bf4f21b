import { beforeEach, describe, expect, test } from "vitest";
import { webhook } from "../../packages/monitor/index.js";
import { iso, MINUTE, T0 } from "../server/support.js";
import { down, ENGINES, incidentsOf, newStore } from "./stores.js";
import { always, mailbox, never, receiver, world } from "./support.js";

describe.each(ENGINES)("with a %s store", (engine) => {
  let store, boot, load, data;
  beforeEach(async () => {
    store = await newStore(engine);
    const sources = { a: { sla: "1h", label: "it's \\ 100%" }, b: { sla: "3h" } };
    ({ boot, load, data } = world(sources, { store }));
  });

  test("a new process for every pass tells the same story as one", async () => {
    const notify = mailbox("one");
    data.b = null;
    for (const minute of [55, 59, 61, 62, 91, 92, 100, 101]) {
      if (minute === 100) load("a", 100);
      await boot({ notify }).at(minute);
    }
    expect(notify.told()).toEqual(["opened a,b at 61", "escalated a at 91", "resolved a at 100"]);
  });

  test("a dead receiver delays no other, and gets everything in order after a restart", async () => {
    const [dead, alive] = [mailbox("dead", always), mailbox("alive")];
    const { at } = boot({ notify: [dead, alive] });
    await at(61);
    await at(91);
    load("a", 100);
    expect((await at(100)).undelivered).toBe(3);
    expect(alive.told()).toEqual(["opened a at 61", "escalated a at 91", "resolved a at 100"]);

    dead.refuses = never;
    expect(await boot({ notify: [alive, dead] }).at(106)).toEqual({ alerts: [], undelivered: 0 });
    expect(dead.told()).toEqual(alive.told());
    expect(alive.told()).toHaveLength(3);
  });

  test("an alert that is refused holds back its own source only", async () => {
    const notify = mailbox("one", ({ kind, source }) => kind === "opened" && source.id === "a");
    const { at } = boot({ notify });
    for (const minute of [61, 91, 181]) await at(minute);
    expect(notify.told()).toEqual(["opened b at 181"]);
  });

  test("a replaced URL gets what waited for the old one, and no secret is stored or logged", async () => {
    const [old, replacement] = [
      await receiver((out) => out.writeHead(410).end()),
      await receiver(),
    ];
    const other = mailbox("other");
    const first = boot({
      notify: [webhook({ url: `${old.url}/s3cret`, secret: "s3cret" }), other],
    });
    await first.at(61);
    await boot({ notify: [other, webhook(replacement.url)] }).at(62);
    expect(replacement.requests.map(({ json }) => json)).toEqual([old.requests[0].json]);
    expect(other.told()).toEqual(["opened a at 61"]);

    const broken = boot({ notify: webhook(`${old.url}/s3cret`) });
    await broken.at(91);
    const rows = await store.query("SELECT * FROM freshness_deliveries", {
      timeoutMs: 9000,
      lockWaitMs: 9000,
      signal: new AbortController().signal,
    });
    expect(rows).not.toEqual([]);
    expect(JSON.stringify([rows, first.errors, broken.errors])).not.toMatch(/s3cret|127\.0/);
  });

  test("what waits for a removed receiver is dropped after a day, with a word in the log", async () => {
    const kept = mailbox("kept");
    await boot({ notify: [mailbox("removed", always), kept] }).at(300);
    const { at, errors } = boot({ notify: kept });
    await at(301);
    expect(errors).toEqual([]);
    for (let hour = 6; hour <= 32; hour++) await at(60 * hour);
    expect(errors.map(({ message }) => message.split(": ")[1])).toEqual(["its notifier is gone."]);
    expect(kept.told()).toEqual(["opened a,b at 300", "reminder a,b at 1740"]);
  });

  test("two monitors send each alert once", async () => {
    const notify = mailbox("one");
    const monitors = [boot({ notify }), boot({ notify })];
    for (const minute of [61, 62, 91, 100, 101]) {
      if (minute === 100) load("a", 100);
      await Promise.all(monitors.map(({ at }) => at(minute)));
    }
    expect(notify.told()).toEqual(["opened a at 61", "escalated a at 91", "resolved a at 100"]);
    expect(monitors.flatMap(({ errors }) => errors)).toEqual([]);
  });

  test("an incident is renewed although another monitor has decided on a later reading", async () => {
    const renewed = [];
    const refresh = (incidents) => renewed.push(...incidents.map(({ source }) => source.id));
    const { at } = boot({ notify: Object.assign(mailbox("one"), { refresh }) }, { cacheTtl: "1d" });
    await at(91);
    const other = boot({ notify: mailbox("other") });
    await other.at(92);
    renewed.length = 0;
    await at(93);
    expect(renewed).toEqual(["a"]);
  });

  test("another app on the store keeps its own alerts", async () => {
    const notify = mailbox("one", always);
    await boot({ notify }).at(61);
    const other = world({ c: { sla: "1h" } }, { name: "blog", store }).boot();
    await other.at(62);
    notify.refuses = never;
    await boot({ notify }).at(63);
    expect([notify.told(), other.told()]).toEqual([["opened a at 61"], ["opened c at 62"]]);
  });

  test("while it is down, alerts go out in order, and it catches up without a repeat", async () => {
    const notify = mailbox("one", always);
    const { at, errors, freshness } = boot({ notify });
    await at(61);
    store.failure = down;
    notify.refuses = never;
    await at(91);
    load("a", 100);
    await at(100);
    await at(181);
    const told = ["opened a at 61", "escalated a at 91", "resolved a at 100", "opened a,b at 181"];
    expect(notify.told()).toEqual(told);
    expect(errors.filter(({ message }) => message.includes("from memory"))).toHaveLength(1);

    store.failure = undefined;
    await at(182);
    await boot({ notify }).at(183);
    expect(notify.told()).toEqual(told);
    expect(await incidentsOf(freshness)).toMatchObject([
      { source: "b", endedAt: null },
      { source: "a", endedAt: null },
      { source: "a", status: "stale", endedAt: iso(T0 + 100 * MINUTE) },
    ]);
  });

  test("what it could not take, and no receiver took, is stored once it is back", async () => {
    const notify = mailbox("one", always);
    const { at } = boot({ notify });
    store.failure = down;
    await at(61);
    store.failure = undefined;
    await at(62);
    notify.refuses = never;
    await boot({ notify }).at(70);
    expect(notify.told()).toEqual(["opened a at 61"]);
  });

  test("a cron job that finds it down with the sources tells of the outage at once", async () => {
    store.failure = down;
    data.a = data.b = new Error("down");
    const { at, told } = boot();
    await at(1);
    expect(told()).toEqual(["opened a,b at 1"]);
  });

  test("a commit whose answer is lost sends its alert once", async () => {
    const { transact } = store;
    store.transact = async (statements, limits) => {
      await transact(statements, limits);
      if (statements[0].includes("freshness_monitors AS stored"))
        throw new Error("connection reset");
    };
    const { through, told } = boot();
    await through(61, 63);
    expect(told()).toEqual(["opened a at 61"]);
  });

  test("a muted incident is still recorded", async () => {
    const { at, told, freshness } = boot({ mute: "a" });
    await at(61);
    expect(told()).toEqual([]);
    expect(await incidentsOf(freshness)).toMatchObject([{ source: "a", status: "warning" }]);
  });
});
