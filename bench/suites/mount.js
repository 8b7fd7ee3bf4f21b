import assert from "node:assert/strict";
import { mixedAges } from "../browser/ages.js";
import { BASELINE, LABELS, withTabs } from "../browser/tabs.js";
import { takeTurns } from "../measure.js";
import { faster, within } from "../results.js";

/** In a hidden container the browser does no style, layout or paint, which leaves the library's work. */
async function mounting(open, hidden) {
  const freshness = mixedAges(10_000);
  const sample = (name) => async () => {
    const tab = await open(freshness);
    const beforeMs = await tab.cpuMs();
    assert.equal(await tab.mount(name, { hidden }), 10_000);
    const spentMs = (await tab.cpuMs()) - beforeMs;
    await tab.close();
    return spentMs;
  };
  const names = ["ours", "ours, standalone", BASELINE, ...LABELS];
  const ms = await takeTurns(Object.fromEntries(names.map((name) => [name, sample(name)])), {
    turns: 5,
  });
  const work = `mounting 10,000 badges, ${hidden ? "script only" : "with first paint"}`;
  return [
    faster(work, ms.ours, [BASELINE, ms[BASELINE]], 2),
    ...LABELS.map((name) => within(work, ms.ours, [name, ms[name]])),
    faster(`${work}, standalone`, ms["ours, standalone"], [BASELINE, ms[BASELINE]]),
  ];
}

export const run = () =>
  withTabs(async (open) => [...(await mounting(open, true)), ...(await mounting(open, false))]);
