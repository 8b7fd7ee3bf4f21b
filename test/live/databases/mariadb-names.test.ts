import { createPool } from "mysql2/promise";
import { expect, onTestFinished, test } from "vitest";
import { mysql } from "../../../packages/databases/mysql/index.js";
import { NOON } from "../../databases/suite/engine.js";
import { readTenants } from "../../databases/suite/tenants.js";
import { startMariadb } from "../support/mariadb.js";

test("on a server that ignores the case of names, ACME does not get acme's table", async () => {
  const server = await startMariadb({ "lower-case-table-names": "1" });
  const pool = createPool(server.url);
  onTestFinished(() => pool.end().then(() => server.stop()));
  await server.sql("CREATE TABLE bills_acme AS SELECT TIMESTAMP '2026-06-15 12:00:00' AS at");
  const source = { column: "at", table: ({ tenant }) => `bills_${tenant}` };
  expect(await readTenants(mysql(pool), source, ["acme", "ACME"])).toEqual({
    acme: NOON,
    ACME: "query-failed",
  });
});
