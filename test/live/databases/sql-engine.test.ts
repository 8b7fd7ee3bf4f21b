import mysql2 from "mysql2/promise";
import pg from "pg";
import { expect, test } from "vitest";
import { sqlEngine } from "../../../packages/databases/sql/index.js";
import { MARIADB, REDSHIFT } from "../../databases/suite/dialects.js";
import { limits } from "../../databases/suite/engine.js";
import { describeEngine } from "../../databases/suite/index.js";
import { startMariadb } from "../support/mariadb.js";
import { startRedshift } from "../support/redshift.js";

describeEngine(
  "sqlEngine on mysql2",
  MARIADB,
  async () => {
    const server = await startMariadb({ "default-time-zone": "+09:00" });
    const pool = mysql2.createPool(server.url);
    const query = async (sql) => (await pool.query(sql))[0];
    return {
      database: sqlEngine({ dialect: "mysql", query }),
      sql: query,
      close: () => pool.end().then(() => server.stop()),
    };
  },
  {
    more(engine) {
      test("the server stops a statement at its time limit", async () => {
        const endless = "SELECT count(*) FROM seq_1_to_100000000000 WHERE seq % 7 = 3";
        const work = engine.database.query(endless, limits({ timeoutMs: 100 }));
        expect(await work.catch((error) => engine.database.classify(error))).toBe("timeout");
      });
    },
  },
);

describeEngine("sqlEngine on a stand-in for Redshift", REDSHIFT, async () => {
  const server = await startRedshift();
  const connectionString = server.url.replace("redshift", "postgres");
  const pool = new pg.Pool({ connectionString, options: "-c datestyle=ISO" });
  const query = async (sql) => (await pool.query(sql)).rows;
  return {
    database: sqlEngine({ dialect: "redshift", query }),
    sql: server.sql,
    close: () => pool.end().then(server.stop),
  };
});
