import { cpus } from "node:os";
import { startDatabase } from "./database.js";
import { printTable } from "./results.js";

const SUITES = ["load", "http", "scale", "imports", "render", "mount", "idle", "extras", "soak"];

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !SUITES.includes(name));
if (unknown) throw new Error(`no suite "${unknown}"; use ${SUITES.join(", ")}`);

const server = await startDatabase();
const [{ server_version: version }] = await server.sql("SHOW server_version");
console.log(`Node ${process.version}, Postgres ${version}, ${cpus().length} ${process.arch} cores`);
try {
  for (const name of asked.length > 0 ? asked : SUITES) {
    const { run } = await import(`./suites/${name}.js`);
    printTable(name, await run(server));
  }
} finally {
  await server.stop();
}
// Importing FreshGuard keeps Node from exiting.
process.exit();
