import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { freshnessOn, NOON, recording } from "../../databases/suite/engine.js";
import { checkerOf } from "../../server/probe/support.js";
import { clonePostgres, startPostgres, type PostgresServer } from "../support/postgres.js";

let server: PostgresServer;
let pool: pg.Pool;

beforeAll(async () => {
  server = await startPostgres({ autovacuum: "off" });
  pool = new pg.Pool({ connectionString: server.url });
});
afterAll(() => pool.end().then(() => server.stop()));

/** Resolves once the server's counts show the write. */
async function write(sql: string) {
  const client = await pool.connect();
  await client.query(`${sql}; SELECT pg_stat_force_next_flush()`);
  await client.query("SELECT 1");
  client.release();
}

const create = (table: string) =>
  write(`CREATE TABLE ${table} (org text, total int, at timestamptz);
    INSERT INTO ${table} VALUES ('a', 1, '${NOON}'), ('b', 1, '${NOON}'), ('b', 1, '2026-06-01')`);

test("any write changes a shared revision, on every instance alike, and never another tenant's", async () => {
  await create('"Or""ders\\"');
  const source = { table: ['Or"ders\\'], column: "at" };
  const sources = { all: source, again: source, own: { ...source, tenantColumn: "org" } };
  async function revisions() {
    const snapshot = await freshnessOn(postgres(pool), sources).load({ tenant: "a" });
    const [all, again, own] = snapshot.sources.map(({ revision }) => revision);
    expect(again).toBe(all);
    return { all, own };
  }
  const seen = [await revisions()];
  for (const change of [
    `INSERT INTO @ VALUES ('b', 1, '2026-06-15T11:59:00Z')`,
    "UPDATE @ SET total = 2 WHERE org = 'b'",
    "DELETE FROM @ WHERE at = '2026-06-01'",
  ]) {
    await write(change.replace("@", '"Or""ders\\"'));
    seen.push(await revisions());
  }
  await write("ANALYZE");
  expect(await revisions()).toEqual(seen.at(-1));
  expect(new Set(seen.map(({ all }) => all)).size).toBe(4);
  expect(new Set(seen.map(({ own }) => own)).size).toBe(1);
});

test("a mark puts a check off until the table is written to or emptied", async () => {
  await create("events");
  const { database, statements } = recording(postgres(pool));
  const { check } = checkerOf(database, { table: "events", column: "at" });
  let { mark } = await check();
  for (const change of ["UPDATE events SET total = 2", "TRUNCATE events"]) {
    statements.length = 0;
    expect(await check(mark)).toMatchObject({ isUnchanged: true });
    expect(statements.join()).not.toContain('FROM "events"');
    await write(change);
    const finding = await check(mark);
    expect([finding.isUnchanged, finding.mark === mark]).toEqual([undefined, false]);
    ({ mark } = finding);
  }
});

test("a write that commits during a scan, or long after it began, is seen at the next check", async () => {
  await create("raced");
  const late = new pg.Client(server.url);
  await late.connect();
  onTestFinished(() => late.end());
  await late.query("BEGIN; INSERT INTO raced VALUES ('a', 1, '2026-06-15T13:00:00Z')");
  const where = "(SELECT true FROM pg_sleep(0.2))";
  const { check } = checkerOf(postgres(pool), { table: "raced", column: "at", where });
  const scanning = check();
  const sleepers = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
  await expect.poll(async () => (await pool.query(sleepers)).rowCount, { interval: 5 }).toBe(1);
  await late.query("SELECT pg_stat_force_next_flush(); COMMIT");
  const before = await scanning;
  expect(new Date(before.asOf).toISOString()).toBe(NOON);
  expect(new Date((await check(before.mark)).asOf).toISOString()).toBe("2026-06-15T13:00:00.000Z");
});

test("there is no mark where the counts miss writes, or where asking would wake the host", async () => {
  await create("parent");
  await create("plain");
  await write(`CREATE TABLE child () INHERITS (parent); CREATE VIEW seen AS TABLE plain;
    CREATE TABLE parted (at timestamptz) PARTITION BY RANGE (at);
    CREATE TABLE part PARTITION OF parted DEFAULT; INSERT INTO parted VALUES ('${NOON}')`);
  const replica = await clonePostgres(server, "replica");
  const standby = new pg.Pool({ connectionString: replica.url });
  onTestFinished(() => standby.end().then(() => replica.stop()));
  const hasMark = async (table, database = postgres(pool)) => {
    const { asOf, mark } = await checkerOf(database, { table, column: "at" }).check();
    expect(new Date(asOf).toISOString()).toBe(NOON);
    return mark !== undefined;
  };
  expect(await hasMark("plain")).toBe(true);
  for (const table of ["parent", "seen", "parted"]) expect(await hasMark(table)).toBe(false);
  expect(await hasMark("plain", postgres(standby))).toBe(false);
  expect(await hasMark("plain", postgres(pool, { billed: true }))).toBe(false);
});

test("an indexed check reads few rows, however many share the newest date", async () => {
  await write(`CREATE TABLE daily AS SELECT 'a' AS org, DATE '2026-06-13' + n / 100000 AS day
      FROM generate_series(0, 299999) n;
    CREATE INDEX ON daily (day); CREATE INDEX ON daily (org, day); ANALYZE daily`);
  for (const shape of [{}, { tenantColumn: "org" }, { by: "org" }]) {
    const { database, statements } = recording(postgres(pool));
    await freshnessOn(database, { daily: { column: "day", ...shape } }).load({ tenant: "a" });
    const { rows } = await pool.query(`EXPLAIN ANALYZE ${statements.at(-1)}`);
    const plan = rows.map((row) => row["QUERY PLAN"]).join("\n");
    const counts = Array.from(plan.matchAll(/(?:actual \S+ rows=|Filter: )(\d+)/g), ([, n]) => +n);
    expect(Math.max(...counts)).toBe(10_000);
  }
});
