import { createConnection } from "mysql2/promise";
import { afterAll, beforeAll } from "vitest";
import { mysql } from "../../../packages/databases/mysql/index.js";
import type { MariadbServer } from "../support/mariadb.js";
import { describeFaults, FAULT_TABLES, READER } from "./faults.js";

/** The faults, on the server that `start` gives, through one release of mysql2. */
export function describeMysqlFaults(
  title: string,
  start: () => Promise<MariadbServer>,
  createPool,
) {
  let server: MariadbServer;

  beforeAll(async () => {
    server = await start();
    const readable = [...FAULT_TABLES.filter((table) => table !== "forbidden"), "slow", "dropped"];
    await server.sql(`
    ${[...FAULT_TABLES, "dropped"].map((table) => `CREATE TABLE ${table} AS SELECT TIMESTAMP '2026-06-15 12:00:00' AS at;`).join("")}
    CREATE VIEW slow AS SELECT at FROM healthy_0 WHERE SLEEP(600) = 0;
    CREATE USER ${READER.username} IDENTIFIED BY '${READER.password}';
    ${readable.map((table) => `GRANT SELECT ON ${table} TO ${READER.username};`).join("")}
    DROP TABLE dropped`);
  });
  afterAll(() => server.stop());

  const statements = (text) =>
    server.sql(`SELECT id AS id FROM information_schema.processlist
      WHERE info LIKE '%${text}%' AND id <> connection_id()`);

  describeFaults(title, {
    server: () => server,
    open(uri, connectionLimit) {
      const pool = createPool({ uri, connectionLimit });
      return {
        database: mysql(pool),
        query: (text) => pool.query(text),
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
    async cut(text) {
      for (const { id } of await statements(text)) await server.sql(`KILL ${Number(id)}`);
    },
    running: async (text) => (await statements(text)).length,
  });
}
