import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { ClickHouseLogLevel, createClient } from "@clickhouse/client";
import { expect, onTestFinished, test } from "vitest";
import { clickhouse } from "../../packages/databases/clickhouse/index.js";
import { limits } from "./suite/engine.js";

// The real server in test/live is an old one. These answers are canned, in a newer one's forms.

const SETTINGS = ["max_execution_time", "date_time_output_format", "log_comment"];

async function answering(status: number, body: string | object, options = {}) {
  const asked: Record<string, string>[] = [];
  const server = createServer(async (request, response) => {
    if ((await text(request)).includes("system.settings")) {
      response.end(JSON.stringify({ meta: [], data: SETTINGS.map((name) => [name, "", "UTC"]) }));
      return;
    }
    asked.push(Object.fromEntries(new URL(request.url, "http://127.0.0.1").searchParams));
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const client = createClient({ url, log: { level: ClickHouseLogLevel.OFF } });
  onTestFinished(() => client.close().then(() => void server.close()));
  const database = clickhouse(client, options);
  return { database, asked, query: () => database.query("SELECT 1", limits({ timeoutMs: 9500 })) };
}

test("asks a server that knows how for ISO times, and tags the statement", async () => {
  const { asked, query } = await answering(200, { meta: [], data: [] });
  await query();
  expect(asked).toMatchObject([
    { max_execution_time: "9", date_time_output_format: "iso", log_comment: "freshness-kit" },
  ]);
});

test.each([
  ["DateTime64(3, 'Asia/Tokyo')", "2026-06-15T12:00:00.250Z", "2026-06-15T12:00:00.250Z"],
  [
    "Nullable(DateTime64(3, 'Asia/Tokyo'))",
    "2026-06-15 21:00:00.250",
    "2026-06-15 21:00:00.250 Asia/Tokyo",
  ],
  ["SimpleAggregateFunction(max, DateTime)", "2026-06-15 12:00:00", "2026-06-15 12:00:00 UTC"],
  ["DateTime", "1970-01-01T00:00:00Z", null],
  ["Date32", "2026-06-15", "2026-06-15"],
  ["LowCardinality(String)", "2026-06-15 12:00:00", "2026-06-15 12:00:00"],
])("a %s of %s is %s", async (type, value, cell) => {
  const { query } = await answering(200, { meta: [{ type }], data: [[value]] });
  expect(await query()).toEqual([[cell]]);
});

test.each([
  [
    404,
    "Code: 60. DB::Exception: Unknown table expression identifier 'x'. (UNKNOWN_TABLE)",
    "not-found",
  ],
  [408, "Code: 159. DB::Exception: Timeout exceeded. (TIMEOUT_EXCEEDED)", "timeout"],
  [
    403,
    "Code: 516. DB::Exception: ada: Authentication failed. (AUTHENTICATION_FAILED)",
    "unreachable",
  ],
  [403, "Code: 497. DB::Exception: ada: Not enough privileges. (ACCESS_DENIED)", "query-failed"],
  [
    200,
    { meta: [], data: [], exception: "Code: 241. DB::Exception: Memory limit exceeded" },
    "query-failed",
  ],
  [502, "Bad Gateway", "unreachable"],
  [200, "<html>Please log in</html>", "unreachable"],
])("an answer of %i %j is %s", async (status, body, failure) => {
  const { database, query } = await answering(status, body);
  expect(await query().catch((error) => database.classify(error))).toBe(failure);
});

test.each([
  ["2026-06-15T12:00:00Z", "toDateTime('2026-06-15 12:00:00', 'UTC')"],
  [
    "2026-06-15 21:00:00.250 Asia/Tokyo",
    "toDateTime64('2026-06-15 21:00:00.250', 3, 'Asia/Tokyo')",
  ],
  ["2026-06-15", "'2026-06-15'"],
])("the time %s is written back as %s", async (time, sql) => {
  const { database } = await answering(200, "");
  expect(database.timeLiteral(time)).toBe(sql);
});

test("a service that is billed has change marks that are unknown, and cost no query", async () => {
  const { database, asked } = await answering(200, "", { billed: true });
  expect(database.billed).toBe(true);
  expect(asked).toEqual([]);
});
