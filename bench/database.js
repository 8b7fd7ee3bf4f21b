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
