import { once } from "node:events";
import { createServer } from "node:http";
import { inspect } from "node:util";
import { BasicAuth, Trino } from "trino-client";
import { Trino as OldestTrino } from "trino-client-oldest";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { sqlEngine } from "../../../packages/databases/sql/index.js";
import { trino } from "../../../packages/databases/trino/index.js";
import { TRINO } from "../../databases/suite/dialects.js";
import { freshnessOn, limits, NOON, outcomes, read } from "../../databases/suite/engine.js";
import { describeEngine } from "../../databases/suite/index.js";
import { identityOf } from "../../databases/identity-of.js";
import { withPort } from "../support/free-port.js";
import { startProxy } from "../support/tcp-proxy.js";
import { runOnTrino, startTrino, type TrinoServer } from "../support/trino.js";

let server: TrinoServer;

beforeAll(async () => {
  server = await startTrino();
});
afterAll(() => server.stop());

function clientOf(options = {}, release = Trino) {
  return release.create({
    server: server.url,
    catalog: "memory",
    schema: "default",
    extraHeaders: { "X-Trino-User": "app", "X-Trino-Time-Zone": "Asia/Kolkata" },
    ...options,
  });
}

async function connect(options = {}) {
  const client = clientOf(options);
  return { database: trino(client), sql: (text) => runOnTrino(client, text), close() {} };
}

describeEngine("Trino", TRINO, connect, { parts: ["values", "sources", "groups", "times"] });
// The memory catalog has no MERGE.
describeEngine("Trino on Iceberg", TRINO, () => connect({ catalog: "lake", schema: "app" }), {
  parts: ["log", "tenants"],
});

test("its identity is the same by any route, and differs by user, catalog, schema and session", async () => {
  const proxy = await startProxy(server.port);
  onTestFinished(() => proxy.stop());
  const identityWith = (options) => identityOf(trino(clientOf(options)));
  const identity = await identityWith({});
  expect(await identityWith({ server: withPort(server.url, proxy.port) })).toBe(identity);
  const others = await Promise.all(
    [
      { extraHeaders: { "X-Trino-User": "other", "X-Trino-Time-Zone": "Asia/Kolkata" } },
      { catalog: "lake" },
      { schema: "other" },
      { session: { query_priority: "7" } },
      { extraCredential: { password: "s3cret" } },
    ].map(identityWith),
  );
  expect(new Set([identity, ...others]).size).toBe(6);
  expect(others.at(-1)).toBeNull();
});

test("sqlEngine sets the log up, and records in it", async () => {
  const client = clientOf({ catalog: "lake", schema: "app" });
  const database = sqlEngine({ dialect: "trino", query: (sql) => runOnTrino(client, sql) });
  const freshness = freshnessOn(database, { orders: {} }, { logTable: "own_log" });
  await freshness.setup();
  expect(await freshness.record("orders", { asOf: NOON })).toMatchObject({ asOf: NOON });
});

test("the oldest trino-client reads, keeps its session, and can be given up on", async () => {
  // It has no `extraHeaders` to name the user with.
  const options = { session: { query_priority: "7" }, auth: new BasicAuth("app") };
  const database = trino(clientOf(options, OldestTrino));
  const sources = { noon: { query: `SELECT '${NOON}'` }, dropped: { column: "at" } };
  expect(await read(database, sources)).toEqual({ noon: NOON, dropped: "not-found" });
  const [[, priority]] = await database.query("SHOW SESSION LIKE 'query_priority'", limits());
  expect(priority).toBe("7");
  const proxy = await startProxy(server.port);
  onTestFinished(() => proxy.stop());
  proxy.blackHole();
  const silent = trino(clientOf({ server: withPort(server.url, proxy.port) }, OldestTrino));
  const hung = silent.query("SELECT 1", limits({ signal: AbortSignal.timeout(100) }));
  await expect(hung).rejects.toMatchObject({ failure: "timeout" });
});

