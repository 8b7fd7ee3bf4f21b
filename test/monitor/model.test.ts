import fc from "fast-check";
import { expect, test } from "vitest";
import { createMonitor, DeliveryError } from "../../packages/monitor/index.js";
import { instance, MINUTE, T0 } from "../server/support.js";
import { incidentsOf, newStore } from "./stores.js";

const IDS = ["a", "b", "c", "d", "e"];
const NOTIFIERS = ["first", "second", "third", "spare"];
const DAY_MS = 1440 * MINUTE;

const id = fc.constantFrom(...IDS);
const notifier = fc.constantFrom("first", "second", "third");
const replica = fc.constantFrom(0, 1, 2);
const step = (name, ...values) => fc.tuple(fc.constant(name), ...values);
const steps = fc.array(
  fc.oneof(
    { weight: 8, arbitrary: step("pass", fc.constantFrom(1, 1, 2, 6, 20), fc.subarray([0, 1, 2])) },
    { weight: 5, arbitrary: step("pipe", id, fc.constantFrom("on", "on", "off", "empty", "down")) },
    step("restart", replica),
    step("clock", fc.constantFrom(0, 0, 0, DAY_MS, 365 * DAY_MS)),
    step("answer", notifier, fc.constantFrom("takes", "takes", "fails", "refuses")),
    step("add", notifier),
    step("swap"),
    step("toggle", id),
    step("page"),
  ),
  { minLength: 20, maxLength: 70 },
);

/** A team: its pipelines, its replicas on one store, and what each of its notifiers has taken. */
async function createTeam() {
  const store = await newStore("sqlite");
  const time = { trueMs: T0, aheadMs: 0 };
  const clock = {
    get now() {
      return time.trueMs + time.aheadMs;
    },
  };
  const pipes = Object.fromEntries(IDS.map((one) => [one, { state: "on", stoppedMs: 0 }]));
  const inboxes = Object.fromEntries(
    NOTIFIERS.map((one) => [one, { answer: "takes", alerts: [] }]),
  );
  const [configured, present] = [new Set(["first"]), new Set(IDS)];
  const running = new Map();

  function read(one) {
    const { state, stoppedMs } = pipes[one];
    if (state === "down") throw new Error("down");
    return { on: time.trueMs, off: stoppedMs, empty: null }[state];
  }
  function notifierOf(one) {
    function notify(alert) {
      const { answer, alerts } = inboxes[one];
      if (answer !== "takes") throw new DeliveryError(answer, { isRefusal: answer === "refuses" });
      alerts.push(alert);
    }
    return Object.assign(notify, { id: one });
  }
  function boot(notifiers) {
    const sources = Object.fromEntries(
      [...present].map((one) => [
        one,
        { sla: "10m", owner: one < "e" ? "x" : "y", read: () => read(one) },
      ]),
    );
    const { freshness } = instance({ store, sources }, clock);
    return { freshness, monitor: createMonitor(freshness, { notify: notifiers.map(notifierOf) }) };
  }
  function replicaOf(at) {
    if (!running.has(at)) running.set(at, boot([...configured]));
    return running.get(at);
  }
  const actions = {
    async pass(minutes, replicas) {
      time.trueMs += minutes * MINUTE;
      await Promise.all(replicas.map((at) => replicaOf(at).monitor.runOnce()));
    },
    pipe: (one, state) => (pipes[one] = { state, stoppedMs: time.trueMs }),
    restart: (at) => running.delete(at),
    clock: (aheadMs) => (time.aheadMs = aheadMs),
    answer: (one, answer) => (inboxes[one].answer = answer),
    add: (one) => configured.add(one) && running.clear(),
    swap: () => configured.delete("third") && configured.add("spare") && running.clear(),
    toggle: (one) => (present.delete(one) || present.add(one)) && running.clear(),
    page: () => boot([]).monitor.runOnce(),
  };
  return { actions, pipes, inboxes, configured, present, replicaOf };
}

/** One letter for each alert about a source: opened, escalated, nudged by a reminder, resolved. */
function storyOf(alerts, source) {
  return alerts
    .filter(({ incidents }) => incidents.some((incident) => incident.source.id === source))
    .map(({ kind }) => (kind === "reminder" ? "n" : kind[0]))
    .join("");
}

function expectNoFlood(alerts) {
  expect(new Set(alerts.map((alert) => alert.id)).size).toBe(alerts.length);
  for (const { kind, owner, at } of alerts) {
    const together = alerts.filter((other) => {
      const afterMs = Date.parse(other.at) - Date.parse(at);
      return other.kind === kind && other.owner === owner && afterMs >= 0 && afterMs < 5 * MINUTE;
    });
    expect(new Set(together.map((other) => other.at)).size).toBeLessThanOrEqual(2);
  }
}

test("each notifier hears that every incident opened and ended, and nobody is flooded", async () => {
  await fc.assert(
    fc.asyncProperty(steps, async (script) => {
      const { actions, pipes, inboxes, configured, present, replicaOf } = await createTeam();
      for (const [action, ...values] of script) await actions[action](...values);

      actions.clock(0);
      for (const one of NOTIFIERS) actions.answer(one, "takes");
      for (const minutes of [11, 6, 6, 6]) await actions.pass(minutes, [0, 1]);
      for (const one of configured) {
        for (const source of [...present].filter((late) => pipes[late].state !== "on")) {
          expect(storyOf(inboxes[one].alerts, source)).toMatch(/[oen]$/);
        }
      }

      for (const source of IDS) actions.pipe(source, "on");
      for (const hours of [1, 1, 2, 4, 8, 16, 32, 64, 100, 1]) await actions.pass(60 * hours, [0]);
      const recorded = await incidentsOf(replicaOf(0).freshness);
      expect(recorded.filter(({ endedAt }) => endedAt === null)).toEqual([]);
      for (const one of configured) {
        const { alerts } = inboxes[one];
        // One that came in another's place goes on where that one had got to.
        const mayJoin = script.some(([action]) => action === "swap") && one !== "first";
        const story = mayJoin ? /^([oen]*r)*$/ : /^(on*e?n*r)*$/;
        for (const source of IDS) expect(storyOf(alerts, source)).toMatch(story);
        expectNoFlood(alerts);
      }
      // Those that only a monitor without notifiers saw were in nobody's care.
      if (script.some(([action]) => action === "page")) return;
      const ended = inboxes.first.alerts
        .flatMap(({ incidents }) => incidents.filter(({ durationMs }) => durationMs !== null))
        .map(({ source, since }) => `${source.id} ${since}`);
      expect(ended).toEqual(
        expect.arrayContaining(recorded.map(({ source, since }) => `${source} ${since}`)),
      );
    }),
    { seed: 11, numRuns: 20, endOnFailure: true },
  );
}, 120_000);
