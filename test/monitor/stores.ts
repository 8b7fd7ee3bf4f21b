import { PGlite } from "@electric-sql/pglite";
import { afterAll } from "vitest";
import { postgres } from "../../packages/databases/postgres/index.js";
import { runtimeOf, storeOf } from "../../packages/server/runtime.js";
import { instance, memory, watched } from "../server/support.js";

// Started on first use, which takes seconds.
let pglite;
afterAll(() => pglite?.close());

export const ENGINES = ["sqlite", "postgres"];

/** An empty store that is set up, and fails while its `failure` is set. */
export async function newStore(engine) {
  if (engine === "postgres") {
    pglite ??= new PGlite();
    await pglite.exec("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
  }
  const store = engine === "postgres" ? watched(postgres(pglite)) : memory().database;
  await instance({ store, sources: {} }).freshness.setup();
  return store;
}

export const down = () => Promise.reject(new Error("the store is away"));

export async function incidentsOf(freshness) {
  return (await storeOf(runtimeOf(freshness)).incidents.list({ fromMs: 0 })).incidents;
}
