#!/usr/bin/env node
import { Console } from "node:console";
import { run } from "./program.js";

const { stdout, stderr, env } = process;

// What a config module or a driver logs must not end up in the JSON on stdout.
globalThis.console = new Console(stderr);

// A reader such as `head` may leave early; the exit code must still be the verdict.
for (const stream of [stdout, stderr]) stream.on("error", () => {});

const exitCode = await run(process.argv.slice(2), {
  cwd: process.cwd(),
  env,
  stdout,
  stderr,
  untilStopped: () =>
    new Promise((resolve) => {
      process.once("SIGTERM", () => resolve());
      process.once("SIGINT", () => resolve());
    }),
});

// A config module's own pool, or a connection that hangs, would keep the process alive.
await Promise.all([stdout, stderr].map((stream) => new Promise((done) => stream.write("", done))));
process.exit(exitCode);
