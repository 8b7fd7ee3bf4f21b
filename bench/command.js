import { execFile, execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { stringify } from "yaml";
import { support } from "./support.js";

const pathOf = (path) => fileURLToPath(new URL(path, import.meta.url));
const BIN = pathOf("../dist/cli/bin.js");

const cleanUps = [];
process.on("exit", () => cleanUps.forEach((cleanUp) => cleanUp()));

/** A folder with a freshness.yml. It lies in the checkout, where the command finds its drivers. */
export function projectWith(config) {
  mkdirSync(pathOf("../.cache"), { recursive: true });
  const folder = mkdtempSync(pathOf("../.cache/bench-"));
  cleanUps.push(() => rmSync(folder, { recursive: true, force: true }));
  writeFileSync(join(folder, "freshness.yml"), stringify(config));
  return folder;
}

/** A whole run of the command, start-up included. Rejects unless it exits with 0. */
export const runCommand = (cwd, ...args) =>
  promisify(execFile)(process.execPath, [BIN, ...args], { cwd, maxBuffer: 1e8 });

export const residentMb = (pid) =>
  execFileSync("ps", ["-o", "rss=", "-p", pid], { encoding: "utf8" }) / 1024;

export async function startServe(cwd) {
  const port = await (await support("free-port")).freePort();
  const child = spawn(process.execPath, [BIN, "serve", "--port", port], { cwd, stdio: "ignore" });
  cleanUps.push(() => child.kill());
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/healthz`).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`serve exited with ${child.exitCode}`);
    await sleep(50);
  }
  return { child, url };
}
