import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Trino } from "trino-client";
import { freePort } from "./free-port.js";
import { findProgram, startServer, type ServerProcess } from "./server-process.js";

export interface TrinoServer extends ServerProcess {
  port: number;
  url: string;
  /** Runs one statement in `memory.default`, and gives its rows. */
  sql(text: string): Promise<unknown[][]>;
}

export async function runOnTrino(client: Trino, text: string): Promise<unknown[][]> {
  const pages = await client.query(text);
  const rows: unknown[][] = [];
  for (;;) {
    const { value, done } = await pages.next();
    if (value.error) throw new Error(`${value.error.message}\n${text}`);
    if (done) return rows;
    rows.push(...(value.data ?? []));
  }
}

/**
 * A new Trino server on loopback, with the catalogs `memory` and `lake` (Iceberg on local files, with a schema `app`).
 * Nobody may read a table named `forbidden`.
 */
export async function startTrino(): Promise<TrinoServer> {
  const installer = fileURLToPath(new URL("../../../scripts/install-trino.js", import.meta.url));
  const home = (await promisify(execFile)(process.execPath, [installer])).stdout.trim();
  const folder = mkdtempSync(join(tmpdir(), "freshness-trino-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const privileges = ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP", "GRANT_SELECT"];
  const files = {
    "config.properties": [
      "node.environment=test",
      "node.internal-address=127.0.0.1",
      "node.bind-ip=127.0.0.1",
      `http-server.http.port=${port}`,
      "http-server.log.enabled=false",
      `discovery.uri=${url}`,
      `plugin.dir=${join(home, "plugin")}`,
    ],
    "access-control.properties": [
      "access-control.name=file",
      "security.config-file=etc/rules.json",
    ],
    "rules.json": [
      JSON.stringify({
        tables: [{ table: "forbidden", privileges: ["OWNERSHIP"] }, { privileges }],
      }),
    ],
    "catalog/memory.properties": ["connector.name=memory"],
    "catalog/lake.properties": [
      "connector.name=iceberg",
      "iceberg.catalog.type=TESTING_FILE_METASTORE",
      `hive.metastore.catalog.dir=file://${join(folder, "lake")}`,
    ],
  };
  mkdirSync(join(folder, "etc/catalog"), { recursive: true });
  for (const [name, lines] of Object.entries(files)) {
    writeFileSync(join(folder, "etc", name), lines.join("\n"));
  }
  const client = Trino.create({
    server: url,
    catalog: "memory",
    schema: "default",
    extraHeaders: { "X-Trino-User": "admin" },
  });
  const sql = (text: string) => runOnTrino(client, text);
  const server = await startServer({
    program: findProgram("java", "openjdk-17-jre-headless"),
    args: [
      ..."-Xmx1G -XX:+UseG1GC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256M".split(" "),
      "-Djdk.attach.allowAttachSelf=true",
      "-Dconfig=etc/config.properties",
      "-cp",
      join(home, "lib/*"),
      "io.trino.server.TrinoServer",
    ],
    folder,
    user: {},
    // Each catalog gets its worker some seconds after the server first answers.
    async ping() {
      await sql("CREATE SCHEMA IF NOT EXISTS lake.app");
      for (const table of ["memory.default.ready", "lake.app.ready"]) {
        await sql(`DROP TABLE IF EXISTS ${table}`);
        await sql(`CREATE TABLE ${table} AS SELECT 1 AS one`);
        await sql(`SELECT * FROM ${table}`);
        await sql(`DROP TABLE ${table}`);
      }
    },
  });
  return { ...server, port, url, sql };
}
