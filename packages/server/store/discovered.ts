import type { Database } from "../database.js";
import { failureOf, queriesOf } from "../probe/gate.js";
import { CREATE_DISCOVERED } from "./schema/tables.js";
import { insertAll } from "./sql.js";

// The sources that `discover` has seen.

const TIMEOUT_MS = 10_000;

/** Each source's facts, by id. */
export async function readDiscovered(
  store: Database,
  listing: string,
): Promise<Map<string, string>> {
  const run = queriesOf(store, TIMEOUT_MS);
  try {
    const rows = await run(
      `SELECT source, facts FROM freshness_discovered
       WHERE listing = ${store.literal(listing)} ORDER BY source`,
    );
    return new Map(rows.map(([id, facts]) => [String(id), String(facts)]));
  } catch (error) {
    if (failureOf(store, error) === "not-found") return new Map();
    throw error;
  }
}

export async function saveDiscovered(
  store: Database,
  listing: string,
  sources: readonly (readonly [id: string, facts: string])[],
): Promise<void> {
  const run = queriesOf(store, TIMEOUT_MS);
  const rows = sources.map(
    (row) => `(${[listing, ...row].map((text) => store.literal(text)).join(", ")})`,
  );
  const update = "(listing, source) DO UPDATE SET facts = excluded.facts";
  await run(CREATE_DISCOVERED);
  for (const statement of insertAll("freshness_discovered", rows, update)) await run(statement);
}

export async function forgetDiscovered(
  store: Database,
  listing: string,
  ids: readonly string[],
): Promise<void> {
  const run = queriesOf(store, TIMEOUT_MS);
  await run(
    `DELETE FROM freshness_discovered WHERE listing = ${store.literal(listing)}
     AND source IN (${ids.map((id) => store.literal(id)).join(", ")})`,
  );
}
