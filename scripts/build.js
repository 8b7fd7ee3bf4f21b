import { execSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";

rmSync("dist", { recursive: true, force: true });
// tsc rather than a bundler: it keeps "use client" and one file per module.
execSync("tsc", { stdio: "inherit" });
copyFileSync("packages/react/styles.css", "dist/react/styles.css");
