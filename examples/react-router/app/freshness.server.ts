import { postgres } from "freshness-kit/postgres";
import { createFreshness } from "freshness-kit/server";
import pg from "pg";

export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
pool.on("error", (error) => console.error(error.message));

export const freshness = createFreshness({
  database: postgres(pool),
  sources: { orders: { label: "Orders", sla: "2h", column: "updated_at", owner: "data-eng" } },
  dashboards: { sales: ["orders"] },
});
