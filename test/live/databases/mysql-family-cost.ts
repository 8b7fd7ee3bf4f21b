import { createPool, type Pool } from "mysql2/promise";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { mysql } from "../../../packages/databases/mysql/index.js";
import { freshnessOn, outcomes } from "../../databases/suite/engine.js";
import { fillEvents, KEYED, ROWS, TIMES } from "../../databases/suite/events.js";
import type { MariadbServer } from "../support/mariadb.js";

/** How many rows a check reads, by the server's own count. */
export function describeRowsRead(server: () => MariadbServer) {
  let pool: Pool;
  beforeAll(() => void (pool = createPool({ uri: server().url, connectionLimit: 1 })));
  afterAll(() => pool.end());

  async function create(age: string, indexes: string) {
    await server().sql(
      `DROP TABLE IF EXISTS events;
       CREATE TABLE events (org varchar(9), region int, kind int, at timestamp NULL ${indexes});
       ${fillEvents("concat('o', n % 4)", `TIMESTAMP '2026-06-15 12:00:00' - INTERVAL (${age}) SECOND`)};
       ANALYZE TABLE events;
       CREATE OR REPLACE VIEW seen AS SELECT * FROM events`,
    );
  }

  async function readSoFar() {
    const [counts] = await pool.query<any[]>("SHOW SESSION STATUS LIKE 'Handler_read%'");
    return counts.reduce((sum, { Value }) => sum + Number(Value), 0);
  }

  async function rowsRead({ tenants = [undefined], ...options }: any) {
    const database = mysql(pool);
    let count = 0;
    async function query(sql, limits) {
      if (!sql.includes("fk_branch")) return database.query(sql, limits);
      const before = await readSoFar();
      const rows = await database.query(sql, limits);
      count += (await readSoFar()) - before;
      return rows;
    }
    const source = { table: "events", column: "at", ...options };
    const freshness = freshnessOn({ ...database, query }, { source });
    const snapshots = await Promise.all(tenants.map((tenant) => freshness.load({ tenant })));
    for (const snapshot of snapshots) expect(outcomes(snapshot).source).toMatch(/^2026/);
    return count;
  }

  describe.each(Object.entries(TIMES))("rows read, with %s times", (_, age) => {
    test.each(["", ", INDEX (org), INDEX (at)", ", INDEX (org, at), INDEX (org, region, at)"])(
      "are a few scans at most, of a table or a view: %j",
      async (indexes) => {
        await create(age, indexes);
        for (const table of ["events", "seen"])
          for (const shape of KEYED)
            expect(await rowsRead({ ...shape, table }), JSON.stringify(shape)).toBeLessThan(
              20 * ROWS,
            );
      },
    );
  });

  test.each(KEYED)("rows read through the index are a few: %j", async (shape) => {
    await create(TIMES.untied, ", INDEX (org, at), INDEX (org, region, at)");
    expect(await rowsRead(shape)).toBeLessThan(100);
  });

  test.each(KEYED.filter((shape) => !("where" in shape)))(
    "a key that has stopped is not sought among the newer rows of others: %j",
    async (shape) => {
      const age = "n + 10000 * (n % 4 = 1) + 10000 * (n % 3 = 1)";
      await create(age, ", INDEX (org), INDEX (at), INDEX (org, at), INDEX (org, region, at)");
      expect(await rowsRead(shape)).toBeLessThan(100);
    },
  );

  test("an index that the planner may not use is not relied on", async () => {
    await create(TIMES.untied, ", INDEX (region, at) /*!80000 INVISIBLE */ /*M! IGNORED */");
    await server().sql("UPDATE events SET region = 100 * rand(1)");
    expect(await rowsRead({ by: "region" })).toBeLessThan(20 * ROWS);
  });
}
