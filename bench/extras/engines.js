import assert from "node:assert/strict";
import { DuckDBInstance } from "@duckdb/node-api";
import Sqlite from "libsql";
import { createPool } from "mysql2/promise";
import { BasicAuth, Trino } from "trino-client";
import { duckdb } from "../../dist/databases/duckdb/index.js";
import { mysql } from "../../dist/databases/mysql/index.js";
import { sqlite } from "../../dist/databases/sqlite/index.js";
import { trino } from "../../dist/databases/trino/index.js";
import { createFreshness } from "../../dist/server/index.js";
import { sourcesFor } from "../database.js";
import { takeTurns, timed } from "../measure.js";
import { support } from "../support.js";

const engines = {
  async MariaDB() {
    const server = await (await support("mariadb")).startMariadb();
    const pool = createPool(server.url);
    return {
      database: mysql(pool),
      run: (sql) => pool.query(sql),
      stop: () => pool.end().then(server.stop),
    };
  },
  async SQLite() {
    const db = new Sqlite(":memory:");
    return { database: sqlite(db), run: (sql) => db.prepare(sql).all() };
  },
  async DuckDB() {
    const instance = await DuckDBInstance.create();
    const connection = await instance.connect();
    return {
      database: duckdb(instance),
      run: (sql) => connection.runAndReadAll(sql),
      hasIndexes: false,
    };
  },
  async Trino() {
    const { startTrino, runOnTrino } = await support("trino");
    const server = await startTrino();
    const client = Trino.create({
      server: server.url,
      catalog: "memory",
      schema: "default",
      auth: new BasicAuth("bench"),
    });
    const run = (sql) => runOnTrino(client, sql);
    return {
      database: trino(client),
      run,
      stop: server.stop,
      hasIndexes: false,
      sizes: [5, 50],
      turns: 2,
    };
  },
};

/** A cold `load` on each engine, beside the bare driver running one query for each table in turn. */
export async function* measure() {
  for (const [name, start] of Object.entries(engines)) {
    const { database, run, stop, hasIndexes = true, sizes = [50, 500], turns = 9 } = await start();
    const tables = Array.from({ length: sizes[1] }, (_, at) => `t${at}`);
    for (const table of tables) {
      await run(`CREATE TABLE ${table} AS SELECT current_timestamp AS updated_at`);
      if (hasIndexes) await run(`CREATE INDEX ${table}_at ON ${table} (updated_at)`);
    }
    const results = [];
    for (const size of sizes) {
      const some = tables.slice(0, size);
      const ours = () => {
        const freshness = createFreshness({ database, sources: sourcesFor(some, "2d") });
        return timed(async () =>
          assert.equal((await freshness.load({}, { wait: "30s" })).status, "fresh"),
        )();
      };
      const bare = timed(async () => {
        for (const table of some) await run(`SELECT max(updated_at) FROM ${table}`);
      });
      results.push(await takeTurns({ ours, bare }, { turns }));
    }
    await stop?.();
    yield [`cold \`load\` on ${name}`, sizes, "tables", results.map(({ ours }) => ours)];
    yield [
      `the same with the bare driver, table by table`,
      sizes,
      "tables",
      results.map(({ bare }) => bare),
    ];
  }
}
