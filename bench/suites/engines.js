import assert from "node:assert/strict";
import { createRequire } from "node:module";
import Sqlite from "libsql";
import { createPool } from "mysql2/promise";
import pg from "pg";
import { duckdb } from "../../dist/databases/duckdb/index.js";
import { mysql } from "../../dist/databases/mysql/index.js";
import { sqlEngine } from "../../dist/databases/sql/index.js";
import { sqlite } from "../../dist/databases/sqlite/index.js";
import { createFreshness } from "../../dist/server/index.js";
import { sourcesFor, tenantsOf } from "../database.js";
import { timed } from "../measure.js";
import { support } from "../support.js";
import { tenfold } from "../tenfold.js";

// The project's own release, not the older one that FreshGuard installs here.
const { DuckDBInstance } = createRequire(new URL("../../", import.meta.url))("@duckdb/node-api");

const engines = {
  async MariaDB() {
    const server = await (await support("mariadb")).startMariadb();
    const pool = createPool(server.url);
    const stop = () => pool.end().then(server.stop);
    return { database: mysql(pool), run: (sql) => pool.query(sql), stop };
  },
  async SQLite() {
    const db = new Sqlite(":memory:");
    return { database: sqlite(db), run: (sql) => db.prepare(sql).all() };
  },
  async DuckDB() {
    const instance = await DuckDBInstance.create();
    const connection = await instance.connect();
    const run = (sql) => connection.runAndReadAll(sql);
    return { database: duckdb(instance), run, hasIndexes: false };
  },
  async "`sqlEngine` on Postgres"(server) {
    const pool = new pg.Pool({ connectionString: server.url });
    const run = async (sql) => (await pool.query(sql)).rows;
    return {
      database: sqlEngine({ dialect: "postgres", query: run }),
      run,
      stop: () => pool.end(),
    };
  },
};

async function* coldLoads(name, { database, run, hasIndexes = true }) {
  const cold = (sources, scopes) =>
    timed(() => {
      const freshness = createFreshness({ database, sources, defaults: { timeZone: "UTC" } });
      const load = async (scope) =>
        assert.equal((await freshness.load(scope, { wait: "30s" })).status, "fresh");
      return Promise.all(scopes.map(load));
    });
  const loadedAt = new Date(Date.now() - 86_400_000).toISOString().slice(0, 19).replace("T", " ");
  async function createTable(table, tenants, index) {
    const type = name === "SQLite" ? "TEXT" : "TIMESTAMP";
    await run(`CREATE TABLE ${table} (tenant_id VARCHAR(20), updated_at ${type})`);
    const rows = tenants.map((tenant) => `('${tenant}', '${loadedAt}')`);
    await run(`INSERT INTO ${table} VALUES ${rows.join(", ")}`);
    if (hasIndexes) await run(`CREATE INDEX ${table}_at ON ${table} (${index})`);
  }

  yield tenfold(`${name}: cold \`load\``, [50, "tables"], async (count) => {
    const tables = Array.from({ length: count }, (_, at) => `t${count}_${at}`);
    for (const table of tables) await createTable(table, tenantsOf(10), "updated_at");
    return cold(sourcesFor(tables, "3d"), [{}]);
  });
  yield tenfold(`${name}: cold \`load\` of each tenant`, [500, "tenants"], async (count) => {
    const [table, tenants] = [`orders_${count}`, tenantsOf(count)];
    await createTable(table, Array(10).fill(tenants).flat(), "tenant_id, updated_at");
    return cold(
      { [table]: { sla: "3d", column: "updated_at", tenantColumn: "tenant_id" } },
      tenants.map((tenant) => ({ tenant })),
    );
  });
}

export async function* run(server) {
  for (const [name, start] of Object.entries(engines)) {
    const engine = await start(server);
    yield* coldLoads(name, engine);
    await engine.stop?.();
  }
}
