import { copyFileSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Agent } from "node:https";
import { createClient } from "@clickhouse/client";
import { DuckDBInstance } from "@duckdb/node-api";
import { PGlite } from "@electric-sql/pglite";
import Database from "libsql";
import pg from "pg";
import postgresJs from "postgres";
import { describe, expect, onTestFinished, test } from "vitest";
import { clickhouse } from "../../packages/databases/clickhouse/index.js";
import { duckdb } from "../../packages/databases/duckdb/index.js";
import { postgres } from "../../packages/databases/postgres/index.js";
import { sqlite } from "../../packages/databases/sqlite/index.js";
import { identityOf } from "./identity-of.js";

const ENGINES = {
  async SQLite(path) {
    const db = new Database(path);
    return { database: sqlite(db), sql: async (text) => db.exec(text), close: () => db.close() };
  },
  async DuckDB(path) {
    const instance = await DuckDBInstance.create(path);
    const connection = await instance.connect();
    return {
      database: duckdb(connection),
      sql: (text) => connection.run(text),
      close: () => {
        connection.closeSync();
        instance.closeSync();
      },
    };
  },
};

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), "freshness-identity-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

describe.each(Object.entries(ENGINES))("%s", (_, open) => {
  async function identityAt(path, statement = "CREATE TABLE IF NOT EXISTS orders (day date)") {
    const { database, sql, close } = await open(path);
    await sql(statement);
    return identityOf(database).finally(close);
  }

  test("a file is the same when it is opened again or rebuilt, and its copy is another", async () => {
    const [path, copy] = [newFolder(), newFolder()].map((folder) => join(folder, "app.db"));
    const identity = await identityAt(path);
    expect(await identityAt(path, "CREATE TEMP TABLE scratch (a int)")).toBe(identity);
    copyFileSync(path, copy);
    expect(await identityAt(copy)).not.toBe(identity);
    renameSync(copy, path);
    expect(await identityAt(path)).toBe(identity);
  });

  test("what is attached counts", async () => {
    const folder = newFolder();
    const attaching = (name) =>
      identityAt(join(folder, "app.db"), `ATTACH '${join(folder, name)}' AS side`);
    expect(await attaching("eu.db")).toBe(await attaching("eu.db"));
    expect(await attaching("eu.db")).not.toBe(await attaching("us.db"));
  });

  test("a database in memory is only itself", async () => {
    const { database, close } = await open(":memory:");
    onTestFinished(close);
    expect(await identityOf(database)).toBe(await identityOf(database));
    expect(await identityOf(database)).not.toBe(await identityAt(":memory:"));
  });
});

test("DuckDB's search path counts", async () => {
  const { database, sql, close } = await ENGINES.DuckDB(":memory:");
  onTestFinished(close);
  const before = await identityOf(database);
  await sql("CREATE SCHEMA eu; SET search_path = 'eu'");
  expect(await identityOf(database)).not.toBe(before);
});

test("so do the variables of a DuckDB connection", async () => {
  const connection = await (await DuckDBInstance.create(":memory:")).connect();
  onTestFinished(() => connection.closeSync());
  const before = await identityOf(duckdb(connection));
  await connection.run("SET VARIABLE tenant = 'acme'");
  expect(await identityOf(duckdb(connection))).not.toBe(before);
});

test("a PGlite is only itself, and its search path counts", async () => {
  const [one, other] = [new PGlite(), new PGlite()];
  onTestFinished(() => Promise.all([one.close(), other.close()]));
  const identity = await identityOf(postgres(one));
  expect(await identityOf(postgres(one))).toBe(identity);
  expect(await identityOf(postgres(other))).not.toBe(identity);
  await one.exec("SET search_path = eu");
  expect(await identityOf(postgres(one))).not.toBe(identity);
});

test("a Postgres host that sleeps is known without a query, where a certificate vouches for its name", async () => {
  const identityAt = (url: string) =>
    postgres(new pg.Pool({ connectionString: `postgres://${url}` }), { billed: true }).identify(
      async () => [["asked"]],
    );
  const urls = [
    "ada:pw@a.example/shop",
    "ada@b.example/shop",
    "bo@a.example/shop",
    "ada@a.example/x",
  ];
  const known = await Promise.all(urls.map((url) => identityAt(`${url}?sslmode=verify-full`)));
  expect(new Set(known).size).toBe(4);
  expect(known.join()).not.toMatch(/asked|pw/);
  expect(await identityAt("ada:rotated@a.example/shop?sslmode=verify-full")).toBe(known[0]);
  for (const url of ["ada@db/shop", "ada@a.example/shop?sslmode=no-verify"])
    expect(await identityAt(url)).toContain("asked");
});

describe.each([
  {
    name: "postgres.js",
    open(options, billed) {
      const given = { host: "a.example", user: "ada", database: "shop", ssl: "verify-full" };
      return postgres(postgresJs({ ...given, ...options }), { billed });
    },
    others: [
      { host: "b.example" },
      { port: 6543 },
      { user: "bo" },
      { database: "x" },
      { connection: { search_path: "eu" } },
    ],
    unsure: [
      { ssl: false },
      { ssl: "require" },
      { ssl: { ca: "private" } },
      { ssl: { rejectUnauthorized: false } },
      { host: "a.example,b.example" },
      { socket() {} },
      { user: () => "ada" },
    ],
  },
  {
    name: "ClickHouse",
    open: (options, billed) =>
      clickhouse(createClient({ url: "https://a.example", ...options }), { billed }),
    others: [
      { url: "https://b.example" },
      { url: "https://a.example/x" },
      { pathname: "/eu" },
      { username: "bo" },
      { role: "eu" },
      { clickhouse_settings: { final: 1 } },
    ],
    unsure: [
      { url: "http://a.example" },
      { tls: { ca_cert: Buffer.from("private") } },
      { http_agent: new Agent() },
      { http_headers: { "X-Cluster": "eu" } },
      { access_token: "token" },
    ],
  },
])("a billed $name", (engine) => {
  const { others, unsure } = engine;
  const identityWith = (options, billed = true) =>
    engine.open(options, billed).identify(async () => [[1, "asked"]]);

  test("is known by its address and user, without a query or its password", async () => {
    const known = await Promise.all([{}, ...others].map((options) => identityWith(options)));
    expect(new Set(known).size).toBe(known.length);
    expect(known.join()).not.toContain("asked");
    expect(await identityWith({ password: "rotated" })).toBe(known[0]);
  });

  test("is asked where those could mean another server or user, or where it is not billed", async () => {
    for (const options of unsure) expect(await identityWith(options)).toContain("asked");
    expect(await identityWith({}, false)).toContain("asked");
  });
});
