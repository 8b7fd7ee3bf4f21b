import { count, desc, eq } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import { pgTable, text, timestamp } from "drizzle-orm/pg-core";
import pg from "pg";

const orders = pgTable("orders", {
  workspace: text().notNull(),
  region: text().notNull(),
  product: text().notNull(),
  channel: text().notNull(),
  updatedAt: timestamp("updated_at", { withTimezone: true }).notNull(),
});

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
pool.on("error", (error) => console.error(error.message));

export const db = drizzle(pool);

export const DIMENSIONS = ["region", "product", "channel"] as const;

export function ordersBy(dimension: (typeof DIMENSIONS)[number], workspace: string) {
  return db
    .select({ name: orders[dimension], count: count() })
    .from(orders)
    .where(eq(orders.workspace, workspace))
    .groupBy(orders[dimension])
    .orderBy(desc(count()), orders[dimension]);
}
