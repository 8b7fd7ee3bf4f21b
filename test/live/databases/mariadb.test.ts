import { createPool } from "mysql2/promise";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { mysql } from "../../../packages/databases/mysql/index.js";
import { MARIADB } from "../../databases/suite/dialects.js";
import { limits } from "../../databases/suite/engine.js";
import { startMariadb, type MariadbServer } from "../support/mariadb.js";
import { describeMysqlFamily } from "./mysql-family.js";

let server: MariadbServer;

beforeAll(async () => {
  server = await startMariadb({ "default-time-zone": "+09:00" });
});
afterAll(() => server.stop());

describeMysqlFamily(() => server, MARIADB, "max_statement_time");

test("a server that ignores the statement's zone gives a failure, not a shifted time", async () => {
  // MariaDB without its own comment is such a server: it ignores MySQL's hints.
  const pool = createPool({ uri: server.url, queryFormat: (sql) => sql.replace("/*M!", "/*") });
  onTestFinished(() => pool.end());
  await expect(mysql(pool).query("SELECT 1", limits())).rejects.toThrow("MySQL 8.0.17 or later");
});
