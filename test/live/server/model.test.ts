import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { redefine } from "../../../packages/server/host.js";
import { HOUR, instance, iso, MINUTE, T0 } from "../../server/support.js";
import { startPostgres } from "../support/postgres.js";

// Random changes to real tables, beside an oracle that reads every row after each of them.

const LIMIT_MS = HOUR;
const TENANTS = ["acme", "globex", "initech"];
/** All three hold the same rows. A statement that reads the last is made to take long. */
const TABLES = ["indexed", "heap", "costly"];

const newest = (rows) => (rows.length === 0 ? null : Math.max(...rows.map(({ at }) => at)));
const ofTenant = (rows, tenant) => newest(rows.filter(({ org }) => org === tenant));
const oldestRegion = (rows) => {
  const regions = [...new Set(rows.map(({ region }) => region))];
  const each = regions.map((one) => newest(rows.filter(({ region }) => region === one)));
  return rows.length === 0 ? null : Math.min(...each);
};

/** Each kind of source, with what it must find in some rows. */
const KINDS: Record<string, [object, (rows, tenant) => number | null]> = {
  all: [{}, newest],
  where: [{ where: "region = 'eu'" }, (rows) => newest(rows.filter((row) => row.region === "eu"))],
  by: [{ by: "region" }, oldestRegion],
  column: [{ tenantColumn: "org" }, ofTenant],
  policy: [{ tenantSetting: "app.tenant" }, ofTenant],
};

const org = fc.constantFrom(...TENANTS);
const region = fc.constantFrom("eu", "us");
const ageMs = fc.constantFrom(0, 1, MINUTE, 55 * MINUTE, 3 * HOUR);
const replica = fc.constantFrom(0, 1);
const step = (weight, name, ...values) => ({
  weight,
  arbitrary: fc.tuple(fc.constant(name), ...values),
});
const steps = fc.oneof(
  step(
    14,
    "look",
    replica,
    org,
    fc.constantFrom(5000, 20_000, MINUTE, 4 * MINUTE, 7 * MINUTE, HOUR / 2),
  ),
  step(5, "insert", org, region, ageMs),
  step(2, "begin", org, region),
  step(2, "commit"),
  step(3, "update", fc.constantFrom("ASC", "DESC"), ageMs),
  step(3, "remove", fc.constantFrom(1, 2, 40)),
  step(1, "vacuum"),
  step(1, "reload", fc.constantFrom("truncate", "swap"), ageMs),
  step(1, "measure", replica, org),
  step(1, "restart", replica),
  step(1, "redefine", replica),
);

let server;
beforeAll(async () => {
  server = await startPostgres({ autovacuum: "off" });
  await server.sql(
    `CREATE USER reader PASSWORD '${server.password}'; CREATE USER customer PASSWORD '${server.password}'`,
  );
});
afterAll(() => server?.stop());

const create = (
  table,
  name = table,
) => `CREATE TABLE ${name} (id int, org text, region text, at timestamptz);
  ${table === "indexed" ? ["at", "org, at", "region, at"].map((key) => `CREATE INDEX ON ${name} (${key});`).join("") : ""}
  GRANT SELECT ON ${name} TO reader, customer;
  ALTER TABLE ${name} ENABLE ROW LEVEL SECURITY;
  CREATE POLICY everything ON ${name} TO reader USING (true);
  CREATE POLICY own ON ${name} TO customer USING (org = current_setting('app.tenant', true))`;

