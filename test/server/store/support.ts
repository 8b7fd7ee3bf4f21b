import { PGlite } from "@electric-sql/pglite";
import { afterAll } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { runtimeOf, storeOf } from "../../../packages/server/runtime.js";
import { HOUR, instance, memory, watched } from "../support.js";

export const DAY = 24 * HOUR;

let pglite;
afterAll(() => pglite?.close());

/** An empty database for a store, and a way to look into it. */
export const engines = {
  sqlite() {
    const { db, database } = memory();
    return {
      store: database,
      sql: async (text) => db.prepare(text).all(),
      exec: async (text) => void db.exec(text),
    };
  },
  async postgres() {
    pglite ??= new PGlite();
    await pglite.exec("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    return {
      store: watched(postgres(pglite)),
      sql: async (text) => (await pglite.query(text)).rows,
      exec: (text) => pglite.exec(text),
    };
  },
};

/** An instance with its store's operations. Its wait is long, so a busy machine is no slow store. */
export function app(options, clock) {
  const made = instance({ wait: "30s", ...options }, clock);
  const runtime = runtimeOf(made.freshness);
  const store = storeOf(runtime);
  const { sql } = store;
  let checks = 0;
  runtime.subscribe(({ kind }) => (checks += Number(kind === "check")));
  return {
    ...made,
    runtime,
    store,
    checks: () => checks,
    asOfsInHistory: async (id, query = {}) =>
      (await store.history.read(id, { fromMs: 0, ...query })).readings.map(({ asOf }) =>
        Date.parse(asOf ?? ""),
      ),
    /** Writes incidents as a monitor does. */
    saveIncidents: (incidents) =>
      sql.transact(
        incidents.map(
          ({
            source,
            tenant,
            sinceMs,
            endedAtMs = null,
            details = {},
          }) => `INSERT INTO freshness_incidents
          VALUES ${sql.row([source, tenant ?? "", sinceMs, sinceMs, endedAtMs, "warning", null, JSON.stringify(details)])}
          ON CONFLICT (app, source_id, tenant, since_ms) DO UPDATE SET ended_at_ms = excluded.ended_at_ms`,
        ),
      ),
  };
}

/** A database whose tables each hold one row, of the given time. */
export function tables(times) {
  return memory(
    Object.entries(times)
      .map(
        ([name, at]) => `CREATE TABLE ${name} (at INTEGER); INSERT INTO ${name} VALUES (${+at!});`,
      )
      .join(""),
  );
}
