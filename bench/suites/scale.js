import { projectWith, runCommand } from "../command.js";
import { createTables, sourcesFor } from "../database.js";
import { median, runChild } from "../measure.js";
import { figure } from "../results.js";

const MOST_MB = 150;

export async function run(server) {
  const tables = await createTables(server, "many", 5000, 100);
  const inChild = (work) => (count) => runChild("scale", work, server.url, count);
  const works = {
    "`load`": inChild("load"),
    "a scrape": inChild("scrape"),
    "a monitor pass, with a store": inChild("pass"),
    async "`check`, with start-up"(count) {
      const folder = projectWith({ database: server.url, sources: sourcesFor(tables.slice(0, count), "1d") });
      const runs = [];
      for (let turn = 0; turn < 5; turn++) runs.push(await runCommand(folder, "check"));
      return { ms: median(runs.map(({ ms }) => ms)), mb: Math.max(...runs.map(({ mb }) => mb)) };
    },
  };
  const rows = [];
  for (const [work, measure] of Object.entries(works)) {
    const [small, large] = [await measure(500), await measure(5000)];
    rows.push({
      work,
      "500 sources": `${figure(small.ms, "ms")}, ${figure(small.mb, "MB")}`,
      "5,000 sources": `${figure(large.ms, "ms")}, ${figure(large.mb, "MB")}`,
      "time grows by": figure(large.ms / small.ms),
      goal: `${MOST_MB} MB: ${large.mb <= MOST_MB ? "met" : "MISSED"}`,
    });
  }
  return rows;
}
