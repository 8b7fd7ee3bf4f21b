import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { createMonitor } from "../../packages/monitor/index.js";
import { instance, memory, MINUTE, T0 } from "../server/support.js";
import { incidentsOf } from "./stores.js";
import { mailbox } from "./support.js";

afterEach(() => vi.useRealTimers());

describe("a deploy that edits a late source", () => {
  beforeEach(() => vi.useFakeTimers({ now: T0 }));

  test.each([
    ["restart", "Europe/Berlin"],
    ["rollback", "UTC"],
  ])(
    "goes on with its incident, and does not announce it again, nor does a %s",
    async (_, next) => {
      const { database: store } = memory();
      const notify = mailbox("one");
      let asOf = T0 - 200 * MINUTE;
      async function run(timeZone, minutes) {
        const sources = { a: { sla: "1h", timeZone, read: () => asOf } };
        const { freshness } = instance({ sources, store, now: Date.now });
        await freshness.setup();
        const monitor = createMonitor(freshness, { notify });
        monitor.start();
        await vi.advanceTimersByTimeAsync(minutes * MINUTE);
        await monitor.stop();
        return freshness;
      }
      await run("UTC", 5);
      await run("Europe/Berlin", 30);
      await run(next, 30);
      asOf = Date.now();
      const freshness = await run(next, 2);
      expect(notify.alerts.map(({ kind }) => kind)).toEqual(["opened", "resolved"]);
      expect(await incidentsOf(freshness)).toMatchObject([{ endedAt: expect.any(String) }]);
    },
  );
});

const seconds = (...counts) => fc.constantFrom(...counts).map((count) => count * 1000);
const deploy = fc.record({
  // An edit of what the source reads. The same zone again is a restart or a rollback.
  timeZone: fc.constantFrom("UTC", "Europe/Berlin", "Asia/Tokyo"),
  // Above zero, the old process runs beside the new one; below, neither runs.
  overlapMs: seconds(-900, -30, 0, 1, 150, 700),
  runsMs: seconds(1, 70, 400, 1000),
});

test("an incident that ends anywhere among deploys is resolved once", async () => {
  const scenario = fc.tuple(
    fc.array(deploy, { minLength: 1, maxLength: 4 }),
    fc.integer({ min: 30, max: 1800 }),
    seconds(0, 0, 0.4, 3),
  );
  await fc.assert(
    fc.asyncProperty(scenario, async ([deploys, recoversAfterS, latencyMs]) => {
      vi.useFakeTimers({ now: T0 });
      const { database: store } = memory();
      await instance({ store, sources: {} }).freshness.setup();
      const after = (value) => new Promise((resolve) => setTimeout(resolve, latencyMs, value));
      const read = () =>
        after(Date.now() < T0 + recoversAfterS * 1000 ? T0 - 200 * MINUTE : Date.now());
      const kinds = [];
      const notify = (alert) => after().then(() => kinds.push(alert.kind));
      function start(timeZone) {
        const sources = { a: { sla: "2h", timeZone, read } };
        const { freshness } = instance({ sources, store, now: Date.now });
        const monitor = createMonitor(freshness, { notify });
        monitor.start();
        return () => Promise.all([monitor.stop(), vi.advanceTimersByTimeAsync(6000)]);
      }

      let stop = start("UTC");
      await vi.advanceTimersByTimeAsync(20_000);
      for (const { timeZone, overlapMs, runsMs } of deploys) {
        const stopOld = stop;
        if (overlapMs > 0) stop = start(timeZone);
        else await stopOld();
        await vi.advanceTimersByTimeAsync(Math.abs(overlapMs));
        if (overlapMs > 0) await stopOld();
        else stop = start(timeZone);
        await vi.advanceTimersByTimeAsync(runsMs);
      }
      // A late reading that took long to check is reused for up to 5 minutes.
      const untilRecoveryMs = Math.max(0, T0 + recoversAfterS * 1000 - Date.now());
      await vi.advanceTimersByTimeAsync(untilRecoveryMs + 7 * MINUTE);
      await stop();
      expect(kinds).toEqual(["opened", "resolved"]);
    }),
    { seed: 24, numRuns: 40 },
  );
}, 120_000);
