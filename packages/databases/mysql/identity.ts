import type { RunQuery } from "../../server/database.js";

/**
 * A server is known by where it runs, since a copy of its files has its `server_uuid`, and MariaDB
 * has none. Containers in two clusters can have one host name, so the network card counts too:
 * `UUID()` ends in its address, or without one in a number that is drawn at each start.
 */
export async function identify(run: RunQuery): Promise<string> {
  const rows = await run(
    `SELECT @@hostname, RIGHT(UUID(), 12), @@port, @@datadir, @@server_id /*!80000 , @@server_uuid */,
       DATABASE(), CURRENT_USER(), CURRENT_ROLE()`,
  );
  return JSON.stringify(["mysql", rows]);
}
