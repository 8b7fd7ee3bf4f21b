import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createTables } from "../database.js";
import { startChild, takeTurns } from "../measure.js";
import { within } from "../results.js";

/** wrk, because a client in Node is slower than either server and would flatter the ratio. */
async function microsecondsEach(port) {
  const url = `http://127.0.0.1:${port}/api/freshness?dashboard=sales`;
  const { stdout } = await promisify(execFile)("wrk", ["-t1", "-c32", "-d2s", url]);
  assert.doesNotMatch(stdout, /Non-2xx|Socket errors/);
  return 1e6 / Number(/Requests\/sec:\s*([\d.]+)/.exec(stdout)[1]);
}

export async function* run(server) {
  const tables = await createTables(server, "small", 10, 1000);
  const ours = await startChild("http-server", "ours", server.url, ...tables);
  const guarded = await startChild("http-server", "guarded", server.url, ...tables);
  const bare = await startChild("http-server", "bare", server.url, ...tables);
  try {
    const time = await takeTurns(
      {
        ours: () => microsecondsEach(ours.message),
        guarded: () => microsecondsEach(guarded.message),
        bare: () => microsecondsEach(bare.message),
      },
      { turns: 3 },
    );
    const floor = ["bare `node:http`", time.bare];
    yield within("warm HTTP snapshot, 10 sources", time.ours, floor, 3, "µs");
    yield within("the same, with `authorize`", time.guarded, floor, undefined, "µs");
  } finally {
    ours.child.kill();
    guarded.child.kill();
    bare.child.kill();
  }
}
