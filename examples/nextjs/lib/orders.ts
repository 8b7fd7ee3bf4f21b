import { cacheLife } from "next/cache";
import { freshness, pool } from "@/lib/freshness";

async function query() {
  const { rows } = await pool.query<{ count: string }>("SELECT count(*) FROM orders");
  return rows[0].count;
}

/** The count and its snapshot are cached together, so an old count is shown as old. */
export async function countOrders() {
  "use cache";
  cacheLife({ revalidate: 20, expire: 60 });
  return freshness.loadWith({ sources: ["orders"] }, query);
}
