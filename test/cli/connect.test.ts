import { generateKeyPairSync } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { Connector } from "../../packages/cli/connect/connector.js";
import { ENGINES } from "../../packages/databases/engines.js";
import { findNodeSqlite } from "../../packages/cli/connect/node-sqlite.js";
import { startSnowflake } from "../databases/stand-ins/snowflake.js";
import { limits } from "../databases/suite/engine.js";
import { workspace } from "./support.js";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

function connectorIn(files = {}) {
  const { folder, path } = workspace(files);
  const concealed = [];
  const terminal = { conceal: (secret) => concealed.push(secret) };
  const connector = new Connector({ host: { env: {} }, terminal } as never, folder);
  onTestFinished(() => connector.close());
  return { connect: (url) => connector.connect(url, ["database"]), concealed, path };
}

/** A project whose driver is a mock, which connects to nothing and writes down what it is given. */
function withMock(driver: string, code: string) {
  const note = `const note = (it) => require("fs").writeFileSync(__dirname + "/given", JSON.stringify(it));`;
  const { connect, path } = connectorIn({ [`node_modules/${driver}/index.js`]: note + code });
  return async (url) => {
    await connect(url);
    return JSON.parse(readFileSync(path(`node_modules/${driver}/given`), "utf8"));
  };
}

test("every engine that reads a URL has its row in the table, and its entry in the package", () => {
  const at = (path) => new URL(`../../${path}`, import.meta.url);
  const files = readdirSync(at("packages/databases"), { recursive: true, encoding: "utf8" });
  const having = (name) =>
    files.flatMap((file) => new RegExp(`^(\\w+).${name}$`).exec(file)?.[1] ?? []);
  expect(Object.keys(ENGINES).sort()).toEqual(having("url.ts").sort());
  const { exports } = JSON.parse(readFileSync(at("package.json"), "utf8"));
  for (const name of having("index.ts")) {
    expect(exports[`./${name}`]).toBe(`./dist/databases/${name}/index.js`);
  }
});

test("snowflake-sdk is loaded with its search for cloud metadata turned off", async () => {
  const given = withMock(
    "snowflake-sdk",
    `note(process.env.SNOWFLAKE_DISABLE_PLATFORM_DETECTION);
     exports.configure = exports.createConnection = () => {};
     exports.createPool = () => ({ acquire() {}, release() {}, destroy() {} });`,
  );
  // Only the mock is loaded while this is unset.
  vi.stubEnv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", undefined);
  expect(await given("snowflake://ada:pw@acme/shop")).toBe("true");
});

test.each([
  ["clickhouse://ch/shop", "http://ch:8123"],
  ["clickhouse://ada:pw@ch/shop", "https://ch:8443"],
  ["clickhouse://ada:pw@ch:8123/shop", "http://ch:8123"],
  ["clickhouse://ada:pw@ch:18123/shop", "https://ch:18123"],
  ["clickhouse://ch:18123/shop", "http://ch:18123"],
  ["clickhouse://ch:8443/shop", "https://ch:8443"],
  ["clickhouse://ada:pw@ch:18123/shop?ssl=false", "http://ch:18123"],
])("%s is reached at %s", async (url, address) => {
  const given = withMock(
    "@clickhouse/client",
    `exports.ClickHouseLogLevel = {};
     exports.createClient = (it) => (note(it), { query() {}, command() {}, close() {} });`,
  );
  expect(await given(url)).toMatchObject({ url: address, database: "shop" });
});

test.each([
  ["redshift://ada:pw@rs/dev", "postgres://ada:pw@rs:5439/dev?sslmode=verify-full"],
  ["redshift://rs:1/dev?billed=false&sslmode=disable", "postgres://rs:1/dev?sslmode=disable"],
])("%s is opened as %s", async (url, connectionString) => {
  const given = withMock(
    "pg",
    `exports.Pool = class extends require("events") {
       totalCount = 0; connect() {} end() {}
       constructor(it) { super(); note((this.options = it)); }
     };`,
  );
  expect(await given(url)).toMatchObject({ connectionString });
});

test("a Snowflake URL gives the session, and a key's path is beside the config", async () => {
  const server = await startSnowflake();
  onTestFinished(server.close);
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const key = privateKey.export({
    type: "pkcs8",
    format: "pem",
    cipher: "aes-128-cbc",
    passphrase: "k3y-pass",
  });
  const { connect, concealed } = connectorIn({ "keys/ada.p8": key });
  const start = `snowflake://ada@acme/shop/sales?WAREHOUSE=small&role=reader&accessUrl=${server.options.accessUrl}`;
  const keyed = await connect(`${start}&privateKeyPath=keys/ada.p8&privateKeyPass=k3y-pass`);
  const tokened = await connect(`${start}&token=t0ken`);
  expect(server.logins).toEqual([]);

  await keyed.query("SELECT 1", limits());
  await tokened.query("SELECT 1", limits());
  const session = {
    databaseName: "shop",
    schemaName: "sales",
    warehouse: "small",
    roleName: "reader",
  };
  expect(server.logins).toMatchObject([
    { ...session, AUTHENTICATOR: "SNOWFLAKE_JWT", LOGIN_NAME: "ada" },
    { ...session, AUTHENTICATOR: "PROGRAMMATIC_ACCESS_TOKEN", TOKEN: "t0ken" },
  ]);
  expect(concealed).toEqual(expect.arrayContaining(["k3y-pass", "t0ken"]));
});

test.each([
  [
    "snowflake://ada@acme/shop?accessUrl=http://127.0.0.1:1",
    "use snowflake://user@account/database/schema?privateKeyPath",
  ],
  ["snowflake://ada:pw@acme/shop?wharehouse=x", "wharehouse is not an option of a Snowflake URL"],
  ["bigquery:///shop", "must name the project"],
  ["bigquery://acme/shop?apiEndpoint=http://127.0.0.1:1", "add keyFilename or accessToken"],
  [
    "bigquery://acme/shop?apiEndpoint=http://127.0.0.1:1&accessToken=t&maximumBytesBilled=10GB",
    'maximumBytesBilled: cannot read "10GB"',
  ],
  ["clickhouse://127.0.0.1:9000/shop", "9000 is the port of the native protocol"],
  ["clickhouse://127.0.0.1/shop?billed=yes", 'billed cannot be "yes"; use true or false'],
  ["clickhouse://127.0.0.1/100%", "is not a valid URL"],
  ["constructor://127.0.0.1/shop", "one of postgres, mysql, trino, snowflake"],
])("%s is refused: %s", async (url, message) => {
  await expect(connectorIn().connect(url)).rejects.toThrow(message);
});

test("Node's warning that its SQLite is experimental is left out, and no other is", () => {
  const emitWarning = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  vi.spyOn(process, "getBuiltinModule").mockImplementation(() => {
    process.emitWarning("SQLite is an experimental feature", "ExperimentalWarning");
    process.emitWarning("Something else", "DeprecationWarning");
    return undefined;
  });
  findNodeSqlite();
  expect(emitWarning.mock.calls).toEqual([["Something else", "DeprecationWarning"]]);
  expect(process).toHaveProperty("emitWarning", emitWarning);
});
