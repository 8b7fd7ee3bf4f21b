import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createTables } from "../database.js";
import { startChild, takeTurns } from "../measure.js";
import { within } from "../results.js";

/** wrk, because a client in Node is slower than either server and would flatter the ratio. */
async function requestsPerSecond(port) {
  const url = `http://127.0.0.1:${port}/api/freshness?dashboard=sales`;
  const { stdout } = await promisify(execFile)("wrk", ["-t1", "-c32", "-d2s", url]);
  assert.doesNotMatch(stdout, /Non-2xx|Socket errors/);
  return Number(/Requests\/sec:\s*([\d.]+)/.exec(stdout)[1]);
}

export async function* run(server) {
  const tables = await createTables(server, "small", 10, 1000);
  const ours = await startChild("http-server", "ours", server.url, ...tables);
  const bare = await startChild("http-server", "bare", server.url, ...tables);
  try {
    const rate = await takeTurns(
      { ours: () => requestsPerSecond(ours.message), bare: () => requestsPerSecond(bare.message) },
      { turns: 3 },
    );
    const floor = ["bare `node:http`", rate.bare];
    yield within("warm HTTP snapshot, 10 sources", rate.ours, floor, undefined, "a second");
  } finally {
    ours.child.kill();
    bare.child.kill();
  }
}
