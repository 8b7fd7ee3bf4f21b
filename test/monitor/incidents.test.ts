import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { HOUR, iso, memory, MINUTE, T0 } from "../server/support.js";
import { summary, world } from "./support.js";

const hourly = { sla: "1h", owner: "data-eng" };

describe("an incident", () => {
  test("is told when it opens, turns stale and ends", async () => {
    const { boot, load } = world(
      { orders: { ...hourly, label: "Web orders" } },
      { dashboards: { sales: ["orders"], ops: ["orders"] } },
    );
    const { through, told, alerts } = boot();
    await through(0, 130, (minute) => minute === 120 && load("orders", 120));
    expect(told()).toEqual([
      "opened orders at 61",
      "escalated orders at 91",
      "resolved orders at 120",
    ]);
    expect(alerts.map(({ text }) => text)).toEqual([
      "Web orders (orders) is late. Its newest record is 61 minutes old, and its limit is 1 hour. Owner: data-eng. Dashboards affected: sales, ops.",
      "Web orders (orders) is stale. Its newest record is 91 minutes old, and its limit is 1 hour. Owner: data-eng. Dashboards affected: sales, ops.",
      "Web orders (orders) is fresh again after 60 minutes. Its newest record is 0 seconds old, and its limit is 1 hour. Owner: data-eng. Dashboards that were affected: sales, ops.",
    ]);
    expect(alerts[2].incidents).toMatchObject([{ since: iso(T0 + HOUR), durationMs: HOUR }]);
    expect(new Set(alerts.map(({ id }) => id)).size).toBe(3);
  });

  test("is one alert when the first check finds it stale, with the same id in any process", async () => {
    const { boot } = world({ a: hourly });
    const [first, second] = [boot(), boot()];
    await first.through(200, 205);
    await second.at(300);
    expect(first.alerts).toMatchObject([{ kind: "opened", source: { status: "stale" } }]);
    expect(second.alerts[0].id).toBe(first.alerts[0].id);
  });

  test("never concerns reference data", async () => {
    const { boot, data } = world({ a: { sla: "none" } });
    const { through, told } = boot();
    await through(5000, 5020, (minute) => minute === 5005 && (data.a = new Error("gone")));
    expect(told()).toEqual([]);
  });

  test("opens for an unknown source only once that is confirmed", async () => {
    const { boot, data, load } = world({ a: hourly });
    const { through, told, alerts } = boot();
    await through(0, 4, (minute) => minute > 0 && (data.a = null));
    await through(5, 5, () => load("a", 5));
    await through(6, 20, () => (data.a = null));
    expect(told()).toEqual(["opened a at 11"]);
    expect(alerts[0].text).toContain("The freshness of a is unknown. There is no data here");
  });

  test("does not end in an unknown stretch", async () => {
    const { boot, data, load } = world({ a: hourly });
    const { through, told } = boot();
    await through(61, 62);
    await through(63, 75, () => (data.a = null));
    await through(76, 77, () => load("a", 0));
    await through(78, 79, () => load("a", 78));
    expect(told()).toEqual(["opened a at 61", "resolved a at 78"]);
  });

  test("goes to its owner's notifiers, and to notify otherwise", async () => {
    const { boot } = world({ a: hourly, b: { sla: "1h", owner: "constructor" }, c: { sla: "1h" } });
    const [one, two] = [vi.fn(), vi.fn()];
    const { at, told } = boot({ owners: { "data-eng": [one, two] } });
    await at(61);
    expect(told()).toEqual(["opened b at 61", "opened c at 61"]);
    for (const notifier of [one, two]) {
      expect(summary(notifier.mock.calls.map(([alert]) => alert))).toEqual(["opened a at 61"]);
    }
  });

  test("goes to onError where no notifier takes it", async () => {
    const { at, errors } = world({ a: hourly }).boot({ notify: undefined });
    await at(61);
    expect(errors).toMatchObject([{ source: "a", message: expect.stringContaining("a is late") }]);
  });
});

