import assert from "node:assert/strict";
import { checkFreshness, PostgresConnector } from "@freshguard/freshguard-core";
import pg from "pg";
import { postgres } from "../../dist/databases/postgres/index.js";
import { createFreshness } from "../../dist/server/index.js";
import { createTable, createTables, sourcesFor } from "../database.js";
import { takeTurns, timed, timeOnce } from "../measure.js";
import { atMost, faster, within } from "../results.js";

const TURNS = { turnMs: 150 };

function freshGuardOn({ port, password }) {
  const connector = new PostgresConnector(
    { host: "127.0.0.1", port, database: "postgres", username: "postgres", password, ssl: false },
    // Its log line for every query is off, which favours it.
    { requireSSL: false, enableDetailedLogging: false },
  );
  return async (tableName) => {
    const rule = {
      id: "rule",
      sourceId: "db",
      name: "rule",
      ruleType: "freshness",
      tableName,
      toleranceMinutes: 120,
    };
    assert.equal((await checkFreshness(connector, rule)).status, "ok");
  };
}

export async function run(server) {
  const pool = new pg.Pool({ connectionString: server.url });
  let statements = 0;
  pool.on("acquire", () => statements++);
  const freshGuard = freshGuardOn(server);
  const bare = (table) => pool.query(`SELECT max(updated_at) FROM ${table}`);
  const create = (tables) =>
    createFreshness({ database: postgres(pool), sources: sourcesFor(tables) });
  const each = (items, work) => () => Promise.all(items.map((item) => work(item)));

  /** A new instance for every sample, made before the clock starts. */
  const cold =
    (tables, callers = [0]) =>
    () => {
      const freshness = create(tables);
      return timeOnce(
        each(callers, async () => assert.equal((await freshness.load()).status, "fresh")),
      );
    };
  const race = (tables, callers) => {
    const calls = callers ? callers.map(() => tables[0]) : tables;
    return {
      ours: cold(tables, callers),
      guard: timed(each(calls, freshGuard)),
      pool: timed(each(calls, bare)),
    };
  };
  async function statementsOf(work) {
    const before = statements;
    await work();
    return statements - before;
  }

  const million = await createTable(server, "million", 1e6);
  const tenMillion = await createTable(server, "ten_million", 1e7);
  const fifty = await createTables(server, "small", 50, 1000);
  await server.sql("CHECKPOINT");
  const crowd = Array.from({ length: 200 });

  const one = await takeTurns({ ...race([million]), larger: cold([tenMillion]) }, TURNS);
  const many = await takeTurns(race(fifty), TURNS);
  // Counting a million rows 200 times would make FreshGuard look far worse than it is.
  const crowded = await takeTurns(race([fifty[0]], crowd), TURNS);

  const warmed = create(fifty.slice(0, 10));
  await warmed.load();
  const hundredLoads = async () => {
    for (let call = 0; call < 100; call++) await warmed.load();
  };
  const warmStatements = await statementsOf(hundredLoads);
  const warm = await takeTurns(
    { ours: timed(hundredLoads), floor: timed(() => pool.query("SELECT 1")) },
    TURNS,
  );

  const rows = [
    faster("cold `load`, 1M rows", one.ours, ["FreshGuard", one.guard], 30),
    within("cold `load`, 1M rows", one.ours, ["bare `SELECT max()`", one.pool], 2),
    within("cold `load`, 10M rows", one.larger, ["1M rows", one.ours], 1.05),
    faster("cold `load`, 50 tables", many.ours, ["FreshGuard", many.guard], 10),
    faster("cold `load`, 50 tables", many.ours, ["plain pool", many.pool], 2),
    faster("200 cold callers", crowded.ours, ["FreshGuard", crowded.guard], 50),
    faster("200 cold callers", crowded.ours, ["plain pool", crowded.pool], 10),
    atMost("200 cold callers, statements", await statementsOf(cold([fifty[0]], crowd)), 1),
    within("warm `load`, 10 sources", warm.ours * 10, ["`SELECT 1`", warm.floor * 1000], 0.1, "µs"),
    atMost("warm `load`, statements", warmStatements, 0),
  ];
  await pool.end();
  return rows;
}
