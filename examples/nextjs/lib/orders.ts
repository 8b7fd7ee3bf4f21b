import { cacheTag } from "next/cache";
import { pool } from "@/lib/freshness";

async function query() {
  const { rows } = await pool.query<{ count: string }>("SELECT count(*) FROM orders");
  return rows[0].count;
}

// Arguments are the cache's key, so new data never finds an old entry.
async function cachedQuery(revision: string) {
  "use cache";
  cacheTag(`orders:${revision}`);
  return query();
}

/** With no revision, nothing is known of the data, so nothing is cached. */
export const countOrders = (revision?: string | null) =>
  revision ? cachedQuery(revision) : query();
