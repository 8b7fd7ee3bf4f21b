import { execFile } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { freePort } from "../live/support/free-port.js";
import { startServer } from "../live/support/server-process.js";

const local = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** The engine of ClickHouse 26 on loopback, in a zone that is not UTC. It has no users, and runs one query at a time. */
export async function startChdb() {
  const installer = local("../../scripts/install-chdb.js");
  const home = (await promisify(execFile)(process.execPath, [installer])).stdout.trim();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;

  async function sql(text: string): Promise<string> {
    const response = await fetch(url, { method: "POST", body: text });
    if (!response.ok) throw new Error(await response.text());
    return (await response.text()).trim();
  }

  const server = await startServer({
    program: "env",
    args: ["TZ=Asia/Tokyo", join(home, "node"), local("chdb-server.cjs"), home, String(port)],
    folder: mkdtempSync(join(tmpdir(), "freshness-chdb-")),
    ping: () => sql("SELECT 1"),
    user: {},
  });
  return { ...server, url, sql };
}
