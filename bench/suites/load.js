import assert from "node:assert/strict";
import { PostgresConnector } from "@freshguard/freshguard-core";
import { postgres } from "../../dist/databases/postgres/index.js";
import { createFreshness } from "../../dist/server/index.js";
import { createTable, createTables, meteredPool, sourcesFor } from "../database.js";
import { startChild, takeTurns, timed, timeOnce } from "../measure.js";
import { atMost, faster, within } from "../results.js";

const TURNS = { turnMs: 100 };

const each = (items, work) => () => Promise.all(items.map((item) => work(item)));

/** The three contenders, each with connections of its own driver to a port. */
function contendersOn(port, password) {
  const login = { host: "127.0.0.1", port, database: "postgres", password };
  const { pool, meter } = meteredPool({ ...login, user: "postgres" });
  const security = { requireSSL: false, enableDetailedLogging: false };
  const connector = new PostgresConnector({ ...login, username: "postgres", ssl: false }, security);
  // Its log line for every query is off, which favours it.
  connector.logger.logger.level = "silent";
  // Its `checkFreshness` also counts the rows, which is other work. This only reads the newest.
  const freshGuard = async (table) =>
    assert.ok(await connector.getMaxTimestamp(table, "updated_at"));
  const bare = (table) => pool.query(`SELECT max(updated_at) FROM ${table}`);
  const create = (tables) =>
    createFreshness({ database: postgres(pool), sources: sourcesFor(tables) });

  /** A new instance for every sample, made before the clock starts. */
  const cold =
    (tables, callers = [0]) =>
    () => {
      const freshness = create(tables);
      return timeOnce(
        each(callers, async () => assert.equal((await freshness.load()).status, "fresh")),
      );
    };
  function race(tables, callers) {
    const calls = callers ? callers.map(() => tables[0]) : tables;
    return {
      ours: cold(tables, callers),
      guard: timed(each(calls, freshGuard)),
      pool: timed(each(calls, bare)),
    };
  }
  return {
    pool,
    create,
    cold,
    race,
    meter,
    end: () => Promise.all([pool.end(), connector.close()]),
  };
}

export async function* run(server) {
  const million = await createTable(server, "million", 1e6);
  const fifty = await createTables(server, "small", 50, 1000);
  await server.sql("CHECKPOINT");
  const crowd = Array.from({ length: 200 });

  const { pool, create, cold, race, meter, end } = contendersOn(server.port, server.password);
  const one = await takeTurns(race([million]), TURNS);
  const many = await takeTurns(race(fifty), TURNS);
  const crowded = await takeTurns(race([million], crowd), TURNS);
  const crowdUse = await meter(cold([million], crowd));

  const warmed = create(fifty.slice(0, 10));
  await warmed.load();
  const hundredLoads = async () => {
    for (let call = 0; call < 100; call++) await warmed.load();
  };
  const warmUse = await meter(hundredLoads);
  const warm = await takeTurns(
    { ours: timed(hundredLoads), floor: timed(() => pool.query("SELECT 1")) },
    TURNS,
  );
  await end();

  const distance = await startChild("distance", server.port);
  const remote = contendersOn(distance.message, server.password);
  const oneAway = await takeTurns(remote.race([million]), TURNS);
  const manyAway = await takeTurns(remote.race(fifty), TURNS);
  await remote.end();
  distance.child.kill();

  yield* [
    faster("cold `load`, 1M rows", one.ours, ["FreshGuard", one.guard], 2),
    within("cold `load`, 1M rows", one.ours, ["bare `SELECT max()`", one.pool], 3),
    faster("cold `load`, 50 tables", many.ours, ["FreshGuard", many.guard], 2),
    faster("cold `load`, 50 tables", many.ours, ["plain pool", many.pool], 1.5),
    faster("200 cold callers", crowded.ours, ["FreshGuard", crowded.guard], 2),
    faster("200 cold callers", crowded.ours, ["plain pool", crowded.pool], 10),
    atMost("200 cold callers, round trips", crowdUse.trips, 1),
    within("warm `load`, 10 sources", warm.ours * 10, ["`SELECT 1`", warm.floor * 1000], 0.1, "µs"),
    atMost("warm `load`, round trips", warmUse.trips, 0),
    within("1M rows, 1 ms away", oneAway.ours, ["bare `SELECT max()`", oneAway.pool]),
    faster("50 tables, 1 ms away", manyAway.ours, ["FreshGuard", manyAway.guard]),
    faster("50 tables, 1 ms away", manyAway.ours, ["plain pool", manyAway.pool]),
  ];
}
