import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { createMonitor } from "../../packages/monitor/index.js";
import { HOUR, instance, memory, MINUTE, T0 } from "../server/support.js";
import { summary } from "./support.js";

function running(options, source = {}) {
  const read = vi.fn(() => T0);
  const sources = { a: { sla: "1h", owner: "data-eng", read, ...source } };
  const { freshness, errors } = instance({ sources, now: Date.now });
  const alerts = [];
  const monitor = createMonitor(freshness, { notify: (alert) => alerts.push(alert), ...options });
  return { monitor, read, alerts, errors };
}

describe("a started monitor", () => {
  beforeEach(() => vi.useFakeTimers({ now: T0 }));
  afterEach(() => vi.useRealTimers());

  test("tells the owner within the limit and one interval, and leaves no timer when stopped", async () => {
    const { monitor, read, alerts } = running();
    monitor.start();
    monitor.start();
    await vi.advanceTimersByTimeAsync(HOUR + MINUTE);
    expect(summary(alerts)).toEqual(["opened a at 61"]);
    expect(read).toHaveBeenCalledTimes(62);
    await monitor.stop();
    expect(vi.getTimerCount()).toBe(0);
  });

  test.each([
    ["*/20 * * * *", "UTC", 2 * HOUR, 7],
    ["0 15 * * *", "Europe/Berlin", HOUR, 2],
    ["0 0 1 8 *", "UTC", 46 * 24 * HOUR, 1],
    ["0 0 1 8 *", "UTC", 47 * 24 * HOUR, 2],
  ])("follows the cron %s in %s", async (every, timeZone, forMs, checks) => {
    const { monitor, read } = running({ every, timeZone });
    monitor.start();
    await vi.advanceTimersByTimeAsync(forMs);
    await monitor.stop();
    expect(read).toHaveBeenCalledTimes(checks);
  });

  test("retries between checks, with a back-off of at most 5 minutes", async () => {
    const seconds = [];
    function notify() {
      seconds.push((Date.now() - T0) / 1000);
      throw new Error("no answer from https://hooks.example.com/T0/s3cret");
    }
    const { monitor, errors } = running({ every: "1h", notify }, { read: () => T0 - 9 * HOUR });
    monitor.start();
    await vi.advanceTimersByTimeAsync(20 * MINUTE);
    await monitor.stop();
    expect(seconds).toEqual([0, 5, 15, 35, 75, 155, 315, 615, 915]);
    expect(errors.map(({ message }) => message)).toEqual([
      "The notifier notify.0 failed and will be tried again: no answer from <url>",
    ]);
  });

  test("gives up on a notifier that hangs, and tells it so", async () => {
    const signals = [];
    const notify = (_, { signal }) => new Promise(() => signals.push(signal));
    const { monitor } = running({ notify }, { read: () => T0 - 9 * HOUR });
    monitor.start();
    await vi.advanceTimersByTimeAsync(21_000);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
    await Promise.all([monitor.stop(), vi.advanceTimersByTimeAsync(5000)]);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("alerts while its store hangs, and once only when the store answers late", async () => {
    const { database: store } = memory();
    const sources = { a: { sla: "1h", read: () => T0 - 9 * HOUR } };
    const { freshness } = instance({ sources, store, now: Date.now });
    await freshness.setup();
    const { transact } = store;
    store.transact = (statements, limits) =>
      new Promise((resolve) => setTimeout(resolve, 12_000)).then(() =>
        transact(statements, limits),
      );
    store.concurrency = 4;
    const notify = vi.fn();
    const monitor = createMonitor(freshness, { notify });
    monitor.start();
    await vi.advanceTimersByTimeAsync(11_000);
    expect(notify).toHaveBeenCalledTimes(1);
    store.transact = transact;
    await vi.advanceTimersByTimeAsync(5 * MINUTE);
    await monitor.stop();
    await createMonitor(freshness, { notify }).runOnce();
    expect(notify).toHaveBeenCalledTimes(1);
  });

  test("stops without waiting for a locked source, and can start again", async () => {
    const { monitor, alerts } = running(
      { confirmAfter: "0s" },
      { read: () => new Promise(() => {}) },
    );
    monitor.start();
    await monitor.stop();
    expect(alerts).toEqual([]);
    monitor.start();
    await vi.advanceTimersByTimeAsync(30_000);
    await monitor.stop();
    expect(alerts).toMatchObject([{ source: { problem: { reason: "timeout" } } }]);
  });
});

test.each([
  [{ evry: "1m" }, 'evry: is not an option; did you mean "every"?'],
  [{ every: 60 }, 'every: cannot read 60; add a unit, such as "60m"'],
  [{ every: "0s" }, "must be above zero"],
  [{ every: "61 * * * *" }, "is not a cron pattern"],
  [{ notify: "https://example.com/hooks/s3cret" }, /^notify.0: is not a notifier; [^3]*$/],
  [{ owners: { "data-eng": [undefined] } }, "owners.data-eng.0: is not a notifier"],
  [{ mute: ["aa"] }, 'mute.0: "aa" is not a source; did you mean "a"?'],
  [{ remindEvery: "1m" }, 'remindEvery: is under 5 minutes; try "1d", or "never"'],
  [{ statusUrl: "https://me:s3cret@example.com" }, /^statusUrl: is not the address[^3]*$/],
  [{ tenants: "acme" }, "give a list of tenants"],
  [{ mute: {} }, "would mute everything for ever"],
  [{ mute: { until: "soon" } }, 'mute.until: cannot read "soon"'],
  [{ mute: { from: "2026-06-16", until: "2026-06-15" } }, "is not after from"],
  [{ mute: { cron: "0 2 * * *" } }, "mute.for: is missing"],
])("refuses %j", (options, message) => {
  expect(() => running(options)).toThrow(message);
});

test("points out an owner that no source has", async () => {
  const { errors } = running({ owners: { "data-egn": () => {} } });
  expect(errors[0].message).toContain('did you mean "data-eng"?');
});
