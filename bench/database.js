import pg from "pg";
import { support } from "./support.js";

export async function startDatabase() {
  const { startPostgres } = await support("postgres");
  return startPostgres({ shared_buffers: "1GB", max_wal_size: "4GB", autovacuum: "off" });
}

/** An indexed table whose newest row is a minute old. */
export async function createTable(server, name, rows) {
  await server.sql(`CREATE TABLE IF NOT EXISTS ${name} AS
    SELECT id, now() - interval '1 minute' - id * interval '10 ms' AS updated_at
    FROM generate_series(0, ${rows - 1}) AS id;
    CREATE INDEX IF NOT EXISTS ${name}_at ON ${name} (updated_at)`);
  await server.sql(`VACUUM ANALYZE ${name}`);
  return name;
}

export async function createTables(server, prefix, count, rows) {
  const names = Array.from({ length: count }, (_, at) => `${prefix}_${at}`);
  for (let at = 0; at < count; at += 250) {
    const part = names.slice(at, at + 250);
    await server.sql(
      part
        .map(
          (name) => `CREATE TABLE IF NOT EXISTS ${name} AS
            SELECT id, now() - id * interval '1 minute' AS updated_at FROM generate_series(1, ${rows}) AS id;
            CREATE INDEX IF NOT EXISTS ${name}_at ON ${name} (updated_at)`,
        )
        .join(";"),
    );
    await server.sql(`VACUUM ANALYZE ${part.join(", ")}`);
  }
  return names;
}

export const sourcesFor = (tables, sla = "2h") =>
  Object.fromEntries(tables.map((table) => [table, { sla, column: "updated_at" }]));

/** Organisations with uneven shares of the rows, 20 on average, in 4 regions. All are under 2 hours old. */
export async function createTenantTable(server, count) {
  const table = `charges_${count}`;
  await server.sql(`CREATE TABLE IF NOT EXISTS ${table} AS
    SELECT 'org_' || CASE WHEN id < ${4 * count} THEN id / 4 ELSE floor(${count} * random() ^ 3) END AS tenant_id,
      'region_' || id % 4 AS region, now() - random() * interval '1 hour' AS updated_at
    FROM generate_series(0, ${20 * count - 1}) AS id;
    CREATE INDEX IF NOT EXISTS ${table}_at ON ${table} (tenant_id, updated_at);
    CREATE INDEX IF NOT EXISTS ${table}_region ON ${table} (tenant_id, region, updated_at)`);
  await server.sql(`VACUUM ANALYZE ${table}`);
  return table;
}

export const tenantsOf = (count) => Array.from({ length: count }, (_, at) => `org_${at}`);

/** A pool that counts its round trips, and for how long its connections were in use. */
export function meteredPool(options) {
  const pool = new pg.Pool(options);
  const takenAtMs = new Map();
  const total = { trips: 0, busyMs: 0 };
  pool.on("acquire", (client) => takenAtMs.set(client, performance.now()));
  pool.on("release", (_, client) => {
    total.trips++;
    total.busyMs += performance.now() - takenAtMs.get(client);
  });
  async function meter(work) {
    const { trips, busyMs } = total;
    await work();
    return { trips: total.trips - trips, busyMs: total.busyMs - busyMs };
  }
  return { pool, meter };
}
