import { drizzle } from "freshness-kit/drizzle";
import { createFreshness, createHandler } from "freshness-kit/server";
import { db } from "./db";
import { workspaceOf } from "./session";

export const freshness = createFreshness({
  database: drizzle(db),
  sources: { orders: { column: "updated_at", tenantColumn: "workspace", sla: "2h" } },
});

export const handler = createHandler(freshness, {
  tenant: (request) => workspaceOf(request.headers.get("cookie")),
  authorize: (_, { action }) => action === "read",
});
