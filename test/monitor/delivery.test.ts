import { describe, expect, test } from "vitest";
import { DeliveryError, webhook } from "../../packages/monitor/index.js";
import { observe } from "../../packages/server/observer.js";
import { MINUTE, T0 } from "../server/support.js";
import { newStore } from "./stores.js";
import { always, mailbox, never, receiver, summary, world } from "./support.js";

const DAY = 1440;
const hourly = { a: { sla: "1h" } };

/** A receiver whose answer to each alert is `statusOf`'s. */
async function hook(statusOf) {
  const taken = [];
  const { url } = await receiver((out, { json }) => {
    const status = statusOf(json);
    if (status === 200) taken.push(json);
    out.writeHead(status).end();
  });
  return { notify: webhook(url), told: () => summary(taken) };
}

describe("a refusal", () => {
  test.each([400, 413, 422])("with %i is reported, and holds no later alert back", async (code) => {
    const { notify, told } = await hook(({ kind }) => (kind === "opened" ? code : 200));
    const { at, errors } = world(hourly).boot({ notify });
    for (const minute of [61, 90]) await at(minute);
    expect((await at(91)).undelivered).toBe(0);
    expect(told()).toEqual(["escalated a at 91"]);
    expect(errors.map(({ message }) => message)).toEqual([
      `The notifier notify.0 refused an alert: the receiver answered ${code}`,
      'The alert "a is late" was dropped: notify.0 refused it.',
    ]);
  });

  test.each([400, 401, 403, 404])(
    "of all alerts with %i loses nothing once mended",
    async (code) => {
      let status = code;
      const { notify, told } = await hook(() => status);
      const { boot, load } = world(hourly, { store: await newStore("sqlite") });
      const { at } = boot({ notify });
      for (const minute of [61, 91]) await at(minute);
      load("a", 100);
      await at(100);
      status = 200;
      await boot({ notify }).at(106);
      expect(told()).toEqual(["opened a at 61", "escalated a at 91", "resolved a at 100"]);
    },
  );

  test("can come from a function", async () => {
    const kinds = [];
    function notify({ kind }) {
      if (kind === "opened") throw new DeliveryError("too long", { isRefusal: true });
      kinds.push(kind);
    }
    const { at } = world(hourly).boot({ notify });
    for (const minute of [61, 91]) await at(minute);
    expect(kinds).toEqual(["escalated"]);
  });
});

describe.each([DAY, 365 * DAY])("a clock that was %i minutes ahead", (jump) => {
  test("holds and drops no waiting alert, also after a restart", async () => {
    const notify = mailbox("one", always);
    const { boot } = world(hourly, { store: await newStore("sqlite") });
    const { at, through } = boot({ notify });
    await at(61);
    await through(jump + 62, jump + 64);
    notify.refuses = never;
    await boot({ notify }).at(65);
    expect(notify.told()[0]).toBe("opened a at 61");
  });

  test("drops no alert that waits for another monitor's notifier", async () => {
    const notify = mailbox("theirs", always);
    const { boot } = world(hourly, { store: await newStore("sqlite") });
    const ahead = boot({ notify: mailbox("ours") });
    await boot({ notify }).at(61);
    await ahead.through(jump + 62, jump + 64);
    notify.refuses = never;
    await boot({ notify }).at(65);
    expect(notify.told()[0]).toBe("opened a at 61");
  });

  test("does not hide an outage that began meanwhile", async () => {
    const { boot, data } = world({ a: { sla: "999d" } }, { store: await newStore("sqlite") });
    const first = boot();
    await first.at(0);
    data.a = new Error("down");
    await first.at(jump + 1);
    const { through, told } = boot();
    await through(2, 10);
    expect(told()).toEqual(["opened a at 7"]);
  });

  test("does not give the next incident the id of one that it caused", async () => {
    const { at, alerts, told } = world(hourly).boot();
    for (const minute of [0, jump, 1, 91]) await at(minute);
    expect(told()).toEqual([`opened a at ${jump}`, "resolved a at 1", "opened a at 91"]);
    expect(alerts[2].id).not.toBe(alerts[0].id);
  });
});

test("an alert that no notifier takes for 90 days is dropped, with a word in the log", async () => {
  const { at, errors } = world(hourly).boot({
    notify: mailbox("dead", always),
    remindEvery: "never",
  });
  for (let minute = 100; minute < 90 * DAY; minute += 360) await at(minute);
  expect(errors).toHaveLength(1);
  expect((await at(91 * DAY)).undelivered + (await at(92 * DAY)).undelivered).toBe(1);
  expect(errors[1].message).toBe('The alert "a is stale" was dropped: its notifier never took it.');
});

describe("a cron job with no store", () => {
  const idAt = async (app, minute, options = {}) =>
    (await app.boot({}, options).at(minute)).alerts[0].id;

  test("tells of a database that is down, under one id in each replica", async () => {
    const app = world(hourly);
    app.data.a = new Error("down");
    expect(await idAt(app, 1)).toBe(await idAt(app, 2));
    expect(await idAt(app, 1)).not.toBe(await idAt(app, DAY));
  });

  test("gives its late and its stale alert different ids", async () => {
    const app = world(hourly);
    expect(await idAt(app, 61)).toBe(await idAt(app, 62));
    expect(await idAt(app, 61)).not.toBe(await idAt(app, 91));
  });

  test("shares no id with another app", async () => {
    const ids = [
      await idAt(world(hourly), 61),
      await idAt(world(hourly), 61, { name: "shop" }),
      await idAt(world(hourly), 61, { name: "billing" }),
      await idAt(world({ a: { sla: "1h", read: () => T0 } }), 61),
      await idAt(world({ ...hourly, b: { sla: "9h" } }), 61),
    ];
    expect(new Set(ids).size).toBe(ids.length);
  });
});

test("a failing notifier shows, until it has caught up", async () => {
  const ops = mailbox("ops", always);
  const { through, at, freshness } = world({ a: { sla: "1h", owner: "ops" } }).boot({
    owners: { ops },
  });
  const health = () => observe(freshness).deliveries();
  await through(61, 63);
  expect(health()).toEqual([
    expect.objectContaining({ notifier: "notify.0", isFailing: false }),
    {
      notifier: "owners.ops.0",
      waiting: 1,
      oldestWaitingMs: 2 * MINUTE,
      failures: 3,
      isFailing: true,
      lastError: "refused",
    },
  ]);
  ops.refuses = never;
  await at(64);
  expect(health()[1]).toMatchObject({ waiting: 0, failures: 3, isFailing: false, lastError: null });
});

test("a test alert goes to each notifier, and says how each took it", async () => {
  const { notify } = await hook(() => 403);
  const ops = mailbox("ops");
  const { boot } = world({ a: { sla: "1h", owner: "ops" } });
  expect(await boot({ notify, owners: { ops } }).monitor.sendTest()).toEqual([
    { notifier: "notify.0", error: "the receiver answered 403" },
    { notifier: "owners.ops.0", error: null },
  ]);
  expect(ops.alerts).toMatchObject([{ kind: "test", owner: "ops" }]);
  expect(await boot({ notify: undefined }).monitor.sendTest()).toEqual([]);
});
