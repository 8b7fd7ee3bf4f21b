import { execFileSync } from "node:child_process";
import { cpus, loadavg } from "node:os";
import { startDatabase } from "./database.js";
import { figure, printRow } from "./results.js";

const GOALS = ["cost", "tenants", "load", "http", "imports", "render", "mount", "idle", "chart"];
const TENFOLD = ["features", "store", "engines", "screens"];
/** It takes as long as all the others, so it runs only when named. */
const SUITES = [...GOALS, ...TENFOLD, "soak"];

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !SUITES.includes(name));
if (unknown) throw new Error(`no suite "${unknown}"; use ${SUITES.join(", ")}`);

async function runSuite(name) {
  const { run } = await import(`./suites/${name}.js`);
  const startedMs = performance.now();
  const server = await startDatabase();
  try {
    const [{ server_version: version }] = await server.sql("SHOW server_version");
    const machine = `Node ${process.version}, Postgres ${version}, ${cpus().length} ${process.arch} cores`;
    console.log(`\n## ${name}\n\n${machine}\n`);
    let last;
    for await (const row of run(server)) {
      if (!row) continue;
      printRow(row, last);
      last = row;
    }
  } finally {
    await server.stop();
  }
  const seconds = Math.round((performance.now() - startedMs) / 1000);
  console.log(`\n${seconds} s, at a load average of ${figure(loadavg()[0])}`);
}

if (asked.length === 1) {
  await runSuite(asked[0]);
  // Importing FreshGuard keeps Node from exiting.
  process.exit();
}
// A process for each: FreshGuard brings an older DuckDB, and two cannot be loaded side by side.
for (const name of asked.length > 0 ? asked : [...GOALS, ...TENFOLD]) {
  execFileSync(process.execPath, [process.argv[1], name], { stdio: "inherit" });
}
