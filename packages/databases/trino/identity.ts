import type { RunQuery } from "../../server/database.js";

/** A cluster is known by its coordinator. `headers` are those that the client sends. */
export async function identify(
  run: RunQuery,
  headers: Record<string, string | undefined> = {},
): Promise<string | null> {
  // A connector may log in with these, and they are secrets, so they cannot be compared.
  if (headers["X-Trino-Extra-Credential"]) return null;
  const rows = await run(
    `SELECT node_id, http_uri, current_user, current_catalog, current_schema, current_timezone()
     FROM system.runtime.nodes WHERE coordinator ORDER BY 1`,
  );
  // Access rules can hide the nodes.
  if (rows.length === 0) return null;
  return JSON.stringify(["trino", rows, headers["X-Trino-Role"], headers["X-Trino-Session"]]);
}
