import pg from "pg";
import postgresJs from "postgres";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { identityOf } from "../../databases/identity-of.js";
import { startPgbouncer } from "../support/pgbouncer.js";
import { clonePostgres, startPostgres, type PostgresServer } from "../support/postgres.js";

let server: PostgresServer;

beforeAll(async () => {
  server = await startPostgres();
  await server.sql("CREATE DATABASE other");
  await server.sql(`CREATE USER nobody PASSWORD '${server.password}'`);
});
afterAll(() => server.stop());

function identityAt(connectionString: string, options?: string) {
  const pool = new pg.Pool({ connectionString, options });
  return identityOf(postgres(pool)).finally(() => pool.end());
}

test("is the same from another pool, another driver and through a pooler", async () => {
  const bouncer = await startPgbouncer(server);
  onTestFinished(() => bouncer.stop());
  const sql = postgresJs(server.url);
  onTestFinished(() => sql.end());
  const identity = await identityAt(server.url);
  expect(await identityAt(server.url)).toBe(identity);
  expect(await identityAt(bouncer.url)).toBe(identity);
  expect(await identityOf(postgres(sql))).toBe(identity);
});

test("differs by database, user, role, search path, zone and options, and needs no rights", async () => {
  const identities = await Promise.all([
    identityAt(server.url),
    identityAt(server.url.replace(/postgres$/, "other")),
    identityAt(server.url.replace("//postgres", "//nobody")),
    identityAt(server.url, "-c role=nobody"),
    identityAt(server.url, "-c search_path=eu"),
    identityAt(server.url, "-c timezone=Asia/Tokyo"),
    identityAt(server.url, "-c app.tenant=acme"),
    identityAt(`${server.url}?options=-c%20app.tenant%3Dglobex`),
  ]);
  expect(new Set(identities).size).toBe(identities.length);
});

test.each(["replica", "copy"])("a %s is another server", async (kind) => {
  const clone = await clonePostgres(server, kind);
  onTestFinished(() => clone.stop());
  const cluster = "SELECT system_identifier FROM pg_control_system()";
  expect(await clone.sql(cluster)).toEqual(await server.sql(cluster));
  expect(await identityAt(clone.url)).not.toBe(await identityAt(server.url));
});
