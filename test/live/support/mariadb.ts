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
  sql(text: string): Promise<Record<string, unknown>[]>;
}

/** A new MariaDB server on loopback. `settings` are those of my.cnf. */
export async function startMariadb(settings: Record<string, string> = {}): Promise<MariadbServer> {
  const folder = serverFolder("mariadb");
  const port = await freePort();
  const password = "maria-s3cret-pw";
  const base = ["--no-defaults", `--datadir=${join(folder, "data")}`, "--innodb-log-file-size=8M"];
  await promisify(execFile)(
    findProgram("mariadb-install-db", "mariadb-server"),
    [...base, "--skip-test-db"],
    { ...serverUser(), cwd: folder },
  );
  writeFileSync(
    join(folder, "init.sql"),
    `CREATE DATABASE IF NOT EXISTS app;
     GRANT ALL ON *.* TO admin@'%' IDENTIFIED BY '${password}' WITH GRANT OPTION;\n`,
  );
  const all = {
    port,
    "bind-address": "127.0.0.1",
    socket: join(folder, "socket"),
    "init-file": join(folder, "init.sql"),
    "skip-name-resolve": "on",
    "character-set-server": "utf8mb4",
    "innodb-flush-log-at-trx-commit": "2",
    ...settings,
  };
  const url = `mysql://admin:${password}@127.0.0.1:${port}/app`;

  async function sql(text: string) {
    const connection = await createConnection({ uri: url, multipleStatements: true });
    try {
      return (await connection.query(text))[0] as Record<string, unknown>[];
    } finally {
      await connection.end();
    }
  }

  const server = await startServer({
    program: findProgram("mariadbd", "mariadb-server"),
    args: [...base, ...Object.entries(all).map(([name, value]) => `--${name}=${value}`)],
    folder,
    ping: () => sql("SELECT 1"),
  });
  return { ...server, port, url, password, sql };
}
