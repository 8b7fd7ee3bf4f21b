import { chunk } from "../../core/shared.js";
import type { Database } from "../database.js";
import { failureOf, queriesOf } from "../probe/gate.js";
import { ROWS_PER_STATEMENT } from "./sql.js";

// The sources that `discover` has seen. They are needed before there is an instance to set the
// store up, so this table is made on first use and stands outside the schema's versions.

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
  await run(
    `CREATE TABLE IF NOT EXISTS freshness_discovered (
       listing TEXT NOT NULL, source TEXT NOT NULL, facts TEXT NOT NULL, PRIMARY KEY (listing, source))`,
  );
  for (const some of chunk(sources, ROWS_PER_STATEMENT)) {
    const rows = some.map(
      (row) => `(${[listing, ...row].map((text) => store.literal(text)).join(", ")})`,
    );
    await run(
      `INSERT INTO freshness_discovered (listing, source, facts) VALUES ${rows.join(", ")}
       ON CONFLICT (listing, source) DO UPDATE SET facts = excluded.facts`,
    );
  }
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
