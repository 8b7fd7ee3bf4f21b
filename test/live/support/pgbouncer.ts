import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, withPort } from "./free-port.js";
import { runOnce, type PostgresServer } from "./postgres.js";
import { findProgram, serverFolder, startServer, type ServerProcess } from "./server-process.js";

/** PgBouncer in transaction mode, with `poolSize` connections to the server. */
export async function startPgbouncer(
  postgres: PostgresServer,
  poolSize = 4,
  otherUsers: { username: string; password: string }[] = [],
): Promise<ServerProcess & { port: number; url: string }> {
  const folder = serverFolder("pgbouncer");
  const port = await freePort();
  const users = [{ username: "postgres", password: postgres.password }, ...otherUsers];
  const lines = users.map(({ username, password }) => `"${username}" "${password}"\n`);
  writeFileSync(join(folder, "users.txt"), lines.join(""));
  const settings = [
    "[databases]",
    `* = host=127.0.0.1 port=${postgres.port}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = scram-sha-256",
    "auth_file = users.txt",
    "pool_mode = transaction",
    `default_pool_size = ${poolSize}`,
  ];
  writeFileSync(join(folder, "pgbouncer.ini"), settings.join("\n"));
  const url = withPort(postgres.url, port);
  const server = await startServer({
    program: findProgram("pgbouncer", "pgbouncer"),
    args: ["pgbouncer.ini"],
    folder,
    ping: () => runOnce(url, "SELECT 1"),
  });
  return { ...server, port, url };
}
