import { expect, test } from "vitest";
import { iso, MINUTE, T0 } from "../server/support.js";
import { newStore } from "./stores.js";
import { mailbox, world } from "./support.js";

const heldBy = ({ monitor }) =>
  monitor.held().map(({ source, kind, reason, until }) => [source.id, kind, reason, until]);
const minute = (count) => iso(T0 + count * MINUTE);

test("says what waits for confirmation, for a mute to end, or for its turn", async () => {
  const { boot, data } = world({
    a: { sla: "1h" },
    b: { sla: "61m" },
    c: { sla: "62m" },
    muted: { sla: "1h" },
    empty: { sla: "9h" },
  });
  const app = boot({ mute: "muted" });
  await app.through(60, 63, (now) => now === 62 && (data.empty = null));
  expect(heldBy(app)).toEqual([
    ["c", "opened", "grouping", null],
    ["muted", "opened", "muted", null],
    ["empty", "opened", "confirming", minute(67)],
  ]);
  await app.through(64, 70);
  expect(heldBy(app)).toEqual([["muted", "opened", "muted", null]]);
});

test("says until when the end of a relapse is held", async () => {
  const { boot, load } = world({ a: { sla: "10m" } });
  const app = boot();
  await app.through(11, 55, (now) => (now === 12 || now >= 26) && load("a", now));
  expect(heldBy(app)).toEqual([["a", "resolved", "relapsing", minute(56)]]);
  await app.at(56);
  expect([heldBy(app), app.told().at(-1)]).toEqual([[], "resolved a at 56"]);
});

test("says that an upstream source's alert speaks for a mart", async () => {
  const { boot, load } = world({ up: { sla: "1h" }, mart: { sla: "2h", dependsOn: ["up"] } });
  const app = boot();
  await app.through(0, 70, (now) => load("mart", now));
  expect(heldBy(app)).toEqual([["mart", "opened", "upstream", null]]);
});

test("holds nothing for a notifier that is gone", async () => {
  const { boot } = world({ a: { sla: "1h" } }, { store: await newStore("sqlite") });
  await boot({ notify: mailbox("old") }).at(61);
  const app = boot();
  await app.at(91);
  expect(heldBy(app)).toEqual([]);
});
