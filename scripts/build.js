import { execSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { buildPage } from "./build-page.js";
import { buildServer } from "./build-server.js";

rmSync("dist", { recursive: true, force: true });
// For the browser, tsc rather than a bundler: it keeps "use client" and one file per module.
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
await buildServer();
chmodSync("dist/cli/bin.js", 0o755);
