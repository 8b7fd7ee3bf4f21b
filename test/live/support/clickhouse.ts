import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "./free-port.js";
import { findProgram, serverFolder, startServer, type ServerProcess } from "./server-process.js";

export interface ClickhouseServer extends ServerProcess {
  port: number;
  /** Of the users `default` and `reader`, who may neither write nor change a setting. */
  password: string;
  /** Runs one statement as `default`, and gives its answer as tab-separated text. */
  sql(text: string): Promise<string>;
}

/** A new ClickHouse server on loopback, in a zone that is not UTC. */
export async function startClickhouse(): Promise<ClickhouseServer> {
  const folder = serverFolder("clickhouse");
  const port = await freePort();
  const password = "ch-s3cret-pw";
  const user = (name: string) =>
    `<${name}><password>${password}</password><networks><ip>127.0.0.1</ip></networks>
     <profile>${name}</profile><quota>default</quota></${name}>`;
  writeFileSync(
    join(folder, "config.xml"),
    `<yandex>
      <logger><level>error</level><console>1</console></logger>
      <listen_host>127.0.0.1</listen_host><http_port>${port}</http_port>
      <path>${folder}/data/</path><timezone>Asia/Tokyo</timezone>
      <mark_cache_size>100000000</mark_cache_size><keep_alive_timeout>60</keep_alive_timeout>
      <users_config>config.xml</users_config>
      <profiles><default/><reader><readonly>1</readonly></reader></profiles>
      <users>${user("default")}${user("reader")}</users><quotas><default/></quotas>
    </yandex>`,
  );

  async function sql(text: string): Promise<string> {
    const headers = { "X-ClickHouse-User": "default", "X-ClickHouse-Key": password };
    const response = await fetch(`http://127.0.0.1:${port}`, {
      method: "POST",
      headers,
      body: text,
    });
    const answer = await response.text();
    if (!response.ok) throw new Error(answer);
    return answer.trim();
  }

  const server = await startServer({
    program: findProgram("clickhouse-server", "clickhouse-server"),
    args: ["--config-file=config.xml"],
    folder,
    ping: () => sql("SELECT 1"),
  });
  return { ...server, port, password, sql };
}