describe("limits", () => {
  const dashboards = { sales: ["a"], ops: { a: "15m" }, archive: { a: "none" }, slow: { a: "9h" } };

  test("are the strictest that any dashboard sets, and name only those affected", async () => {
    const { boot, load } = world({ a: hourly }, { dashboards });
    const { through, told, alerts } = boot();
    await through(0, 71, (minute) => minute === 70 && load("a", 70));
    expect(told()).toEqual(["opened a at 16", "escalated a at 23", "resolved a at 70"]);
    expect(alerts[0].text).toContain("its limit on ops is 15 minutes");
    expect(alerts.map((alert) => alert.dashboards)).toEqual([["ops"], ["ops"], ["ops", "sales"]]);
  });

  test("count where only a dashboard sets one", async () => {
    const { at, told } = world({ a: { sla: "none" } }, { dashboards }).boot();
    await at(16);
    expect(told()).toEqual(["opened a at 16"]);
  });

  test("follow a cron in plain words", async () => {
    const sla = { warnAfter: "30m", cron: "0 6 * * *", timeZone: "Europe/Berlin" };
    const { at, alerts } = world({ a: { sla } }).boot();
    await at(16 * 60 + 30);
    expect(alerts).toEqual([]);
    await at(16 * 60 + 31);
    await at(48 * 60);
    expect(alerts[0].text).toContain(
      "The load due at 06:00 CEST has not arrived. Its newest record is 16 hours 31 minutes old, and its limit is 30 minutes after a load is due.",
    );
    expect(alerts[1].text).toContain("The load due at 06:00 CEST on 16 Jun 2026 has not arrived.");
  });

  test("stay quiet over a weekend under business hours", async () => {
    const { boot, load } = world({ a: { sla: { warnAfter: "24h", businessHours: {} } } });
    const { at, alerts } = boot();
    load("a", 4 * 1440);
    await at(7 * 1440);
    expect(alerts).toEqual([]);
    await at(7 * 1440 + 1);
    expect(alerts[0].text).toContain("3 days old, and its limit is 24 business hours.");
  });
});

describe("a source that hovers on its limit", () => {
  test.each([
    ["every other check", "10m", (minute) => minute - (minute % 2 ? 10.5 : 9.5)],
    ["just before each hourly load", "1h", (minute) => minute - (minute % 63)],
  ])("%s floods nobody", async (_, sla, newestAt) => {
    const { boot, load } = world({ a: { sla } });
    const { through, alerts } = boot();
    await through(0, 1000, (minute) => load("a", newestAt(minute)));
    expect(alerts.map(({ kind }) => kind)).toEqual(["opened", "resolved", "opened"]);
    await through(1001, 1130, (minute) => load("a", minute));
    expect(alerts.slice(3).map(({ kind }) => kind)).toEqual(["resolved"]);
  });

  test("is still told when it turns stale, and ends once it has been fresh for twice its limit", async () => {
    const { boot, load } = world({ a: hourly });
    const { through, told } = boot();
    await through(
      0,
      350,
      (minute) => ([63, 126].includes(minute) || minute >= 225) && load("a", minute),
    );
    expect(told().slice(2)).toEqual(["opened a at 124", "escalated a at 217", "resolved a at 345"]);
  });
});

describe("an outage", () => {
  function onOneDatabase(sources) {
    const { db, database } = memory(`CREATE TABLE t (at); INSERT INTO t VALUES (${T0})`);
    database.classify = () => "unreachable";
    const table = { table: "t", column: "at" };
    const all = Object.entries(sources).map(([id, source]) => [id, { ...table, ...source }]);
    return {
      ...world(Object.fromEntries(all), { database }).boot(),
      goDown: () => (database.failure = () => Promise.reject(new Error("refused"))),
      comeBack: (minute) => {
        database.failure = undefined;
        db.exec(`UPDATE t SET at = ${T0 + minute * MINUTE}`);
      },
    };
  }

  test("is one message per owner, and one more for each source that ages or finds out later", async () => {
    const { through, told, alerts, goDown, comeBack } = onOneDatabase({
      a: { sla: "2m", owner: "x" },
      b: { sla: "20m", owner: "x", cacheTtl: "3m" },
      c: { sla: "9h", owner: "x", cacheTtl: "30m" },
      d: { sla: "20m", owner: "y" },
    });
    await through(0, 101, (minute) => (minute === 1 ? goDown() : minute === 100 && comeBack(100)));
    expect(told()).toEqual([
      "opened a,b at 6",
      "opened d at 6",
      "escalated b at 31",
      "escalated d at 31",
      "opened c at 35",
      "resolved a,b,c at 100",
      "resolved d at 100",
    ]);
    expect(alerts[0].text.split("\n")).toEqual([
      "2 sources cannot be checked. Owner: x. Dashboards affected: none.",
      "- a is stale. The database of this source could not be reached. Check the database's URL and login, and that it is running. The newest record last seen is 6 minutes old, and its limit is 2 minutes.",
      expect.stringContaining("- The freshness of b is unknown."),
    ]);
  });

  test("that turns sources stale says so once", async () => {
    const { through, told, goDown, comeBack } = onOneDatabase({ a: hourly, b: hourly });
    await through(0, 110, (minute) => (minute === 1 ? goDown() : minute === 100 && comeBack(0)));
    expect(told()).toEqual(["opened a,b at 6", "escalated a,b at 91"]);
  });

  test("does not hide that a late source has turned stale", async () => {
    const { through, told, goDown } = onOneDatabase({ a: hourly, b: hourly });
    await through(61, 120, (minute) => minute === 62 && goDown());
    expect(told()).toEqual(["opened a,b at 61", "escalated a,b at 91"]);
  });

  test("of 500 sources is still a short text", async () => {
    const sources = Array.from({ length: 500 }, (_, at) => [`s${at}`, hourly]);
    const { at, alerts, goDown } = onOneDatabase(Object.fromEntries(sources));
    goDown();
    await at(0);
    await at(5);
    expect(alerts).toHaveLength(1);
    expect(alerts[0].incidents).toHaveLength(500);
    expect(alerts[0].text.split("\n").slice(11)).toEqual(["and 490 more"]);
  });
});

