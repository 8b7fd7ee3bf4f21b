import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { redshift } from "../../packages/databases/redshift/index.js";

// No pool here ever connects. Statements are tested in test/live.

const CLUSTER = "shop.abc.eu-west-1.redshift.amazonaws.com";
const SERVERLESS = "shop.123.eu-west-1.redshift-serverless.amazonaws.com";

const on = (host: string, more = {}, options = {}) =>
  redshift(new pg.Pool({ host, user: "ada", database: "dev", ...more }), options);
const identity = (database) => database.identify?.(() => expect.unreachable("a query was sent"));

test.each([
  [CLUSTER, {}, false],
  [SERVERLESS, {}, true],
  ["127.0.0.1", {}, true],
  ["127.0.0.1", { billed: false }, false],
])("whether %s with %j bills by the query: %s", (host, options, isBilled) => {
  expect(on(host, {}, options).billed).toBe(isBilled);
});

test("the identity needs no query, holds no password, and tells rows apart", async () => {
  const inUrl = (url) => redshift(new pg.Pool({ connectionString: url }));
  const identities = await Promise.all(
    [
      on(SERVERLESS, { password: "hunter2" }),
      on(CLUSTER),
      on(SERVERLESS, { user: "bo" }),
      on(SERVERLESS, { database: "prod" }),
      on(SERVERLESS, { options: "-c search_path=other" }),
      inUrl(`postgres://ada:hunter2@${SERVERLESS}/dev`),
      inUrl(`postgres://ada:hunter2@${SERVERLESS}/dev?user=bo`),
    ].map(identity),
  );
  expect(new Set(identities.filter(Boolean)).size).toBe(7);
  expect(identities.join()).not.toContain("hunter2");
  expect(await identity(on(SERVERLESS, { password: "rotated" }))).toBe(identities[0]);
});

test.each([
  ["PGOPTIONS", "-c search_path=staging"],
  ["PGPORT", "5440"],
])("the identity follows %s", async (name, value) => {
  const before = await identity(on(CLUSTER));
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await identity(on(CLUSTER))).not.toBe(before);
});

test("has no identity where the pool's options do not say which rows it sees", async () => {
  const hooked = new pg.Pool({ host: CLUSTER, user: "ada", database: "dev" });
  const databases = [
    on("127.0.0.1"),
    on(CLUSTER, { user: undefined }),
    redshift(hooked.on("connect", () => {})),
  ];
  expect(await Promise.all(databases.map(identity))).toEqual([null, null, null]);
});

test("refuses a single client, whose transactions are the app's", () => {
  expect(() => redshift(new pg.Client() as never)).toThrow("pass a pg Pool");
});
