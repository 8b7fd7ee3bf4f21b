import type { RunQuery } from "../../server/database.js";
import { identifyAttached } from "../identity.js";

/** The attached databases, and what a name or a relative path in a view is resolved against. */
export async function identify(run: RunQuery, client: object): Promise<string> {
  // The path of another kind of database can hold a password.
  const rows = await run(
    `SELECT database_name, CASE WHEN type = 'duckdb' THEN path END FROM duckdb_databases()
     WHERE NOT internal ORDER BY 1`,
  );
  const files = identifyAttached(rows, client);
  const session = await run(
    `SELECT current_database(), current_setting('search_path'), current_setting('file_search_path'),
       current_setting('TimeZone')`,
  );
  const variables = await run("SELECT name, value FROM duckdb_variables() ORDER BY 1");
  return `${JSON.stringify(["duckdb", files, session, process.cwd()])}\n${JSON.stringify(variables)}`;
}