describe("a slow source", () => {
  test("raises nothing while it is checked, and holds up no other", async () => {
    const { boot, data } = world({ slow: hourly, late: hourly });
    const { at, told } = boot({ confirmAfter: "0s" });
    await at(0);
    let answer;
    data.slow = () => new Promise((resolve) => (answer = resolve));
    const pass = at(61);
    await expect.poll(told, { timeout: 20_000 }).toEqual(["opened late at 61"]);
    answer(T0 + HOUR);
    expect(summary((await pass).alerts)).toEqual(["opened late at 61"]);
  });

  test("does not make the others late by the time that it takes", async () => {
    const { boot, data, clock } = world({ slow: { sla: "9h" }, quick: hourly });
    const { at, told } = boot();
    data.slow = () =>
      new Promise((resolve) => setTimeout(() => resolve((clock.now += 2 * MINUTE)), 20));
    await at(59);
    expect(told()).toEqual([]);
  });
});

describe("mute", () => {
  test.each([
    ["an id", "a", ["opened b at 61"]],
    ["ids", ["a", "b"], []],
    ["a function", (source) => source.id === "b", ["opened a at 61"]],
    [
      "a window",
      { sources: ["a"], until: iso(T0 + 70 * MINUTE) },
      ["opened b at 61", "opened a at 70"],
    ],
    [
      "a local window",
      { from: "2026-06-15 15:00", until: "2026-06-15 15:05", timeZone: "Europe/Berlin" },
      ["opened a,b at 65"],
    ],
    ["a window that repeats", { cron: "0 13 * * *", for: "15m" }, ["opened a,b at 75"]],
  ])("takes %s", async (_, mute, expected) => {
    const { through, told } = world({ a: hourly, b: hourly }).boot({ mute });
    await through(55, 80);
    expect(told()).toEqual(expected);
  });

  test("ends only the incidents that were told", async () => {
    const { boot, load } = world({ a: hourly, b: { sla: "70m" } });
    const { through, told } = boot({ mute: { from: new Date(T0 + 65 * MINUTE) } });
    await through(61, 121, (minute) => minute === 120 && load("a", 120) && load("b", 120));
    expect(told()).toEqual(["opened a at 61", "resolved a at 120"]);
  });

  test.each([
    ["throws", () => JSON.parse("{")],
    ["is async", async () => true],
  ])("that %s mutes nothing", async (_, mute) => {
    const { through, told, errors } = world({ a: hourly }).boot({ mute });
    await through(61, 63);
    expect(told()).toEqual(["opened a at 61"]);
    expect(errors).toMatchObject([{ message: expect.stringContaining("mute failed") }]);
  });
});

test("whatever sources do, alerts run opened, escalated, resolved, and no lateness goes untold", async () => {
  const state = fc.constantFrom(0, 70, 200, "empty", "failing");
  const step = fc.tuple(fc.constantFrom(1, 6, 45, 500), state, state);
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 40, size: "max" }), async (steps) => {
      const { boot, data, load } = world({ a: hourly, b: hourly });
      const { at, alerts } = boot();
      // One letter for each change in what the owner believes of a source.
      const story = (id) =>
        alerts
          .flatMap(({ incidents }) => incidents.filter(({ source }) => source.id === id))
          .map(({ durationMs, previousSeverity, severity }) =>
            durationMs !== null
              ? "r"
              : !previousSeverity
                ? "o"
                : severity === previousSeverity
                  ? ""
                  : "e",
          )
          .join("");
      let minute = 0;
      for (const [minutes, ...states] of steps) {
        minute += minutes;
        const now = Object.entries({ a: states[0], b: states[1] });
        for (const [id, age] of now) {
          if (typeof age === "number") load(id, minute - age);
          else data[id] = age === "empty" ? null : new Error("failing");
        }
        await at(minute);
        // What the pace held back goes out within five minutes.
        if (minutes > 1) await at((minute += 5));
        for (const [id, age] of now) {
          expect(story(id)).toMatch(age > 60 && minutes > 1 ? /^(oe?r)*oe?$/ : /^(oe?r)*(oe?)?$/);
        }
      }
      expect(new Set(alerts.map(({ id }) => id)).size).toBe(alerts.length);
    }),
    { seed: 5, numRuns: 60 },
  );
});

test.each([
  ["orders", "Orders", "Orders is late"],
  ["finance_mart", "Finance mart", "Finance mart is late"],
  ["orders", "Sales", "Sales (orders) is late"],
])(
  "a title adds the id %s only where the label %s says something else",
  async (id, label, title) => {
    const { at, alerts } = world({ [id]: { sla: "1h", label } }).boot();
    await at(61);
    expect(alerts[0].title).toBe(title);
  },
);
