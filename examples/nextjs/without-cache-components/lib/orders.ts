import { unstable_cache } from "next/cache";
import { freshness, pool } from "@/lib/freshness";

async function query() {
  const { rows } = await pool.query<{ count: string }>("SELECT count(*) FROM orders");
  return rows[0].count;
}

/** The count and its snapshot are cached together, so an old count is shown as old. */
export const countOrders = unstable_cache(
  () => freshness.loadWith({ sources: ["orders"] }, query),
  ["orders"],
  { revalidate: 20 },
);
