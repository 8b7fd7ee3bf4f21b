import { readFileSync } from "node:fs";
import pg from "pg";
import postgresJs from "postgres";
import postgresJs3 from "postgres-3";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { sqlEngine } from "../../../packages/databases/sql/index.js";
import { fingerprint } from "../../../packages/server/fingerprint.js";
import { HOUR, memory, T0 } from "../../server/support.js";
import { app } from "../../server/store/support.js";
import { startPostgres } from "../support/postgres.js";

let server, url;
beforeAll(async () => {
  server = await startPostgres();
  url = server.url.replace("//postgres", "//app");
  await server.sql(`CREATE USER app PASSWORD '${server.password}';
    CREATE TABLE orders (org text, region text, at timestamptz);
    INSERT INTO orders VALUES ('acme', 'acme-eu', now()), ('dead', 'dead-us', now() - interval '9 days');
    ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
    CREATE POLICY own ON orders USING (org = current_setting('app.tenant'));
    GRANT SELECT ON orders TO app`);
});
afterAll(() => server?.stop());

function closing(client) {
  onTestFinished(() => client.end());
  return client;
}
const poolOf = (options = {}) => closing(new pg.Pool({ connectionString: url, ...options }));
const optionsFor = (tenant) => ({ options: `-c app.tenant=${tenant}` });
const parametersFor = (tenant) => ({ connection: { "app.tenant": tenant } });
const setOn = (client, tenant) => client.query(`SET app.tenant = '${tenant}'`);

test.each([
  ["a pg Pool's options", 0, (tenant) => postgres(poolOf(optionsFor(tenant)))],
  ["postgres.js's", 0, (tenant) => postgres(closing(postgresJs(url, parametersFor(tenant))))],
  ["postgres.js 3's", 0, (tenant) => postgres(closing(postgresJs3(url, parametersFor(tenant))))],
  ["a hook", 1, (tenant) => postgres(poolOf({ onConnect: (client) => setOn(client, tenant) }))],
  ["a listener", 1, (tenant) => postgres(poolOf().on("connect", (one) => setOn(one, tenant)))],
  [
    "a single client",
    1,
    async (tenant) => {
      const client = closing(new pg.Client(url));
      await client.connect();
      await setOn(client, tenant);
      return postgres(client);
    },
  ],
  [
    "sqlEngine's function",
    1,
    (tenant) => {
      const pool = poolOf(optionsFor(tenant));
      return sqlEngine({ dialect: "postgres", query: async (sql) => (await pool.query(sql)).rows });
    },
  ],
])("instances whose tenants differ by %s lend each other no reading", async (_, again, connect) => {
  const { database: store } = memory();
  async function start(tenant) {
    const sources = { orders: { sla: "2h", column: "at", by: "region" } };
    const options = { database: await connect(tenant), store, sources, cacheTtl: "1h" };
    const one = app({ ...options, now: Date.now }, undefined);
    await one.freshness.setup();
    const { status, groups } = await one.only("orders");
    return [status, groups?.oldest[0].key, one.checks()];
  }
  expect(await start("acme")).toEqual(["fresh", "acme-eu", 1]);
  expect(await start("acme")).toEqual(["fresh", "acme-eu", again]);
  expect(await start("dead")).toEqual(["stale", "dead-us", 1]);
});

/** A place and a site, as release 0.2.0 stored them. */
async function whereabouts(pool) {
  const session = "current_database(), session_user, current_user, current_setting('search_path')";
  const types = { getTypeParser: () => String };
  const rowsOf = async (text) => (await pool.query({ text, types, rowMode: "array" })).rows;
  const place = await rowsOf(`SELECT extract(epoch FROM pg_postmaster_start_time()),
    pg_is_in_recovery(), ${session}, current_setting('TimeZone')`);
  const [site] = await rowsOf(
    `SELECT system_identifier, current_setting('port'), ${session} FROM pg_control_system()`,
  );
  return [place, site].map((rows) => fingerprint(JSON.stringify(["postgres", rows])));
}

test.each([
  ["place", async () => {}],
  ["site, after a restart", () => server.restart()],
])("apps that had no name find their rows by their %s", async (_, meanwhile) => {
  const dump = new URL("../../server/store/schema/release-0.2.0/sqlite.sql", import.meta.url);
  const { db, database: store } = memory(readFileSync(dump, "utf8"));
  const pools = {};
  for (const name of ["staging", "production"]) {
    pools[name] = poolOf({ options: `-c search_path=${name}` }).on("error", () => {});
    db.prepare("UPDATE freshness_definitions SET place = ?, site = ? WHERE place = ?").run(
      ...(await whereabouts(pools[name])),
      fingerprint(name),
    );
  }
  // The dump's definitions are of SQLite's tables.
  const databaseOf = (name) => postgres(pools[name]);
  const stored = (engine) =>
    fingerprint(
      JSON.stringify([
        { kind: "column", database: engine, table: ["orders"], value: "at" },
        null,
        false,
        [],
      ]),
    );
  const edit = "UPDATE freshness_definitions SET definition = ? WHERE definition = ?";
  expect(db.prepare(edit).run(stored("postgres"), stored("sqlite")).changes).toBe(2);
  await meanwhile();

  const histories = [];
  for (const name of ["staging", "production"]) {
    const sources = { orders: { sla: "2h", column: "at" } };
    const one = app({ name, store, database: databaseOf(name), sources }, { now: T0 + HOUR });
    await one.freshness.setup();
    histories.push(await one.asOfsInHistory("orders"));
  }
  expect(histories).toEqual([[T0 - 9 * HOUR], [T0 - 5 * HOUR, T0 - 5 * HOUR]]);
});
