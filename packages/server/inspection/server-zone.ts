import type { Database } from "../database.js";
import { queriesOf } from "../origins/gate.js";

const TIMEOUT_MS = 30_000;

/** The server's own name for its zone. Null where it is in UTC, or has none of its own. */
export async function serverZoneOf(database: Database): Promise<string | null> {
  if (!database.serverZone) return null;
  const [[zone = null] = []] = await queriesOf(
    database,
    TIMEOUT_MS,
  )(`SELECT ${database.serverZone()}`);
  return zone === null || isUtc(String(zone)) ? null : String(zone);
}

function isUtc(name: string): boolean {
  return /^((Etc\/)?(UTC|GMT)|Z|[+-]00:00)$/i.test(name);
}
