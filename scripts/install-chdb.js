// Installs chDB, the engine of ClickHouse 26 as a library, and prints its folder: `node`, which can
// load it, and `node_modules`. Needs Linux. On Arm, the x64 build runs under qemu-user-static, with
// conda-forge's Node.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createX64Environment, EMULATOR } from "./micromamba.js";

const home = join(import.meta.dirname, "../.cache/chdb-26.7");
const PACKAGES = ["chdb@3.4.0", "@chdb/lib-linux-x64-gnu@26.7.3-stable.1"];

const NODE = `#!/bin/sh
env="$(dirname "$0")/env"
# Under qemu, the engine cannot follow the link to the system's time zones.
export TZDIR="$env/share/zoneinfo"
exec ${EMULATOR} "$env/bin/node" "$@"
`;

function install() {
  rmSync(home, { recursive: true, force: true });
  mkdirSync(home, { recursive: true });
  createX64Environment(join(home, "env"), "nodejs=20");
  // Without --force, npm refuses a build for another processor.
  const options = "--force --ignore-scripts --omit=optional --no-audit --no-fund".split(" ");
  execFileSync("npm", ["install", "--prefix", home, ...options, ...PACKAGES], {
    stdio: ["ignore", 2, 2],
  });
  // Last, so that an install that was cut short is begun again.
  writeFileSync(join(home, "node"), NODE, { mode: 0o755 });
}

if (!existsSync(join(home, "node"))) install();
console.log(home);