describe("faults with Trino", () => {
  const PATIENT = { timeout: 90_000, interval: 200 };
  const NUMBERS = "UNNEST(sequence(1, 10000))";
  const ENDLESS = `SELECT max(a + b + c) AS endless FROM ${NUMBERS} x(a), ${NUMBERS} y(b), ${NUMBERS} z(c)`;
  const orders = { table: "lake.app.healthy", column: "at" };
  const running = () =>
    server.sql(`SELECT query_id FROM system.runtime.queries
        WHERE query LIKE '%AS end' || 'less%' AND state NOT IN ('FINISHED', 'FAILED')`);

  beforeAll(async () => {
    await server.sql("CREATE TABLE lake.app.healthy AS SELECT TIMESTAMP '2026-06-15 12:00' AS at");
    await server.sql("CREATE TABLE forbidden (at date)");
  });

  test("a slow, dropped and forbidden table hold up none of 50 others", async () => {
    const healthy = Array.from({ length: 50 }, (_, at) => `healthy_${at}`);
    const freshness = freshnessOn(
      trino(clientOf()),
      {
        slow: { query: ENDLESS },
        dropped: { column: "at" },
        forbidden: { column: "at" },
        ...Object.fromEntries(healthy.map((id) => [id, orders])),
      },
      { wait: "1s", timeout: "2m" },
    );
    const seen = async () => outcomes(await freshness.load());
    const others = {
      dropped: "not-found",
      forbidden: "query-failed",
      ...Object.fromEntries(healthy.map((id) => [id, NOON])),
    };
    await expect.poll(seen, PATIENT).toEqual({ ...others, slow: "checking" });
    const [[slowId]] = await running();
    await clientOf().cancel(slowId);
    await expect.poll(running, PATIENT).toHaveLength(0);
  });

  test("a slow source times out, and does not go on running", async () => {
    const freshness = freshnessOn(
      trino(clientOf()),
      { slow: { query: ENDLESS } },
      { wait: "2s", timeout: "2s" },
    );
    expect((await freshness.measure("slow")).problem?.reason).toBe("timeout");
    await expect.poll(running, PATIENT).toHaveLength(0);
  });

  test("the server stops a statement at its limit, and keeps the app's session properties", async () => {
    const session = { query_max_run_time: "1h", query_priority: "7" };
    const database = trino(clientOf({ session }));
    const slow = database.query(ENDLESS, limits({ timeoutMs: 500 }));
    await expect(slow).rejects.toMatchObject({ code: "EXCEEDED_TIME_LIMIT", failure: "timeout" });
    const [[, priority]] = await database.query("SHOW SESSION LIKE 'query_priority'", limits());
    expect(priority).toBe("7");
  });

  test("a statement that nobody waits for is cancelled on the server", async () => {
    const waiting = new AbortController();
    const given = limits({ timeoutMs: 600_000, signal: waiting.signal });
    const slow = trino(clientOf()).query(ENDLESS, given);
    await expect.poll(running, PATIENT).toHaveLength(1);
    waiting.abort();
    await expect(slow).rejects.toMatchObject({ failure: "timeout" });
    await expect.poll(running, PATIENT).toHaveLength(0);
  });

  test("a refused login leaves no credential anywhere in the error", async () => {
    // Trino refuses any password over plain HTTP.
    const database = trino(clientOf({ auth: new BasicAuth("app", "s3cret-pw") }));
    const error = await database.query("SELECT 1", limits()).catch((error) => error);
    expect(database.classify(error)).toBe("unreachable");
    const text = inspect(error, { depth: null, showHidden: true });
    expect(text).toContain("401");
    expect(text).not.toContain("s3cret-pw");
    expect(text).not.toContain(btoa("app:s3cret-pw"));
  });

  test("a busy gateway is asked again, and its login page is not an empty table", async () => {
    const statuses = [503, 200];
    const gateway = createServer((_, response) =>
      response.writeHead(statuses.shift(), { connection: "close" }).end("<h1>Sign in</h1>"),
    );
    await once(gateway.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => gateway.close());
    const database = trino(clientOf({ server: withPort(server.url, gateway.address().port) }));
    expect(await read(database, { orders })).toEqual({ orders: "unreachable" });
    expect(statuses).toEqual([]);
  });

  test("a black hole times out and keeps no socket, and checks recover", async () => {
    const proxy = await startProxy(server.port);
    onTestFinished(() => proxy.stop());
    const database = trino(clientOf({ server: withPort(server.url, proxy.port) }));
    proxy.blackHole();
    const hasty = freshnessOn(database, { orders }, { wait: "1s", timeout: "1s" });
    await expect
      .poll(async () => outcomes(await hasty.load()), PATIENT)
      .toEqual({ orders: "timeout" });
    await expect.poll(() => proxy.openConnections(), PATIENT).toBe(0);
    proxy.heal();
    expect(await read(database, { orders })).toEqual({ orders: NOON });
  });

  test("a killed server is unreachable, and is read when it is back", async () => {
    const freshness = freshnessOn(trino(clientOf()), { orders }, { cacheTtl: "0s" });
    expect(outcomes(await freshness.load())).toEqual({ orders: NOON });
    await server.kill();
    expect(outcomes(await freshness.load())).toEqual({ orders: "unreachable" });
    await server.restart();
    expect(outcomes(await freshness.load())).toEqual({ orders: NOON });
  });
});
