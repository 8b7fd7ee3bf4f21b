import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import Libsql from "libsql";
import { onTestFinished, vi } from "vitest";
import { run } from "../../packages/cli/program.js";

export const HOUR = 3_600_000;
export const ago = (hours: number) => new Date(Date.now() - hours * HOUR).toISOString();

/** A folder of its own for one test, and the command line run in it. */
export function workspace(files: Record<string, string | Uint8Array> = {}, atEnd = onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), "freshness-cli-"));
  atEnd(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name: string) => join(folder, name);

  function write(name: string, content: string | Uint8Array) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  }
  for (const [name, content] of Object.entries(files)) write(name, content);

  function sql(statements: string, name = "app.db") {
    const db = new Libsql(path(name));
    db.exec(statements);
    db.close();
  }

  function start(args: string | string[], env = {}, host = {}) {
    const output = { stdout: "", stderr: "" };
    let signal!: () => void;
    const stopped = new Promise<void>((resolve) => (signal = resolve));
    const exit = run(typeof args === "string" ? args.split(" ") : args, {
      cwd: folder,
      env,
      stdout: { write: (text) => (output.stdout += text) },
      stderr: { write: (text) => (output.stderr += text) },
      untilStopped: () => stopped,
      ...host,
    }).then((code) => ({ code, ...output }));
    return { output, exit, signal };
  }

  const cli = (...given: Parameters<typeof start>) => start(...given).exit;

  async function serve(env = {}, flags = "") {
    const { output, exit, signal } = start(`serve --port 0 ${flags}`.trim(), env);
    let ended: { stderr: string } | undefined;
    void exit.then((result) => (ended = result));
    const stop = () => (signal(), exit);
    onTestFinished(async () => {
      await stop();
    });
    for (;;) {
      const port = /http:\/\/\S+:(\d+)/.exec(output.stdout)?.[1];
      if (port) {
        const url = `http://127.0.0.1:${port}`;
        const get = (target: string, init?: RequestInit) => fetch(url + target, init);
        const json = async (target: string, init?: RequestInit) => (await get(target, init)).json();
        return { url, get, json, output, stop };
      }
      if (ended) throw new Error(`serve ended: ${ended.stderr}`);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }

  return { folder, path, write, sql, cli, serve };
}

/** Tables named for their status under a limit of two hours, and a config that reads them. */
export function shop(more = "") {
  const space = workspace({
    "freshness.yml": `database: sqlite:app.db
sources:
  orders: { sla: 2h, column: updated_at, owner: data-eng }
  late: { sla: 2h, column: updated_at }
  old: { sla: 2h, column: updated_at }
  empty: { sla: 2h, column: updated_at }
  logged: { sla: 2h }
dashboards:
  sales: [orders, late]
  ops: { orders: 5m }
${more}`,
  });
  for (const [table, hours] of Object.entries({ orders: 0.5, late: 2.5, old: 9, empty: null })) {
    space.sql(`CREATE TABLE ${table} (updated_at TEXT)`);
    if (hours) space.sql(`INSERT INTO ${table} VALUES ('${ago(hours)}')`);
  }
  return space;
}

/** A webhook receiver on loopback, and the alerts that it has taken. */
export async function receiver() {
  const alerts: { kind: string; incidents: { source: { id: string } }[] }[] = [];
  const server = createServer(async (request, response) => {
    alerts.push((await json(request)) as never);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const told = () =>
    alerts.flatMap(({ kind, incidents }) => incidents.map(({ source }) => `${kind} ${source.id}`));
  return { url, heard: () => told().sort() };
}

export const eventually = (check: () => unknown) =>
  vi.waitFor(check, { timeout: 25_000, interval: 50 });

/** Each source's status, or the reason for its problem. */
export function outcomes(snapshot) {
  const { sources } = typeof snapshot === "string" ? JSON.parse(snapshot) : snapshot;
  return Object.fromEntries(
    sources.map(({ id, status, problem }) => [id, problem?.reason ?? status]),
  );
}
