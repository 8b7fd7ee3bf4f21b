import { execSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { buildPage } from "./build-page.js";

rmSync("dist", { recursive: true, force: true });
// tsc rather than a bundler: it keeps "use client" and one file per module.
execSync("tsc", { stdio: "inherit" });
// The browser's entries again, for Jest and others that cannot require an ES module.
execSync("tsc --project scripts/tsconfig.cjs.json", { stdio: "inherit" });
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs", "sideEffects": false }\n');
// One file, because not every bundler, and no plain link to a copy, follows an import.
const readStyles = (path) => readFileSync(`packages/react/${path}`, "utf8");
writeFileSync(
  "dist/react/styles.css",
  readStyles("styles.css").replace(/^@import "(.+)";$/gm, (_, path) => readStyles(path)),
);
// TypeScript refuses to import a stylesheet that has no declaration.
writeFileSync("dist/react/styles.d.ts", "export {};\n");
await buildPage();
chmodSync("dist/cli/bin.js", 0o755);
// Nothing can import the command line, so its declarations would only add to the install.
for (const name of readdirSync("dist/cli", { recursive: true, encoding: "utf8" })) {
  if (name.endsWith(".d.ts")) rmSync(`dist/cli/${name}`);
}
