import type { RunQuery } from "../../server/database.js";
import { identifyAttached } from "../identity.js";

/** The main file and the attached ones, in the order in which a table is looked for. */
export async function identify(run: RunQuery, client: object): Promise<string> {
  const rows = await run(
    "SELECT name, file FROM pragma_database_list WHERE name <> 'temp' ORDER BY seq",
  );
  const files = identifyAttached(rows, client);
  return JSON.stringify(["sqlite", files]);
}
