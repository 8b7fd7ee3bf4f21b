import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { mixedAges } from "../browser/ages.js";
import { BASELINE, ENDPOINT, LABELS, withTabs } from "../browser/tabs.js";
import { atMost, within } from "../results.js";

const IDLE_MS = 120_000;
const POLL_MS = 15_000;

/** The pages show and idle side by side, since CPU time hardly depends on what else runs. */
async function* idling(open) {
  const names = ["ours", "ours, alone", BASELINE, ...LABELS];
  const [ours, alone, handMade, ...labels] = await Promise.all(
    names.map(async (name, at) => {
      await sleep(1500 * at);
      const tab = await open(mixedAges());
      assert.equal(await tab.mount(name, { count: 1000, endpoint: ENDPOINT }), 1000);
      await sleep(2000);
      const [beforeMs, requests] = [await tab.cpuMs(), tab.requests];
      const scriptBeforeMs = await tab.cpuMs("ScriptDuration");
      await sleep(IDLE_MS);
      const result = {
        ms: (await tab.cpuMs()) - beforeMs,
        scriptMs: (await tab.cpuMs("ScriptDuration")) - scriptBeforeMs,
        requests: tab.requests - requests,
      };
      await tab.close();
      return result;
    }),
  );
  assert.ok(ours.requests >= IDLE_MS / POLL_MS - 1, "the provider polled");
  const ranked = labels.map(({ ms }, at) => [LABELS[at], ms]).sort((a, b) => a[1] - b[1]);
  const work = "1,000 badges over 20 sources, idle for 2 minutes";
  yield within(work, ours.ms, [BASELINE, handMade.ms], 0.1);
  yield* ranked.map((label, at) => within(work, ours.ms, label, at === 0 ? 1 : undefined));
  yield within("its script alone", ours.scriptMs, ["all its CPU", ours.ms]);
  yield atMost("its requests", ours.requests, IDLE_MS / POLL_MS);
  yield within("the same with no provider, so no polls", alone.ms, ranked[0]);
}

export const run = () => withTabs(idling);
