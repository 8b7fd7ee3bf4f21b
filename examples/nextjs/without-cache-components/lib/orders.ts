import { unstable_cache } from "next/cache";
import { pool } from "@/lib/freshness";

async function query() {
  const { rows } = await pool.query<{ count: string }>("SELECT count(*) FROM orders");
  return rows[0].count;
}

/** With no revision, nothing is known of the data, so nothing is cached. */
export const countOrders = (revision?: string | null) =>
  revision ? unstable_cache(query, ["orders", revision], { revalidate: 900 })() : query();
