import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { MARIADB } from "../../databases/suite/dialects.js";
import type { MariadbServer } from "../support/mariadb.js";
import { startMysql } from "../support/mysql.js";
import { describeMysqlFamily, identityAt } from "./mysql-family.js";

let server: MariadbServer;

beforeAll(async () => {
  server = await startMysql({ "default-time-zone": "+09:00" });
});
afterAll(() => server.stop());

// From MySQL 9.5 a plan is a tree by default.
const plan = { ...MARIADB.plan, explain: "EXPLAIN FORMAT=TRADITIONAL" };

describeMysqlFamily(() => server, { ...MARIADB, plan }, "max_execution_time");

test("a copy of its files is another server, though it has the same server_uuid", async () => {
  const copy = await startMysql();
  onTestFinished(() => copy.stop());
  expect(await copy.sql("SELECT @@server_uuid")).toEqual(await server.sql("SELECT @@server_uuid"));
  expect(await identityAt(copy.url)).not.toBe(await identityAt(server.url));
});
