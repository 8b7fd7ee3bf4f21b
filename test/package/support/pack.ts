import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    /** Outside the checkout, and deleted after the run. */
    scratch: string;
    tarball: string;
    /** The tarball's contents. */
    unpacked: string;
  }
}

/** Builds and packs once for the whole run. */
export default function pack(project: TestProject) {
  const scratch = mkdtempSync(join(tmpdir(), "freshness-package-"));
  execFileSync("npm", ["pack", "--silent", "--pack-destination", scratch], { encoding: "utf8" });
  const tarball = join(scratch, readdirSync(scratch)[0]!);
  execFileSync("tar", ["-xzf", tarball], { cwd: scratch });
  project.provide("scratch", scratch);
  project.provide("tarball", tarball);
  project.provide("unpacked", join(scratch, "package"));
  return () => rmSync(scratch, { recursive: true, force: true });
}
