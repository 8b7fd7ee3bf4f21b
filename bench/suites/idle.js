import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { mixedAges } from "../browser/ages.js";
import { ENDPOINT, LABELS, withTabs } from "../browser/tabs.js";
import { atMost, within } from "../results.js";

const IDLE_MS = 120_000;
const POLL_MS = 15_000;

/** The pages idle side by side, since CPU time does not depend on what else runs. */
async function idling(open, underAMinute) {
  const names = ["ours", "ours, standalone", ...LABELS];
  const spent = await Promise.all(
    names.map(async (name, at) => {
      await sleep(3000 * at);
      const tab = await open(mixedAges(1000, { underAMinute }));
      assert.equal(await tab.mount(name, { endpoint: ENDPOINT }), 1000);
      await sleep(2000);
      const [beforeMs, requests] = [await tab.cpuMs(), tab.requests];
      await sleep(IDLE_MS);
      const result = { ms: (await tab.cpuMs()) - beforeMs, requests: tab.requests - requests };
      await tab.close();
      return result;
    }),
  );
  const [ours, standalone, ...peers] = spent;
  const ranked = peers.map(({ ms }, at) => [LABELS[at], ms]).sort((a, b) => a[1] - b[1]);
  const work = `1,000 badges idle for 2 minutes${underAMinute ? "" : ", none under a minute"}`;
  return [
    ...ranked.map((peer, at) =>
      within(work, ours.ms, peer, underAMinute && at === 0 ? 0.2 : undefined),
    ),
    within(`${work}, standalone`, standalone.ms, ranked[0]),
    atMost(`${work}, requests`, ours.requests, IDLE_MS / POLL_MS),
  ];
}

export const run = () =>
  withTabs(async (open) => [...(await idling(open, true)), ...(await idling(open, false))]);
