import { mixedAges } from "../browser/ages.js";
import { BASELINE, LABELS, mountingMs, withTabs } from "../browser/tabs.js";
import { takeTurns } from "../measure.js";
import { faster } from "../results.js";

/** In a hidden container the browser does no style, layout or paint, which leaves the library's work. */
async function* mounting(open) {
  const freshness = mixedAges();
  const sample = (name) => () => mountingMs(open, freshness, name, { count: 10_000, hidden: true });
  const names = ["ours", "ours, alone", BASELINE, ...LABELS];
  const ms = await takeTurns(Object.fromEntries(names.map((name) => [name, sample(name)])), {
    turns: 5,
  });
  const work = "mounting 10,000 badges over 20 sources, script only";
  yield faster(work, ms.ours, [BASELINE, ms[BASELINE]], 3);
  for (const name of LABELS) yield faster(work, ms.ours, [name, ms[name]]);
  yield faster("the same with no provider", ms["ours, alone"], [BASELINE, ms[BASELINE]]);
}

export const run = () => withTabs(mounting);
