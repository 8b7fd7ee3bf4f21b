import { PGlite } from "@electric-sql/pglite";
import { afterAll } from "vitest";
import { postgres } from "../../packages/databases/postgres/index.js";
import { runtimeOf, storeOf } from "../../packages/server/runtime.js";
import { upsertIncidents } from "../../packages/server/store/incidents.js";
import { createSql } from "../../packages/server/store/sql.js";
import { HOUR, instance, memory, MINUTE, watched } from "../server/support.js";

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
  const sql = createSql(options.store, 30_000);
  let checks = 0;
  runtime.registry.subscribe(({ kind }) => (checks += Number(kind === "check")));
  return {
    ...made,
    runtime,
    store,
    checks: () => checks,
    /** What a started monitor does first in each pass. */
    pass: () => store.definitions.renew({ everyMs: MINUTE, nextAtMs: made.clock.now + MINUTE }),
    /** The same for a job. */
    job: () => store.definitions.renew({ everyMs: MINUTE, nextAtMs: null }),
    asOfsInHistory: async (id, query = {}) =>
      (await store.history.read(id, { fromMs: 0, ...query })).readings.map(({ asOf }) =>
        Date.parse(asOf ?? ""),
      ),
    /** Writes incidents as a monitor does, once `pass` has found their keys. */
    saveIncidents: (incidents) =>
      sql.transact(
        upsertIncidents(
          sql,
          incidents.map(({ source, ...given }) => ({
            key: store.definitions.keyOf(source),
            tenant: null,
            openedAtMs: given.sinceMs,
            endedAtMs: null,
            status: "warning",
            reason: null,
            ...given,
          })),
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
