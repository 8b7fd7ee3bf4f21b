import assert from "node:assert/strict";
import { projectWith, residentMb, runCommand, startServe } from "../command.js";
import { createTables, sourcesFor } from "../database.js";
import { median, runChild, takeTurns, timed } from "../measure.js";
import { figure } from "../results.js";

const MOST_MB = 150;
/** What the command line sets for itself. A library must leave that choice to the app. */
const SMALL_HEAP = "--optimize-for-size --semi-space-growth-factor=1";

export async function run(server) {
  const tables = await createTables(server, "many", 5000, 100);
  const project = (count, options) =>
    projectWith({
      database: server.url,
      sources: sourcesFor(tables.slice(0, count), "1d"),
      ...options,
    });

  async function check(count) {
    const folder = project(count);
    const runs = [];
    for (let turn = 0; turn < 5; turn++) runs.push(await runCommand(folder, "check"));
    return { ms: median(runs.map(({ ms }) => ms)), mb: Math.max(...runs.map(({ mb }) => mb)) };
  }

  async function serve(count) {
    const { child, url } = await startServe(project(count, { cacheTtl: "0s", wait: "30s" }));
    let mb = 0;
    const scrape = timed(async () =>
      assert.ok((await (await fetch(`${url}/metrics`)).text()).length > 500 * count),
    );
    const { ms } = await takeTurns({
      async ms() {
        const sample = await scrape();
        mb = Math.max(mb, residentMb(child.pid));
        return sample;
      },
    });
    child.kill();
    return { ms, mb };
  }

  const inChild =
    (work) =>
    (count, ...flags) =>
      runChild("scale", work, server.url, count, ...flags);
  const works = {
    "`load`": inChild("load"),
    "a scrape": inChild("scrape"),
    "a monitor pass, with a store": inChild("pass"),
    "`check`, with start-up": check,
    "a scrape of `serve`, with its store": serve,
  };
  const cost = ({ ms, mb }) => `${figure(ms, "ms")}, ${figure(mb, "MB")}`;
  const rows = [];
  for (const [work, measure] of Object.entries(works)) {
    const [small, large] = [await measure(500), await measure(5000)];
    rows.push({
      work,
      "500 sources": cost(small),
      "5,000 sources": cost(large),
      "time grows by": figure(large.ms / small.ms),
      goal: `${MOST_MB} MB: ${large.mb <= MOST_MB ? "met" : "MISSED"}`,
      ...(large.liveMb && {
        "live heap": figure(large.liveMb, "MB"),
        "with a small heap": cost(await measure(5000, SMALL_HEAP)),
      }),
    });
  }
  return rows;
}
