import { describe, expect, test } from "vitest";
import { handOver } from "../../packages/monitor/handover.js";
import { readIncidents } from "../../packages/server/store/history.js";
import { iso, MINUTE, T0 } from "../server/support.js";
import { down, ENGINES, newStore } from "./stores.js";
import { summary, world } from "./support.js";

const withoutA = { sources: { b: { sla: "9h", read: () => T0 } } };

describe.each(ENGINES)("after a reload with a %s store", (engine) => {
  test("the owner of a removed source hears once that its incident is over", async () => {
    const { boot } = world({ a: { sla: "1h", owner: "ops" } }, { store: await newStore(engine) });
    const alerts = [];
    let isUp = true;
    const ops = (alert) => (isUp ? alerts.push(alert) : Promise.reject(new Error("refused")));
    const [first, second, third] = [{}, withoutA, withoutA].map((sources) =>
      boot({ owners: { ops } }, sources),
    );
    await first.at(61);
    handOver(first.monitor, second.monitor);
    isUp = false;
    await second.at(70);
    handOver(second.monitor, third.monitor);
    isUp = true;
    await third.through(71, 73);
    expect(summary(alerts)).toEqual(["opened a at 61", "resolved a at 70"]);
    expect(alerts[1].text).toMatch(/^a is no longer watched after 10 minutes. It was removed/);
    expect(alerts[1].source.status).not.toBe("fresh");
    expect(await readIncidents(first.freshness, {})).toMatchObject([
      { endedAt: iso(T0 + 70 * MINUTE) },
    ]);
  });

  test("a store that is down causes no repeat", async () => {
    const store = await newStore(engine);
    const { boot } = world({ a: { sla: "1h" } }, { store });
    const [first, second] = [boot(), boot()];
    await first.at(61);
    store.failure = down;
    await first.at(91);
    handOver(first.monitor, second.monitor);
    await second.at(92);
    store.failure = undefined;
    await second.at(93);
    const restarted = boot();
    await restarted.at(94);
    expect(first.told()).toEqual(["opened a at 61", "escalated a at 91"]);
    expect([...second.told(), ...restarted.told()]).toEqual([]);
  });
});

test("sources removed during an outage are not called fresh", async () => {
  const { boot, data } = world({ a: { sla: "9h" }, c: { sla: "9h" } });
  data.a = data.c = new Error("down");
  const [first, second] = [boot(), boot({}, withoutA)];
  await first.through(1, 7);
  handOver(first.monitor, second.monitor);
  await second.at(8);
  expect(second.alerts.map(({ title }) => title)).toEqual([
    "a is no longer watched after 7 minutes",
    "c is no longer watched after 7 minutes",
  ]);
});
