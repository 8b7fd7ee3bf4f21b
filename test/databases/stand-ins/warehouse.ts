import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { DuckDBInstance } from "@duckdb/node-api";

// What the stand-ins for Snowflake and BigQuery share: DuckDB runs their SQL, once it is translated.

export interface Translation {
  text: (value: string) => string;
  name: (value: string) => string;
  /** Everything outside quotes and comments. */
  code: (value: string) => string;
}

export const asText = (text: string) => `'${text.replaceAll("'", "''")}'`;
export const asName = (name: string) => `"${name.replaceAll('"', '""')}"`;

const ESCAPED = { n: "\n", r: "\r", t: "\t" };
export const unescape = (text: string) => text.replace(/\\([^])/g, (_, one) => ESCAPED[one] ?? one);

/** `quoted` matches one string or one quoted name, and has no group. */
export function translate(sql: string, quoted: RegExp, { text, name, code }: Translation): string {
  const parts = sql.split(new RegExp(`(--.*|${quoted.source})`));
  return parts
    .map((part, at) => {
      if (at % 2 === 0) return code(part);
      if (part.startsWith("--")) return "";
      return (part.startsWith("'") ? text : name)(part.slice(1, -1));
    })
    .join("");
}

export interface Result {
  names: string[];
  types: string[];
  /** As DuckDB prints them, but times are microseconds and dates are days, both since 1970. */
  rows: (string | null)[][];
}

export async function openWarehouse(zone: string, schema: string, setUp = "") {
  const instance = await DuckDBInstance.create(":memory:", { threads: "1" });
  const commits = new Map<string, number>();
  let lastCommit = 0;

  async function run(sql: string, signal?: AbortSignal): Promise<Result> {
    const connection = await instance.connect();
    // An interrupt is lost when the statement has not begun.
    const timer = signal && setInterval(() => signal.aborted && connection.interrupt(), 10);
    try {
      await connection.run(`SET TimeZone = '${zone}'; SET schema = '${schema}'`);
      const reader = await connection.runAndReadAll(sql);
      const written = /^\s*(?:(?:INSERT|MERGE) INTO|UPDATE|DELETE FROM|CREATE TABLE) "?(\w+)/i;
      const table = written.exec(sql)?.[1];
      if (table) commits.set(table, ++lastCommit);
      return {
        names: reader.columnNames(),
        types: reader.columnTypes().map(String),
        rows: reader
          .getRows()
          .map((row) =>
            row.map((value: any) =>
              value === null ? null : `${value.micros ?? value.days ?? value}`,
            ),
          ),
      };
    } finally {
      clearInterval(timer);
      connection.closeSync();
    }
  }

  const first = await instance.connect();
  await first.run(`CREATE SCHEMA ${schema}; SET schema = '${schema}'; ${setUp}`);
  first.closeSync();

  return {
    run,
    /** Grows with each write to the table. */
    commitOf: (table: string) => commits.get(table) ?? 0,
    /** Rows of name, `TABLE` or `VIEW`, comment, and a view's definition. */
    async objects(of: string) {
      const filter = `schema_name = ${asText(of)} AND NOT internal`;
      const { rows } = await run(
        `SELECT table_name, 'TABLE', comment, NULL FROM duckdb_tables() WHERE ${filter}
         UNION ALL SELECT view_name, 'VIEW', comment, sql FROM duckdb_views() WHERE ${filter} ORDER BY 1`,
      );
      return rows;
    },
    close: () => instance.closeSync(),
  };
}

export const isMissingTable = (error: Error) =>
  /^Catalog Error: (Table|Schema)/.test(error.message);
export const isMissingColumn = (error: Error) =>
  error.message.startsWith("Binder Error: Referenced column");

type Route = (url: URL, body: any, request: IncomingMessage) => Promise<[number, unknown]>;

/** A JSON API on loopback. */
export async function serveJson(route: Route) {
  const server = createServer(async (request, response) => {
    const sent = await buffer(request);
    const text = String(request.headers["content-encoding"] === "gzip" ? gunzipSync(sent) : sent);
    const url = new URL(request.url, "http://127.0.0.1");
    const [status, body] = await route(url, text.startsWith("{") ? JSON.parse(text) : {}, request);
    const isText = typeof body === "string";
    response.writeHead(status, { "content-type": isText ? "text/plain" : "application/json" });
    response.end(isText ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** For `testStatements`, in DuckDB's SQL. */
export const STATEMENTS = {
  endless: "SELECT max(hash(n)) FROM range(1000000000000) t(n)",
  numbers: (count: number) => `SELECT n FROM range(${count}) t(n) ORDER BY n`,
};
