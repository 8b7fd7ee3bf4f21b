import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { buildReport, createMonitor } from "../../../packages/monitor/index.js";
import { incidentsOf, newStore } from "../../monitor/stores.js";
import { mailbox, world } from "../../monitor/support.js";
import { HOUR, instance, iso, MINUTE, T0 } from "../support.js";

let store, notify, read;
beforeEach(async () => {
  [store, notify] = [await newStore("sqlite"), mailbox("one")];
  vi.useFakeTimers({ now: T0 });
});
afterEach(() => vi.useRealTimers());

/** A process that runs from one hour after the start to another. */
async function serve(fromHour, toHour, more = {}) {
  vi.setSystemTime(T0 + fromHour * HOUR);
  const sources = { a: { sla: "1h", read: () => read() }, ...more };
  const { freshness } = instance({ store, sources, now: Date.now });
  const monitor = createMonitor(freshness, { notify, every: "10m", remindEvery: "30d" });
  monitor.start();
  await vi.advanceTimersByTimeAsync((toHour - fromHour) * HOUR + 1000);
  await monitor.stop();
  return freshness;
}

const lengthTold = () => notify.alerts.at(-1).incidents[0].durationMs / HOUR;

test("an incident that ended while no monitor ran ends when it was last seen", async () => {
  read = () => T0 - HOUR;
  await serve(0, 10);
  read = Date.now;
  const freshness = await serve(90, 91);
  expect(notify.alerts.at(-1).title).toBe("a is fresh again after 10 hours");
  const [{ incidents, timeMs }] = (await buildReport(freshness)).sources;
  expect(incidents).toMatchObject([{ since: iso(T0), endedAt: iso(T0 + 10 * HOUR) }]);
  expect(timeMs.warning + timeMs.stale).toBeLessThan(10.5 * HOUR);
});

test("so does one whose database is not up yet when the monitor starts", async () => {
  read = () => T0 - HOUR;
  await serve(0, 10);
  read = () =>
    Date.now() < T0 + 90 * HOUR + MINUTE ? Promise.reject(new Error("down")) : Date.now();
  await serve(90, 91);
  expect(lengthTold()).toBe(10);
});

test.each([
  ["the same newest record, all of the break is lateness", -1, 92],
  ["a later one, only the time since its limit is", 84, 17],
])("where it is still late with %s", async (_, newestHour, hours) => {
  read = () => T0 - HOUR;
  await serve(0, 10);
  read = () => (Date.now() < T0 + 92 * HOUR ? T0 + newestHour * HOUR : Date.now());
  const freshness = await serve(90, 93);
  expect(lengthTold()).toBe(hours);
  expect(await incidentsOf(freshness)).toMatchObject([{ unobservedMs: (92 - hours) * HOUR }]);
});

test("a break counts once, though a slow source draws the next pass out", async () => {
  read = () => T0 - HOUR;
  await serve(0, 10);
  read = () => T0 + 84 * HOUR;
  const slow = { sla: "9h", read: () => new Promise((done) => setTimeout(done, 3000, Date.now())) };
  const freshness = await serve(90, 91, { slow });
  expect(await incidentsOf(freshness)).toMatchObject([{ unobservedMs: 75 * HOUR }]);
});

test("the hour between the runs of a job is no break", async () => {
  vi.useRealTimers();
  const { boot, load } = world({ a: { sla: "1h" } }, { store });
  for (const minute of [61, 121, 181]) {
    if (minute === 181) load("a", 180);
    await boot({ notify }).at(minute);
  }
  expect(notify.alerts.at(-1).incidents[0].durationMs).toBe(121 * MINUTE);
});
