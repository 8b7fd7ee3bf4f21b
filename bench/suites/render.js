import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { mixedAges } from "../browser/ages.js";
import { bundle } from "../browser/bundle.js";
import { BASELINE } from "../browser/tabs.js";
import { takeTurns, timed } from "../measure.js";
import { faster } from "../results.js";

export async function* run() {
  const folder = mkdtempSync(join(tmpdir(), "freshness-bench-"));
  const file = join(folder, "server.mjs");
  writeFileSync(file, (await bundle("server.jsx", { ssr: true })).script);
  const { contenders, renderToString } = await import(pathToFileURL(file));
  rmSync(folder, { recursive: true });

  const json = JSON.stringify(await mixedAges().load({ dashboard: "all" }));
  // A copy for each sample, so that nothing is remembered between them.
  const sample = (name) => () => {
    const snapshot = JSON.parse(json);
    return timed(() =>
      assert.match(renderToString(contenders[name](snapshot, 10_000)), /days ago/),
    )();
  };
  const names = ["ours", "ours, alone", BASELINE];
  const ms = await takeTurns(Object.fromEntries(names.map((name) => [name, sample(name)])), {
    turns: 9,
  });
  yield* [
    faster("`renderToString`, 10,000 badges", ms.ours, [BASELINE, ms[BASELINE]], 1.5),
    faster("`renderToString`, 10,000 badges with no provider", ms["ours, alone"], [
      BASELINE,
      ms[BASELINE],
    ]),
  ];
}
