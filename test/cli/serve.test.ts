import { existsSync, renameSync } from "node:fs";
import { request } from "node:http";
import { describe, expect, test } from "vitest";
import { ago, eventually, outcomes, receiver, shop, workspace } from "./support.js";

const [READ, WRITE] = ["read+0123456789abcdef", "write-0123456789abcdef"];
const TOKENS = `serve: { readToken: ${READ}, writeToken: ${WRITE} }`;
const DATASETS = "/api/freshness/v1/datasets";
const READS = [
  "/",
  "/api/freshness",
  DATASETS,
  `${DATASETS}/orders/history`,
  "/metrics",
  "/overview.json",
  "/history.json?source=orders",
  "/dashboards/sales/badge.svg",
  "/sources/orders/embed",
];

const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

/** Through node:http, since fetch will not send another Host. */
function statusOf(url: string, headers = {}, body?: string) {
  return new Promise((resolve, reject) => {
    const options = {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", ...headers },
    };
    request(url, options, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end(body);
  });
}

const writes = (url: string, headers = {}, query = "") =>
  Promise.all([
    statusOf(`${url}${DATASETS}/logged/loads${query}`, headers, JSON.stringify({ asOf: ago(1) })),
    statusOf(`${url}${DATASETS}/orders/freshness${query}`, headers),
  ]);

describe("serve", () => {
  test("answers snapshots, metrics and health, and keeps its store beside the config", async () => {
    const space = shop();
    const { get, json, stop } = await space.serve();
    expect(outcomes(await json("/api/freshness?dashboard=sales"))).toEqual({
      orders: "fresh",
      late: "warning",
    });
    expect(await (await get("/metrics")).text()).toContain(
      'freshness_status{source="old",status="stale"} 1',
    );
    expect(await json("/healthz")).toEqual({ status: "ok" });
    expect(existsSync(space.path(".freshness/store.db"))).toBe(true);
    expect((await stop()).code).toBe(0);
    await expect(get("/healthz")).rejects.toThrow();
  });

  test("writes to a source only when a load is posted, which creates the log", async () => {
    const { url, json } = await shop(`serve: { writeToken: ${WRITE} }`).serve();
    expect(outcomes(await json("/api/freshness")).logged).toBe("not-found");
    expect(await writes(url, bearer(WRITE))).toEqual([200, 200]);
    expect(outcomes(await json("/api/freshness")).logged).toBe("fresh");
  });

  test("tells each owner once, also across a restart", async () => {
    const [team, rest] = [await receiver(), await receiver()];
    const space = shop(`monitor:
  every: 100ms
  notify: { webhook: "${rest.url}" }
  owners: { data-eng: [{ webhook: { url: \${HOOK}, secret: 12345 } }] }`);
    space.sql(`UPDATE orders SET updated_at = '${ago(9)}'`);
    const first = await space.serve({ HOOK: team.url });
    await eventually(() =>
      expect([team.heard(), rest.heard()]).toEqual([
        ["opened orders"],
        ["opened late", "opened old"],
      ]),
    );
    await first.stop();

    space.sql(`UPDATE orders SET updated_at = '${ago(0)}'`);
    await space.serve({ HOOK: team.url });
    await eventually(() => expect(team.heard()).toEqual(["opened orders", "resolved orders"]));
    expect(rest.heard()).toHaveLength(2);
  });

  test("follows a SQLite file that appears, and one that is moved into its place", async () => {
    const space = workspace({
      "freshness.yml":
        "database: sqlite:app.db\ncacheTtl: 0s\nsources: { t: { sla: 2h, column: at } }",
    });
    const { json } = await space.serve();
    const seen = (outcome) =>
      eventually(async () => expect(outcomes(await json("/api/freshness")).t).toBe(outcome));
    await seen("unreachable");
    for (const [hours, outcome] of [
      [9, "stale"],
      [1, "fresh"],
    ] as const) {
      space.sql(`CREATE TABLE t AS SELECT '${ago(hours)}' AS at`, "next.db");
      renameSync(space.path("next.db"), space.path("app.db"));
      await seen(outcome);
    }
  });

  test.each([
    ["", "--host 0.0.0.0", "serve.readToken: is needed"],
    [`serve: { writeToken: ${WRITE} }`, "--host ::", "serve.readToken: is needed"],
    [`serve: { readToken: ${READ}, writeToken: ${READ} }`, "", "is the same as readToken"],
    ['serve: { allowedOrigins: ["*"] }', "", "name each site by its origin"],
    ['serve: { url: "freshness.example.com" }', "", "serve.url: needs the address"],
    ["", "--port 99999", "is not a port"],
    ["store: duckdb:x.duckdb", "", "freshness.yml:11: store: must be Postgres or SQLite"],
    [
      "monitor:\n  notify:\n    - slak: x",
      "",
      'freshness.yml:13: monitor.notify.0: is not a notifier; did you mean "slack"?',
    ],
    [
      "monitor:\n  notify:\n    - email:\n        smtp: smtp://localhost\n        from: a@example.com\n        to: nobody",
      "",
      "freshness.yml:16: monitor.notify.0.email.to",
    ],
    ["monitor:\n  every: 5", "", "freshness.yml:12: monitor.every"],
  ])("does not start with %j %s", async (config, flags, message) => {
    const space = shop(config);
    const { code, stderr } = await space.cli(`serve ${flags}`.trim());
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(existsSync(space.path(".freshness"))).toBe(false);
  });

  test("says so when its port is taken", async () => {
    const { url } = await shop().serve();
    const { code, stderr } = await shop().cli("serve", { PORT: new URL(url).port });
    expect([code, stderr]).toEqual([2, expect.stringContaining("choose another with --port")]);
  });
});

describe("with tokens", () => {
  test("every read needs the read token, in a header or the address", async () => {
    const { url } = await shop(TOKENS).serve();
    for (const path of READS) {
      const inUrl = (token) => `${url}${path}${path.includes("?") ? "&" : "?"}token=${token}`;
      expect({
        path,
        statuses: await Promise.all([
          statusOf(url + path),
          statusOf(url + path, bearer(`${READ}x`)),
          statusOf(url + path, bearer(WRITE)),
          statusOf(inUrl("")),
          statusOf(url + path, bearer(READ)),
          statusOf(inUrl(READ), { host: "freshness.example.com" }),
        ]),
      }).toEqual({ path, statuses: [401, 401, 401, 401, 200, 200] });
    }
    expect(await statusOf(`${url}/healthz`)).toBe(200);
  });

  test("every write needs the write token, in a header", async () => {
    const { url } = await shop(TOKENS).serve();
    expect(await writes(url, bearer(READ))).toEqual([401, 401]);
    expect(await writes(url, {}, `?token=${WRITE}`)).toEqual([401, 401]);
    expect(await writes(url, bearer(WRITE))).toEqual([200, 200]);
  });

  test("nobody writes where there is only a read token", async () => {
    const { url } = await shop(`serve: { readToken: ${READ} }`).serve();
    expect(await writes(url, bearer(READ))).toEqual([403, 403]);
  });

  test("a write token alone leaves reading open on loopback", async () => {
    const { url } = await shop(`serve: { writeToken: ${WRITE} }`).serve();
    expect([await statusOf(`${url}/api/freshness`), ...(await writes(url))]).toEqual([
      200, 401, 401,
    ]);
  });
});

describe("on loopback without a token", () => {
  test("it answers under no other name than its own and those allowed", async () => {
    const { url } = await shop("serve: { allowedHosts: freshness.example.com }").serve();
    for (const path of READS) {
      expect(await statusOf(url + path, { host: "localhost.example.com:4646" })).toBe(403);
    }
    for (const host of ["localhost:4646", "[::1]:4646", "Freshness.example.com"]) {
      expect(await statusOf(`${url}/api/freshness`, { host })).toBe(200);
    }
    expect(await writes(url, { host: "freshness.example.com" })).toEqual([403, 403]);
  });

  test("a local program cannot write either, and is told how to", async () => {
    const { get, json } = await shop().serve();
    const body = JSON.stringify({ asOf: ago(1) });
    const response = await get(`${DATASETS}/logged/loads`, { method: "POST", body });
    expect([response.status, (await response.json()).error.message]).toEqual([
      403,
      expect.stringContaining("set serve.writeToken"),
    ]);
    expect(outcomes(await json("/api/freshness")).logged).toBe("not-found");
  });

  test.each([
    {},
    { origin: "https://other.example.com" },
    { origin: "null" },
    { referer: "http://127.0.0.1:1/page" },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
    { "x-forwarded-for": "192.0.2.1" },
  ])("it takes no write with %j", async (headers) => {
    expect(await writes((await shop().serve()).url, headers)).toEqual([403, 403]);
  });
});

test("compresses a large answer for those who accept that, and no small one", async () => {
  const sources = Array.from({ length: 100 }, (_, at) => `  t${at}: { sla: 2h, column: at }`);
  const space = workspace({
    "freshness.yml": `database: sqlite:app.db\nsources:\n${sources.join("\n")}`,
  });
  const { get } = await space.serve();
  const ask = async (query, accepted) => {
    const response = await get(`/api/freshness${query}`, {
      headers: { "accept-encoding": accepted },
    });
    return [response.headers.get("content-encoding"), (await response.json()).sources.length];
  };
  expect(await ask("", "gzip")).toEqual(["gzip", 100]);
  expect(await ask("", "gzip;q=0")).toEqual([null, 100]);
  expect(await ask("?sources=t1", "gzip")).toEqual([null, 1]);
});

test("answers a wrong path or method in the same form beside the API as in it", async () => {
  const { json } = await shop().serve();
  const codeOf = async (path, method) => (await json(path, { method })).error.code;
  expect([
    await codeOf("/nope", "GET"),
    await codeOf("/api/freshness/nope", "GET"),
    await codeOf("/metrics", "POST"),
    await codeOf("/api/freshness", "POST"),
  ]).toEqual(["no-route", "no-route", "bad-method", "bad-method"]);
});

test("only named origins may read across sites, and none may write", async () => {
  const { get } = await shop("serve: { allowedOrigins: [https://BI.example.com/] }").serve();
  const allowed = async (path, origin, method = "GET") =>
    (await get(path, { method, headers: { origin } })).headers.get("access-control-allow-origin");
  const named = "https://bi.example.com";
  expect(await allowed("/api/freshness", named)).toBe(named);
  expect(await allowed("/api/freshness", named, "OPTIONS")).toBe(named);
  expect(await allowed("/api/freshness", `${named}.example.org`)).toBeNull();
  expect(await allowed(`${DATASETS}/logged/loads`, named, "OPTIONS")).toBeNull();
});
