import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { ClickHouseLogLevel, createClient } from "@clickhouse/client";
import { expect, onTestFinished, test } from "vitest";
import { clickhouse } from "../../packages/databases/clickhouse/index.js";
import { limits } from "./suite/engine.js";

// The servers in test/live are an old one, and a new engine with no users. These answers are canned.

const SETTINGS = {
  readonly: { value: "0" },
  max_execution_time: { value: "0" },
  date_time_output_format: {},
  log_comment: {},
  cancel_http_readonly_queries_on_client_close: {},
};
const COLUMNS = ["name", "value", "min", "max", "readonly", "fk_zone", "fk_has_fractions"];

/** `profile` has what differs in the user's `system.settings`. */
async function answering(status: number, body: string | object, options = {}, profile = {}) {
  const data = Object.entries({ ...SETTINGS, ...profile }).map(([name, given]) => {
    const row = { name, readonly: 0, fk_zone: "UTC", fk_has_fractions: 1, ...given };
    return COLUMNS.map((column) => row[column] ?? null);
  });
  const asked: Record<string, string>[] = [];
  const server = createServer(async (request, response) => {
    if ((await text(request)).includes("system.settings")) {
      response.end(JSON.stringify({ meta: COLUMNS.map((name) => ({ name })), data }));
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
  [{ value: "5" }, "5"],
  [{ value: "0.5" }, "0.5"],
  [{ value: "30" }, "9"],
  [{ value: "0", max: "4" }, "4"],
  [{ value: "30", min: "20" }, "20"],
  [{ value: "30", readonly: 1 }, undefined],
])(
  "under a profile whose max_execution_time is %j, a limit of 9.5 s is %s",
  async (given, sent) => {
    const { asked, query } = await answering(
      200,
      { meta: [], data: [] },
      {},
      { max_execution_time: given },
    );
    await query();
    expect(asked[0].max_execution_time).toBe(sent);
  },
);

test("a read ends with its connection, since a plain reader may not kill it; a write is left alone", async () => {
  const { asked, query, database } = await answering(200, { meta: [], data: [] });
  await query();
  await database.query("INSERT INTO loads VALUES (1)", limits());
  expect(asked[0]).toMatchObject({
    readonly: "2",
    cancel_http_readonly_queries_on_client_close: "1",
  });
  expect(asked[1].readonly).toBeUndefined();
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
