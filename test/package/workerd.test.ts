import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "libsql";
import { build } from "vite";
import { afterAll, beforeAll, describe, expect, inject, test, vi } from "vitest";
import { freePort } from "../live/support/free-port.js";
import { startServer } from "../live/support/server-process.js";
import { createProject, install } from "./support/project.js";

const databases = { "/data": new Sqlite(":memory:"), "/store": new Sqlite(":memory:") };
databases["/data"].exec(`CREATE TABLE orders (at); INSERT INTO orders VALUES (${Date.now()})`);
const delaysMs = { "/data": 0, "/store": 0 };
let reads = 0;

const backend = createServer(async (request, response) => {
  const db = databases[request.url];
  const run = (sql) => {
    const statement = db.prepare(sql);
    return /^\s*(select|with|pragma)\b|\breturning\b/i.test(sql)
      ? statement.raw().all()
      : (db.exec(sql), []);
  };
  try {
    const statements = await json(request);
    if (statements.some((sql) => sql.includes("orders")) && request.url === "/data") reads++;
    await sleep(delaysMs[request.url]);
    response.end(JSON.stringify(db.transaction(() => statements.map(run).at(-1) ?? [])()));
  } catch (error) {
    response.writeHead(500).end(error.message);
  }
});

let workerd;
let origin;

async function load(path) {
  const response = await fetch(origin + path, { signal: AbortSignal.timeout(10_000) });
  expect(response.status, await response.clone().text()).toBe(200);
  return response.json();
}

beforeAll(async () => {
  await once(backend.listen(0, "127.0.0.1"), "listening");
  const project = createProject("test/package/worker");
  await install(project, "--legacy-peer-deps", inject("tarball"));
  await build({
    root: project,
    configFile: false,
    logLevel: "error",
    ssr: { target: "webworker", noExternal: true },
    build: { ssr: "worker.js", rolldownOptions: { output: { codeSplitting: false } } },
  });
  const port = await freePort();
  origin = `http://127.0.0.1:${port}`;
  // No nodejs_compat flag: the package must not need it.
  writeFileSync(
    join(project, "config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (
          modules = [(name = "worker.js", esModule = embed "dist/worker.js")],
          compatibilityDate = "2025-06-01",
          globalOutbound = "database")),
        (name = "database", external = (address = "127.0.0.1:${backend.address().port}", http = ())),
      ],
      sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")]);`,
  );
  workerd = await startServer({
    program: createRequire(import.meta.url)("workerd").default,
    args: ["serve", "config.capnp"],
    folder: project,
    user: {},
    ping: () => fetch(`${origin}/ping`),
  });
});

afterAll(async () => {
  await workerd?.stop();
  backend.close().closeAllConnections();
});

const isFresh = (path) =>
  vi.waitFor(async () => expect((await load(path)).status).toBe("fresh"), {
    timeout: 20_000,
    interval: 200,
  });

describe.each(["memory", "store"])("on workerd, with its readings in %s", (kind) => {
  async function slowApp(name, slow = "/data") {
    await load(`/${kind}-${name}?setup&sources=none`);
    delaysMs[slow] = 700;
    return `/${kind}-${name}`;
  }

  test("a check that dies with its request is tried again, and no request fails", async () => {
    const app = await slowApp("plain");
    for (let round = 0; round < 2; round++) {
      const snapshots = await Promise.all([load(app), load(app), load(app)]);
      expect(snapshots.map(({ status }) => status)).toEqual(["unknown", "unknown", "unknown"]);
    }
    delaysMs["/data"] = 0;
    await isFresh(app);
  });

  test("with waitUntil, the check finishes after its request", async () => {
    const app = await slowApp("patient");
    expect((await load(`${app}?waitUntil`)).sources[0].problem.reason).toBe("checking");
    // No later check could answer within its request, so only the first can make it fresh.
    await isFresh(app);
    delaysMs["/data"] = 0;
  });
});

test("work on a slow store that dies with its request holds up no other", async () => {
  await load("/store-slow?setup&sources=none");
  delaysMs["/store"] = 700;
  await Promise.all([load("/store-slow"), load("/store-slow")]);
  delaysMs["/store"] = 0;
  await isFresh("/store-slow");
  const stored = databases["/store"].prepare(
    "SELECT count(*) FROM freshness_history WHERE app = 'store-slow'",
  );
  await vi.waitFor(
    async () => {
      await load("/store-slow?waitUntil");
      expect(stored.raw().get()[0]).toBeGreaterThanOrEqual(4);
    },
    { timeout: 40_000, interval: 500 },
  );
});

test("with a store, a cold start costs no check", async () => {
  await isFresh("/store-cold?setup&waitUntil");
  const stored = databases["/store"].prepare(
    "SELECT count(*) FROM freshness_history WHERE app = 'store-cold'",
  );
  await vi.waitFor(() => expect(stored.raw().get()[0]).toBe(4), 5000);
  await workerd.restart();
  const readsBefore = reads;
  expect((await load("/store-cold?sources=d")).status).toBe("fresh");
  expect(reads).toBe(readsBefore);
});
