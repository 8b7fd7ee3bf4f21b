import { execFile } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { freePort } from "./free-port.js";
import {
  findProgram,
  serverFolder,
  serverUser,
  startServer,
  type ServerProcess,
} from "./server-process.js";

export interface PostgresServer extends ServerProcess {
  port: number;
  /** For the superuser, with its password. */
  url: string;
  password: string;
  /** Runs statements on a connection of their own, and gives the rows of the last. */
  sql: (text: string) => Promise<Record<string, unknown>[]>;
}

const password = "pg-s3cret-pw";

/** Debian keeps the server's programs off the PATH, in one folder per version. */
function postgresProgram(name: string): string {
  const root = "/usr/lib/postgresql";
  const versions = existsSync(root) ? readdirSync(root).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = versions.map((version) => join(root, version, "bin"));
  return findProgram(name, "postgresql", folders);
}

export async function runOnce(url: string, text: string): Promise<Record<string, unknown>[]> {
  const client = new pg.Client(url);
  client.on("error", () => {});
  await client.connect();
  try {
    return [await client.query(text)].flat().at(-1)?.rows ?? [];
  } finally {
    await client.end();
  }
}

/** A new Postgres server on loopback. `settings` are those of postgresql.conf. */
export async function startPostgres(
  settings: Record<string, string> = {},
): Promise<PostgresServer> {
  const folder = serverFolder("postgres");
  writeFileSync(join(folder, "password"), password);
  await promisify(execFile)(
    postgresProgram("initdb"),
    "-D data -U postgres -A scram-sha-256 --pwfile password -E UTF8 --locale C -N".split(" "),
    { ...serverUser(), cwd: folder },
  );
  return serve(folder, settings);
}

/** Another server, from a base backup of this one: a replica that follows it, or a copy of its own. */
export async function clonePostgres(
  { url }: PostgresServer,
  kind: "replica" | "copy",
): Promise<PostgresServer> {
  const folder = serverFolder("postgres");
  await promisify(execFile)(
    postgresProgram("pg_basebackup"),
    ["-d", url, ..."-D data -c fast -N".split(" "), ...(kind === "replica" ? ["-R"] : [])],
    { ...serverUser(), cwd: folder },
  );
  return serve(folder, {});
}

async function serve(folder: string, settings: Record<string, string>): Promise<PostgresServer> {
  const port = await freePort();
  const all = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    fsync: "off",
    ...settings,
  };
  const url = `postgres://postgres:${password}@127.0.0.1:${port}/postgres`;
  const sql = (text: string) => runOnce(url, text);
  const server = await startServer({
    program: postgresProgram("postgres"),
    args: ["-D", "data", ...Object.entries(all).map(([name, value]) => `--${name}=${value}`)],
    folder,
    ping: () => sql("SELECT 1"),
    // A crash that takes the backends with it; after SIGKILL they would live on.
    killSignal: "SIGQUIT",
  });
  return { ...server, port, url, password, sql };
}
