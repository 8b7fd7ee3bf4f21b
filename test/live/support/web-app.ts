import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { freePort } from "./free-port.js";

export interface WebApp {
  url: string;
  stop(): Promise<void>;
}

/** Runs `npm start` in a folder with `PORT` set, and waits until it answers. */
export async function npmStart(cwd: string, env: NodeJS.ProcessEnv): Promise<WebApp> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const child = spawn("npm", ["start"], {
    cwd,
    env: { ...process.env, HOST: undefined, PORT: String(port), ...env },
    // A process group of its own, since npm's children outlive npm.
    detached: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const kill = () => isRunning() && process.kill(-child.pid!, "SIGKILL");
  process.on("exit", kill);

  async function stop() {
    process.off("exit", kill);
    if (kill()) await once(child, "exit");
  }

  for (
    const deadline = Date.now() + 240_000;
    isRunning() && Date.now() < deadline;
    await sleep(200)
  ) {
    if (await fetch(url, { method: "HEAD" }).catch(() => false)) return { url, stop };
  }
  await stop();
  throw new Error(`npm start in ${cwd} did not answer:\n${output}`);
}

/** A list that fills with the page's errors and warnings, those of hydration included. */
export function watchConsole(page: Page): string[] {
  const complaints: string[] = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => {
    if (["error", "warning"].includes(message.type()))
      complaints.push(`${message.text()} (${message.location().url})`);
  });
  return complaints;
}
