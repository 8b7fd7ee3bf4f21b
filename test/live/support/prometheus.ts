import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { freePort } from "./free-port.js";
import { findProgram, serverFolder, startServer, type ServerProcess } from "./server-process.js";

export interface MonitoringServer extends ServerProcess {
  url: string;
}

async function start(
  name: string,
  args: string[],
  files: Record<string, string>,
): Promise<MonitoringServer> {
  const folder = serverFolder(name);
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const server = await startServer({
    program: findProgram(name, name),
    args: ["--config.file=config.yml", `--web.listen-address=${address}`, ...args],
    folder,
    async ping() {
      if (!(await fetch(`${url}/-/ready`)).ok) throw new Error("not ready");
    },
  });
  return { ...server, url };
}

/** A Prometheus on loopback that scrapes one target and evaluates these rules every second. */
export function startPrometheus(target: string, rules: string): Promise<MonitoringServer> {
  const config = {
    global: { scrape_interval: "1s", evaluation_interval: "1s" },
    rule_files: ["rules.yml"],
    scrape_configs: [{ job_name: "app", static_configs: [{ targets: [target] }] }],
  };
  const files = { "config.yml": stringify(config), "rules.yml": rules };
  return start("prometheus", ["--storage.tsdb.path=data"], files);
}

/** An Alertmanager on loopback that passes every change on to one webhook. */
export function startAlertmanager(webhookUrl: string): Promise<MonitoringServer> {
  const config = {
    route: { receiver: "hook", group_by: ["..."], group_wait: "0s", group_interval: "1s" },
    receivers: [{ name: "hook", webhook_configs: [{ url: webhookUrl, send_resolved: true }] }],
  };
  const args = ["--storage.path=data", "--cluster.listen-address="];
  return start("prometheus-alertmanager", args, { "config.yml": stringify(config) });
}
