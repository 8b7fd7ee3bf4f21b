import { createConnection, createPool } from "mysql2/promise";
import { afterAll, beforeAll } from "vitest";
import { mysql } from "../../../packages/databases/mysql/index.js";
import { startMariadb, type MariadbServer } from "../support/mariadb.js";
import { describeFaults, FAULT_TABLES, READER } from "./faults.js";

let server: MariadbServer;

beforeAll(async () => {
  server = await startMariadb();
  const readable = [...FAULT_TABLES.filter((table) => table !== "forbidden"), "slow", "dropped"];
  await server.sql(`
    ${[...FAULT_TABLES, "dropped"].map((table) => `CREATE TABLE ${table} AS SELECT TIMESTAMP '2026-06-15 12:00:00' AS at;`).join("")}
    CREATE VIEW slow AS SELECT at FROM healthy_0 WHERE SLEEP(600) = 0;
    CREATE USER ${READER.username} IDENTIFIED BY '${READER.password}';
    ${readable.map((table) => `GRANT SELECT ON ${table} TO ${READER.username};`).join("")}
    DROP TABLE dropped`);
});
afterAll(() => server.stop());

describeFaults("a mysql2 pool", {
  server: () => server,
  open(uri, connectionLimit) {
    const pool = createPool({ uri, connectionLimit });
    return {
      database: mysql(pool),
      take: () => pool.getConnection(),
      waiting: () => pool.pool._connectionQueue.length,
      close: () => pool.end().catch(() => {}),
    };
  },
  async lock(table) {
    const connection = await createConnection(server.url);
    await connection.query(`LOCK TABLES ${table} WRITE`);
    return () => connection.end();
  },
  async running(text) {
    const rows = await server.sql(`SELECT 1 FROM information_schema.processlist
      WHERE info LIKE '%${text}%' AND id <> connection_id()`);
    return rows.length;
  },
});
