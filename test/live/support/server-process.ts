import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Database servers refuse to run as root, so root runs them as nobody. */
export function serverUser(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

/** A new folder that the server's user owns. */
export function serverFolder(name: string): string {
  const folder = mkdtempSync(join(tmpdir(), `freshness-${name}-`));
  const { uid, gid } = serverUser();
  if (uid !== undefined && gid !== undefined) chownSync(folder, uid, gid);
  return folder;
}

export function findProgram(name: string, debianPackage: string, folders: string[] = []): string {
  const found = [...folders, ...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
  if (!found) throw new Error(`${name} was not found; install the ${debianPackage} package`);
  return found;
}

export interface ServerProcess {
  /** Ends the server without a clean shutdown. Its data stays. */
  kill(): Promise<void>;
  /** Starts it again on the same port and data, killing it first if it runs. */
  restart(): Promise<void>;
  /** Ends it and deletes its folder. */
  stop(): Promise<void>;
}

export async function startServer(options: {
  program: string;
  args: string[];
  folder: string;
  /** Rejects until the server takes queries. */
  ping(): Promise<unknown>;
  killSignal?: NodeJS.Signals;
  user?: { uid?: number; gid?: number };
}): Promise<ServerProcess> {
  const { program, args, folder, killSignal = "SIGKILL", user = serverUser() } = options;
  let child: ChildProcess | undefined;
  const isRunning = () => child?.exitCode === null && child.signalCode === null;
  const signal = () => child?.kill(killSignal);

  async function kill() {
    process.off("exit", signal);
    if (!child || !isRunning()) return;
    signal();
    await once(child, "exit");
  }

  async function restart() {
    await kill();
    let output = "";
    const keep = (chunk: unknown) => (output = (output + String(chunk)).slice(-4000));
    child = spawn(program, args, { ...user, cwd: folder, stdio: ["ignore", "pipe", "pipe"] });
    child.on("error", keep);
    child.stdout?.on("data", keep);
    child.stderr?.on("data", keep);
    process.on("exit", signal);
    for (const deadline = Date.now() + 240_000; ; await sleep(100)) {
      try {
        await options.ping();
        return;
      } catch (cause) {
        if (isRunning() && Date.now() < deadline) continue;
        await stop();
        throw new Error(`${program} did not start:\n${output}`, { cause });
      }
    }
  }

  async function stop() {
    await kill();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  await restart();
  return { kill, restart, stop };
}
