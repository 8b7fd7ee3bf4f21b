import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { createConnection } from "mysql2/promise";
import { freePort } from "./free-port.js";
import {
  findProgram,
  serverFolder,
  serverUser,
  startServer,
  type ServerProcess,
} from "./server-process.js";

export interface MariadbServer extends ServerProcess {
  port: number;
  /** For a user with every right, with its password, in the database `app`. */
  url: string;
  password: string;
  /** Runs statements on a connection of their own, and gives the driver's result. */
  sql: (text: string) => Promise<Record<string, unknown>[]>;
}

/** A new MariaDB server on loopback. `settings` are those of my.cnf. */
export async function startMariadb(settings: Record<string, string> = {}): Promise<MariadbServer> {
  const folder = serverFolder("mariadb");
  const args = ["--no-defaults", "--innodb-log-file-size=8M"];
  await promisify(execFile)(
    findProgram("mariadb-install-db", "mariadb-server"),
    [...args, `--datadir=${join(folder, "data")}`, `--tmpdir=${folder}`, "--skip-test-db"],
    { ...serverUser(), cwd: folder },
  );
  return serveMysql({ program: findProgram("mariadbd", "mariadb-server"), args, folder }, settings);
}

/** Starts MySQL or MariaDB on the files in the folder's `data`. */
export async function serveMysql(
  launch: Omit<Parameters<typeof startServer>[0], "ping">,
  settings: Record<string, string>,
  urlOptions = "",
): Promise<MariadbServer> {
  const { folder, args } = launch;
  const port = await freePort();
  const password = "maria-s3cret-pw";
  writeFileSync(
    join(folder, "init.sql"),
    `CREATE DATABASE IF NOT EXISTS app;
     CREATE USER IF NOT EXISTS admin@'%' IDENTIFIED BY '${password}';
     GRANT ALL ON *.* TO admin@'%' WITH GRANT OPTION;\n`,
  );
  const all = {
    port,
    datadir: join(folder, "data"),
    // A server that starts deletes every temporary table in this folder, also another server's.
    tmpdir: folder,
    "bind-address": "127.0.0.1",
    socket: join(folder, "socket"),
    "init-file": join(folder, "init.sql"),
    "skip-name-resolve": "on",
    "character-set-server": "utf8mb4",
    "innodb-flush-log-at-trx-commit": "2",
    ...settings,
  };
  const url = `mysql://admin:${password}@127.0.0.1:${port}/app${urlOptions}`;

  async function sql(text: string) {
    const connection = await createConnection({ uri: url, multipleStatements: true });
    try {
      return (await connection.query(text))[0] as Record<string, unknown>[];
    } finally {
      await connection.end();
    }
  }

  const server = await startServer({
    ...launch,
    args: [...args, ...Object.entries(all).map(([name, value]) => `--${name}=${value}`)],
    ping: () => sql("SELECT 1"),
  });
  return { ...server, port, url, password, sql };
}