async function createWorld() {
  const clock = { now: T0 };
  const pools = [];
  onTestFinished(async () => {
    for (const pool of pools) await pool.end();
  });
  function poolOf(user, options = {}) {
    const connectionString = server.url.replace("//postgres", `//${user}`);
    pools.push(new pg.Pool({ connectionString, ...options }).on("error", () => {}));
    return pools.at(-1);
  }
  function engineOf(user) {
    const database = postgres(poolOf(user));
    async function query(sql, limits) {
      const rows = await database.query(sql, limits);
      if (/FROM "costly"/.test(sql)) await sleep(60);
      return rows;
    }
    return { ...database, query };
  }
  const [writer, slowWriter] = [poolOf("postgres", { max: 1 }), poolOf("postgres", { max: 1 })];
  const inEach = (sql, pool = writer) => pool.query(TABLES.map(sql).join(";"));
  await writer.query(
    "DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO PUBLIC",
  );
  await inEach((table) => create(table));

  const time = (agoMs) => `'${iso(clock.now - agoMs)}'::timestamptz`;
  let lastId = 0;
  const rowOf = (...[tenant, place, agoMs]) =>
    `(${++lastId}, '${tenant}', '${place}', ${time(agoMs)})`;
  const someRows = (agoMs) =>
    TENANTS.flatMap((tenant, at) =>
      ["eu", "us"].map((place) => rowOf(tenant, place, agoMs + at + 7)),
    ).join();

  /** What the tables held from each moment on. */
  const states = [];
  async function consultOracle() {
    await writer.query("SELECT pg_stat_force_next_flush()");
    const { rows } = await writer.query("SELECT org, region, at FROM heap");
    states.push({ fromMs: clock.now, rows: rows.map((row) => ({ ...row, at: row.at.getTime() })) });
  }
  function oracleAt(atMs, id, tenant) {
    const { rows } = states.findLast(({ fromMs }) => fromMs <= atMs);
    return KINDS[id.split(".")[1]][1](rows, tenant);
  }

  const seen = { reused: 0, fresh: 0, late: 0, empty: 0 };
  function boot() {
    const [database, customers] = [engineOf("reader"), engineOf("customer")];
    const sources = Object.fromEntries(
      TABLES.flatMap((table) =>
        Object.entries(KINDS).map(([kind, [options]]) => [
          `${table}.${kind}`,
          {
            sla: LIMIT_MS + "ms",
            table,
            column: "at",
            ...options,
            ...(kind === "policy" && { database: customers }),
          },
        ]),
      ),
    );
    const options = {
      name: "shop",
      database,
      store: postgres(poolOf("postgres")),
      sources,
      wait: "30s",
    };
    return { ...instance(options, clock), options };
  }
  const running = [boot(), boot()];
  await running[0].freshness.setup();

  function judge({ id, status, asOf, measuredAt, problem }, tenant) {
    const about = `${id} for ${tenant} at ${iso(clock.now)}`;
    const asOfMs = asOf === null ? null : Date.parse(asOf);
    expect(problem?.reason, about).toBe(asOf === null ? "no-rows" : undefined);
    // A check that finds no rows gives no time, so the last moment without any stands in.
    const emptyAt = states.findLastIndex(({ fromMs }) => oracleAt(fromMs, id, tenant) === null);
    const emptyUntilMs = (states[emptyAt + 1]?.fromMs ?? clock.now + 1) - 1;
    expect(asOf !== null || emptyAt >= 0, `${about} has had no rows`).toBe(true);
    const measuredMs = asOf === null ? emptyUntilMs : Date.parse(measuredAt);
    expect(asOfMs, `${about} is what the rows held at ${measuredAt}`).toBe(
      oracleAt(measuredMs, id, tenant),
    );
    const isFresh = asOfMs !== null && clock.now - asOfMs <= LIMIT_MS;
    expect(status === "fresh", about).toBe(isFresh);
    if (asOfMs !== oracleAt(clock.now, id, tenant)) {
      const changed = states.find(
        ({ fromMs }) => fromMs > measuredMs && oracleAt(fromMs, id, tenant) !== asOfMs,
      );
      const mostMs = isFresh ? LIMIT_MS / 10 : 5 * MINUTE;
      expect(clock.now - changed.fromMs, `${about} has missed a change`).toBeLessThanOrEqual(
        mostMs,
      );
    }
    seen.reused += Number(measuredMs < clock.now);
    seen[asOf === null ? "empty" : isFresh ? "fresh" : "late"]++;
  }

  let isWriting = false;
  const actions = {
    async look(at, tenant, afterMs) {
      clock.now += afterMs;
      for (const source of (await running[at].freshness.load({ tenant })).sources)
        judge(source, tenant);
    },
    async measure(at, tenant) {
      const source = await running[at].freshness.measure("costly.column", { tenant });
      expect(Date.parse(source.asOf) || null).toBe(oracleAt(clock.now, source.id, tenant));
      judge(source, tenant);
    },
    async insert(...values) {
      const row = rowOf(...values);
      await inEach((table) => `INSERT INTO ${table} VALUES ${row}`);
    },
    /** A row that is committed long after its time. */
    async begin(tenant, place) {
      if (!isWriting) await slowWriter.query("BEGIN");
      isWriting = true;
      const row = rowOf(tenant, place, 0);
      await inEach((table) => `INSERT INTO ${table} VALUES ${row}`, slowWriter);
    },
    async commit() {
      if (isWriting) await slowWriter.query("COMMIT; SELECT pg_stat_force_next_flush()");
      isWriting = false;
    },
    update: (order, agoMs) =>
      inEach(
        (table) =>
          `UPDATE ${table} SET at = ${time(agoMs)} WHERE id = (SELECT id FROM ${table} ORDER BY at ${order}, id LIMIT 1)`,
      ),
    remove: (count) =>
      inEach(
        (table) =>
          `DELETE FROM ${table} WHERE id IN (SELECT id FROM ${table} ORDER BY at DESC, id LIMIT ${count})`,
      ),
    vacuum: () => writer.query("VACUUM indexed, heap, costly"),
    async reload(how, agoMs) {
      await actions.commit();
      const rows = someRows(agoMs);
      await inEach((table) =>
        how === "truncate"
          ? `TRUNCATE ${table}; INSERT INTO ${table} VALUES ${rows}`
          : `${create(table, "next")}; INSERT INTO next VALUES ${rows}; DROP TABLE ${table}; ALTER TABLE next RENAME TO ${table}`,
      );
    },
    restart: (at) => (running[at] = boot()),
    redefine: (at) => redefine(running[at].freshness, running[at].options),
    async restartServer() {
      await actions.commit();
      await server.restart();
    },
  };

  async function take([action, ...values]) {
    // Each step has a moment of its own, so that a reading's time names one state of the rows.
    clock.now += 10;
    await actions[action](...values);
    if (action !== "look") await consultOracle();
  }
  return { take, seen, errors: () => running.flatMap(({ errors }) => errors) };
}

test.each([1, 2, 3])(
  "a reading is what the rows held, and sees each change within its limit (seed %i)",
  async (seed) => {
    const { take, seen, errors } = await createWorld();
    const script = fc.sample(steps, { seed, numRuns: 90, unbiased: true });
    const all = [
      ["reload", "truncate", 0],
      ...script.toSpliced(45, 0, ["restartServer"]),
      ["commit"],
    ];
    for (const one of all) await take(one);
    expect(errors().filter(({ reason }) => reason !== "no-rows")).toEqual([]);
    expect(Math.min(seen.reused, seen.fresh, seen.late + seen.empty)).toBeGreaterThan(10);
  },
  120_000,
);
