import { once } from "node:events";
import { connect } from "node:net";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, outcomes, receiver } from "../../cli/support.js";
import { startPostgres, type PostgresServer } from "../support/postgres.js";
import { installed } from "./installed.js";

let postgres: PostgresServer;
beforeAll(async () => {
  postgres = await startPostgres();
  await postgres.sql(`CREATE TABLE orders AS SELECT now() AS loaded_at;
    COMMENT ON TABLE orders IS 'freshness: sla=2h column=loaded_at';
    CREATE TABLE old AS SELECT now() - interval '9 hours' AS loaded_at; CHECKPOINT`);
});
afterAll(() => postgres.stop());

const ORDERS = "sources: { orders: { sla: 2h, column: loaded_at } }";

test.each([
  ["postgres://127.0.0.1/app", "npm install pg"],
  ["mysql://127.0.0.1/app", "npm install mysql2"],
  ["trino://127.0.0.1/hive/app", "npm install trino-client"],
  ["duckdb:app.duckdb", "npm install @duckdb/node-api"],
])("%s without its driver gives the install command", async (url, command) => {
  const { code, stderr } = await installed(`${ORDERS}\ndatabase: ${url}`, []).run("check");
  expect([code, stderr]).toEqual([2, expect.stringContaining(command)]);
  expect(stderr).toContain("freshness.yml:2:");
});

test("check needs only the project's pg, and exits by itself even when its reader leaves", async () => {
  const { run, start } = installed(`database: \${DB}\n${ORDERS}`, ["pg"]);
  const { code, stdout, stderr } = await run("check --json", { DB: postgres.url });
  expect([code, outcomes(stdout), stderr]).toEqual([0, { orders: "fresh" }, ""]);

  const { child, exit } = start("check", { DB: postgres.url });
  child.stdout.destroy();
  expect(await exit).toEqual({ code: 0, stderr: "" });
});

test("a config module that logs and keeps a timer spoils neither the JSON nor the exit", async () => {
  const { run, write } = installed("", []);
  write(
    "own.ts",
    `console.log("connected"); setInterval(() => {}, 1000);
export default { sources: { api: { sla: "2h" as string, read: () => new Date() } } };`,
  );
  const { code, stdout, stderr } = await run("check --json --config own.ts");
  expect([code, outcomes(stdout), stderr]).toEqual([0, { api: "fresh" }, "connected\n"]);
});

test("serve with only pg runs, and keeps history where Node has SQLite or says what to install", async () => {
  const { run, serve, write } = installed(`database: \${DB}\n${ORDERS}`, ["pg"]);
  const env = { DB: postgres.url, npm_config_user_agent: "pnpm/9" };
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  const { url, stop } = await serve(env);
  expect(outcomes(await (await fetch(`${url}/api/freshness`)).text())).toEqual({ orders: "fresh" });
  const plot = await fetch(`${url}/history.json?source=orders`);
  const { code, stderr } = await stop();
  if (major >= 24 || (major === 22 && minor >= 16)) {
    expect([code, stderr, plot.status]).toEqual([0, "", 200]);
  } else {
    expect([code, plot.status]).toEqual([0, 404]);
    expect(stderr).toMatch(/^[^\n]*No history is kept.*pnpm add libsql.*\n$/);
    // Alerts that wait for a receiver would be lost in a restart.
    write(
      "freshness.yml",
      `database: \${DB}\n${ORDERS}\nmonitor: { notify: { webhook: "${url}" } }`,
    );
    expect((await run("serve", env)).stderr).toMatch(/pnpm add libsql.*Node 22\.16.*postgres:\/\//);
  }
});

test("serve ends with 0 on SIGTERM, despite a request that never finishes", async () => {
  const { url, stop } = await installed(`database: \${DB}\n${ORDERS}`, ["pg", "libsql"]).serve({
    DB: postgres.url,
  });
  const socket = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
  await once(socket, "connect");
  socket.write("GET /healthz HTTP/1.1\r\n");
  expect(await stop()).toEqual({ code: 0, stderr: "" });
});

test.each([
  ["a SQLite store", "", ["pg", "libsql"]],
  ["its store in the same database", "name: shop\nstore: ${DB}", ["pg"]],
])(
  "serve with %s starts while the database is down, and answers truthfully through a crash",
  async (_, store, drivers) => {
    const hook = await receiver();
    const { serve } = installed(
      `database: \${DB}\n${store}\ncacheTtl: 50ms\ndiscover: true
sources: { old: { sla: 2h, column: loaded_at } }
dashboards: { sales: [orders] }
monitor: { every: 200ms, notify: { webhook: "${hook.url}" } }
serve: { reloadEvery: 200ms }`,
      drivers,
    );
    await postgres.kill();
    const { url, stop } = await serve({ DB: postgres.url });

    const seen = new Set<string>();
    let latest = "";
    let isLoading = true;
    async function keepAsking(path: string) {
      while (isLoading) {
        const response = await fetch(url + path);
        const body = await response.text();
        seen.add(`${response.status}`);
        if (path.endsWith("=sales")) latest = JSON.parse(body).status;
        if (path.endsWith("=old")) seen.add(`old is ${JSON.parse(body).status}`);
      }
    }
    const paths = [
      "/api/freshness?dashboard=sales",
      "/api/freshness?sources=old",
      "/overview.json",
      "/metrics",
    ];
    const load = Promise.all(paths.map(keepAsking));
    const becomes = (status: string) => eventually(() => expect(latest).toBe(status));

    await becomes("unknown");
    await postgres.restart();
    await becomes("fresh");
    await eventually(async () => {
      const { incidents } = await (await fetch(`${url}/history.json?source=old`)).json();
      expect(incidents).toMatchObject([{ source: "old", endedAt: null }]);
    });
    await postgres.kill();
    await becomes("unknown");
    await postgres.restart();
    await becomes("fresh");
    isLoading = false;
    await load;

    const { code, stderr } = await stop();
    expect([...seen].sort()).toEqual(["200", "old is stale", "old is unknown"]);
    expect([code, hook.heard()]).toEqual([0, ["opened old"]]);
    expect(stderr).not.toContain(postgres.password);
  },
);
