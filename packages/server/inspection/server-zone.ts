import type { Database } from "../database.js";
import { queriesOf } from "../probe/gate.js";
import { serverZoneIn } from "../probe/server-zone.js";

const TIMEOUT_MS = 30_000;

/** The server's own name for its zone. Null where it is in UTC, or has none of its own. */
export async function serverZoneOf(database: Database): Promise<string | null> {
  if (!database.serverZone) return null;
  const [row] = await queriesOf(database, TIMEOUT_MS)(`SELECT ${database.serverZone()}`);
  return serverZoneIn(row?.[0]).serverZone ?? null;
}
