// Installs the Trino server that `npm run test:live` starts, and prints its folder. Needs micromamba
// and Java 17. The download is 750 MB, so a trimmed copy is kept in the user's cache.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { micromamba } from "./micromamba.js";

const VERSION = "434";
const PARTS = ["lib", "plugin/memory", "plugin/iceberg"];

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "freshness-kit");
const home = join(cache, `trino-${VERSION}`);

function install(work) {
  // By the package's address, which skips its Java: that does not resolve on arm64.
  const found = micromamba("search", "--json", "-c", "conda-forge", `trino-server=${VERSION}`);
  const [{ url }] = JSON.parse(found).result.pkgs;
  micromamba("create", "--yes", "--quiet", "--prefix", join(work, "env"), url);
  for (const part of PARTS) {
    // The plugins' jars are links into a shared folder.
    mkdirSync(join(work, "trino", part), { recursive: true });
    const from = `${join(work, "env/opt/trino-server", part)}/.`;
    execFileSync("cp", ["-RL", from, join(work, "trino", part)]);
  }
  renameSync(join(work, "trino"), home);
}

if (!existsSync(home)) {
  mkdirSync(cache, { recursive: true });
  const work = mkdtempSync(join(cache, "install-"));
  try {
    install(work);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
console.log(home);
