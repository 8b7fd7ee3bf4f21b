import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { buildPage } from "./build-page.js";

rmSync("dist", { recursive: true, force: true });
// tsc rather than a bundler: it keeps "use client" and one file per module.
execSync("tsc", { stdio: "inherit" });
copyFileSync("packages/react/styles.css", "dist/react/styles.css");
// TypeScript refuses to import a stylesheet that has no declaration.
writeFileSync("dist/react/styles.d.ts", "export {};\n");
await buildPage();
chmodSync("dist/cli/bin.js", 0o755);
// Nothing can import the command line, so its declarations would only add to the install.
for (const name of readdirSync("dist/cli", { recursive: true, encoding: "utf8" })) {
  if (name.endsWith(".d.ts")) rmSync(`dist/cli/${name}`);
}
