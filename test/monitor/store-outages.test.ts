import fc from "fast-check";
import { expect, test } from "vitest";
import { watched } from "../server/support.js";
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

        // An alert that waited in the memory of a monitor that was cut off is followed by a repeat of the end.
        const hasWaited = script.some(({ isRefused, cutOff }) => isRefused && cutOff.length > 0);
        const withoutRepeats = [...new Map(notify.alerts.map((one) => [one.id, one])).values()];
        const heard = (hasWaited ? notify.alerts : withoutRepeats).map(({ kind }) => kind);
        expect((heard.at(-1) ?? "resolved") !== "resolved").toBe(endsLate);
        const recorded = await incidentsOf(monitors[0].freshness);
        expect(recorded.filter(({ endedAt }) => endedAt === null)).toHaveLength(Number(endsLate));
      },
    ),
    { seed: 20, numRuns: 40, examples },
  );
}, 120_000);
