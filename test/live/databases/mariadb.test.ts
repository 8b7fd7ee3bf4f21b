import { createPool } from "mysql2/promise";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { mysql } from "../../../packages/databases/mysql/index.js";
import { sqlEngine } from "../../../packages/databases/sql/index.js";
import { MARIADB } from "../../databases/suite/dialects.js";
import { freshnessOn, outcomes } from "../../databases/suite/engine.js";
import { startMariadb, type MariadbServer } from "../support/mariadb.js";
import { describeMysqlFamily } from "./mysql-family.js";

let server: MariadbServer;

beforeAll(async () => {
  server = await startMariadb({ "default-time-zone": "+09:00" });
});
afterAll(() => server.stop());

describeMysqlFamily(() => server, MARIADB, "max_statement_time");

describe("another server that speaks MySQL's protocol, and ignores its settings for a statement", () => {
  function connect() {
    // MariaDB without its own comment is such a server: it ignores MySQL's hints.
    const pool = createPool({ uri: server.url, queryFormat: (sql) => sql.replace("/*M!", "/*") });
    onTestFinished(() => pool.end());
    return pool;
  }
  const sources = { load: { query: "SELECT 1781524800" } };

  test("is named, and sent to sqlEngine", async () => {
    const errors = [];
    const onError = ({ message }) => errors.push(message);
    const snapshot = await freshnessOn(mysql(connect()), sources, { onError }).load();
    expect(outcomes(snapshot)).toEqual({ load: "query-failed" });
    expect(errors[0]).toMatch(/such as StarRocks, use sqlEngine.*\d-MariaDB/);
    expect(errors[0]).not.toContain("Grant");
  });

  test("is read through a dialect of the app's own", async () => {
    const pool = connect();
    const database = sqlEngine({
      dialect: {
        engine: "other",
        quote: (name) => pool.escapeId(name, true),
        literal: (text) => pool.escape(text),
        asText: (sql) => `CAST(${sql} AS CHAR)`,
      },
      query: async (sql) => (await pool.query(sql))[0],
    });
    expect(outcomes(await freshnessOn(database, sources).load())).toEqual({
      load: "2026-06-15T12:00:00.000Z",
    });
  });
});
