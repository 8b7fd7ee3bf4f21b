import type { RunQuery } from "../../server/database.js";
import { identifyClient } from "../client.js";
import { identifyFile } from "../identity.js";

/** The main file and the attached ones, in the order in which a table is looked for. */
export async function identify(run: RunQuery, client: object): Promise<string> {
  const rows = await run(
    "SELECT name, file FROM pragma_database_list WHERE name <> 'temp' ORDER BY seq",
  );
  const files = rows.map(([name, path]) => [
    name,
    identifyFile(String(path ?? "")) ?? identifyClient(client),
  ]);
  return JSON.stringify(["sqlite", files]);
}
