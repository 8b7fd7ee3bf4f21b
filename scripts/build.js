import { execSync } from "node:child_process";
import { rmSync } from "node:fs";

rmSync("dist", { recursive: true, force: true });
// tsc rather than a bundler: it keeps "use client" and one file per module.
execSync("tsc", { stdio: "inherit" });
