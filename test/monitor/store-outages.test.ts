import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MINUTE, T0, watched } from "../server/support.js";
import { down, incidentsOf, newStore } from "./stores.js";
import { always, mailbox, never, world } from "./support.js";

const step = fc.record({
  minutes: fc.constantFrom(1, 1, 6, 20, 45),
  pipe: fc.constantFrom("on", "off", "off", "empty"),
  running: fc.shuffledSubarray([0, 1], { minLength: 1 }),
  cutOff: fc.subarray([0, 1]),
  isRefused: fc.constantFrom(false, false, false, true),
});

/** One pass of one monitor. */
function pass(minutes, pipe, monitor, isCutOff = false) {
  return { minutes, pipe, running: [monitor], cutOff: isCutOff ? [monitor] : [], isRefused: false };
}

/** What a receiver has heard last: one that takes every alert, and one that drops repeats by their id. */
function lastWords({ alerts }) {
  const withoutRepeats = [...new Map(alerts.map((one) => [one.id, one])).values()];
  return [alerts, withoutRepeats].map((heard) => heard.at(-1)?.kind ?? "resolved");
}

const examples = [
  // The one that is cut off ends an incident and opens the next, while the other goes on with the first.
  [
    [
      pass(45, "off", 1),
      pass(1, "off", 0),
      pass(1, "on", 0, true),
      pass(20, "off", 0, true),
      pass(1, "empty", 1),
    ],
    false,
  ],
  // The same, but the other then repeats the end of the first.
  [[pass(45, "off", 0), pass(1, "on", 1, true), pass(20, "off", 1, true)], false],
  // Each opens the incident by itself, and one ends it.
  [
    [
      pass(1, "empty", 0, true),
      pass(20, "empty", 0),
      pass(1, "empty", 1, true),
      pass(1, "on", 0),
      pass(6, "empty", 1),
    ],
    true,
  ],
];

test("the last word that an owner hears is true, however two monitors lose their store", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(step, { maxLength: 14, size: "max" }),
      fc.boolean(),
      async (script, endsLate) => {
        const store = await newStore("sqlite");
        const { boot, load, data } = world({ a: { sla: "10m" } });
        const notify = mailbox("one");
        const links = [watched(store), watched(store)];
        const monitors = links.map((link) => boot({ notify }, { store: link }));
        let [minute, loadedAt] = [0, 0];
        async function run({ minutes, pipe, running, cutOff, isRefused }) {
          minute += minutes;
          if (pipe === "on") loadedAt = minute;
          load("a", loadedAt);
          if (pipe === "empty") data.a = null;
          notify.refuses = isRefused ? always : never;
          links.forEach((link, at) => (link.failure = cutOff.includes(at) ? down : undefined));
          for (const at of running) await monitors[at].at(minute);
        }
        for (const one of script) await run(one);
        const pipe = endsLate ? "off" : "on";
        for (let round = 0; round < 8; round++) {
          await run({ minutes: 8, pipe, running: [0, 1], cutOff: [], isRefused: false });
        }

        for (const kind of lastWords(notify)) expect(kind !== "resolved").toBe(endsLate);
        const recorded = await incidentsOf(monitors[0].freshness);
        expect(recorded.filter(({ endedAt }) => endedAt === null)).toHaveLength(Number(endsLate));
      },
    ),
    { seed: 20, numRuns: 40, examples },
  );
}, 120_000);

describe("an alert that waited in a monitor without its store", () => {
  /** Two monitors and one receiver, which fails at first. */
  async function pair() {
    const store = await newStore("sqlite");
    const { boot, load, clock } = world({ a: { sla: "1h" } });
    const notify = mailbox("one", always);
    const link = watched(store);
    const [cutOff, other] = [link, store].map((its) => boot({ notify }, { store: its }));
    return { cutOff, other, link, notify, load, clock };
  }

  test.each([
    ["is back", undefined],
    ["stays away", down],
  ])("is not the last word after another has told the end, if the store %s", async (_, failure) => {
    const { cutOff, other, link, notify, load } = await pair();
    link.failure = down;
    await cutOff.at(61);
    await cutOff.at(91);
    notify.refuses = never;
    await other.at(92);
    load("a", 100);
    await other.at(100);
    link.failure = failure;
    await cutOff.through(101, 103);
    expect(lastWords(notify)).toEqual(["resolved", "resolved"]);
  });

  test("is not the last word either where a retry sends one that the store had", async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const { cutOff, other, link, notify, load, clock } = await pair();
    clock.now = T0 + 61 * MINUTE;
    cutOff.monitor.start();
    await vi.advanceTimersByTimeAsync(1000);
    link.failure = down;
    notify.refuses = never;
    load("a", 62);
    await other.at(62);
    await vi.advanceTimersByTimeAsync(5000);
    expect(notify.alerts.map(({ kind }) => kind)).toEqual(["opened", "resolved", "opened"]);
    link.failure = undefined;
    await cutOff.at(63);
    await cutOff.monitor.stop();
    expect(lastWords(notify)).toEqual(["resolved", "resolved"]);
  });

  test("does not end the next incident, which another has told meanwhile", async () => {
    const { cutOff, other, link, notify, load } = await pair();
    link.failure = down;
    await cutOff.at(61);
    load("a", 70);
    await cutOff.at(70);
    notify.refuses = never;
    await other.at(250);
    link.failure = undefined;
    await cutOff.through(251, 253);
    expect(lastWords(notify)).toEqual(["opened", "opened"]);
  });
});

test("an alert that waited without the store has no other source's alerts repeated", async () => {
  const store = await newStore("sqlite");
  const { boot, load } = world({ a: { sla: "3h" }, b: { sla: "1h" } });
  const notify = mailbox("one");
  const link = watched(store);
  const [cutOff, other] = [link, store].map((its) => boot({ notify }, { store: its }));
  await cutOff.at(61);
  load("b", 170);
  await cutOff.at(170);
  [link.failure, notify.refuses] = [down, always];
  await cutOff.at(181);
  notify.refuses = never;
  await other.at(231);
  link.failure = undefined;
  await cutOff.through(232, 234);
  const ofB = notify.alerts.filter(({ incidents }) =>
    incidents.some((one) => one.source.id === "b"),
  );
  expect(ofB.map(({ kind }) => kind)).toEqual(["opened", "resolved", "opened"]);
});

test("a commit that lands after it was given up repeats no alert under another id", async () => {
  const store = await newStore("sqlite");
  const { boot, clock } = world({ a: { sla: "1h" } });
  const [notify, dead] = [mailbox("one"), mailbox("dead", always)];
  let isSlow = false;
  async function transact(statements, limits) {
    if (isSlow && statements.join().includes("freshness_alert_states")) {
      clock.now += 10_000;
      await new Promise((resolve) => setTimeout(resolve, 11_000));
    }
    return store.transact(statements, limits);
  }
  const { at } = boot({ notify: [notify, dead] }, { store: { ...store, transact } });
  await at(61);
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  isSlow = true;
  await Promise.all([at(91), vi.advanceTimersByTimeAsync(12_000)]);
  isSlow = false;
  await Promise.all([at(92), vi.advanceTimersByTimeAsync(12_000)]);
  const ids = notify.alerts.filter(({ kind }) => kind === "escalated").map(({ id }) => id);
  expect(new Set(ids).size).toBe(1);
});
