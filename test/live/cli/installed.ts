import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { workspace } from "../../cli/support.js";

const ROOT = fileURLToPath(new URL("../../../", import.meta.url));

function link(name: string, folder: string) {
  const path = join(folder, "node_modules", name);
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(join(ROOT, "node_modules", name), path);
}

/**
 * The built package apart from the user's project, as `npx` leaves it: with its dependencies, and
 * with no React and no driver. The project has the drivers that are named.
 */
export function installed(config: string, drivers: string[], atEnd = onTestFinished) {
  const kit = workspace({}, atEnd).folder;
  for (const name of ["dist", "package.json"])
    cpSync(join(ROOT, name), join(kit, name), { recursive: true });
  const { dependencies, bin } = JSON.parse(readFileSync(join(kit, "package.json"), "utf8"));
  for (const name of Object.keys(dependencies)) link(name, kit);
  const project = workspace({ "freshness.yml": config }, atEnd);
  for (const name of drivers) link(name, project.folder);

  function start(args: string, env = {}) {
    const child = spawn(join(kit, bin["freshness-kit"]), args.split(" "), {
      cwd: project.folder,
      env: { PATH: dirname(process.execPath), ...env },
    });
    atEnd(() => void child.kill("SIGKILL"));
    const exit = Promise.all([once(child, "exit"), text(child.stderr)]).then(
      ([[code], stderr]) => ({ code, stderr }),
    );
    return { child, exit };
  }

  async function run(args: string, env = {}) {
    const { child, exit } = start(args, env);
    const stdout = await text(child.stdout);
    return { ...(await exit), stdout };
  }

  async function serve(env = {}, flags = "--port 0") {
    const { child, exit } = start(`serve ${flags}`, env);
    const failed = exit.then(({ stderr }) => [stderr]);
    const [first] = await Promise.race([once(child.stdout, "data"), failed]);
    const url = /http:\S+:\d+/.exec(String(first))?.[0];
    if (!url) throw new Error(`serve did not start: ${String(first)}`);
    return { url, stop: () => (child.kill("SIGTERM"), exit) };
  }

  return { sql: project.sql, write: project.write, start, run, serve };
}
