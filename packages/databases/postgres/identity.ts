import type { RunQuery } from "../../server/database.js";

/**
 * A server is known by the microsecond at which it started, so a restart makes it a new one.
 * Nothing that lasts longer would do: replicas and restored copies have the `system_identifier`
 * and the settings of their original, and in containers or behind a pooler its address too.
 *
 * Postgres does not list settings such as `app.tenant`, so the driver says what its connections are
 * given. It is asked second, since it may learn that from a connection.
 */
export async function identify(
  run: RunQuery,
  settingsOf: () => object | null,
): Promise<string | null> {
  const rows = await run(
    `SELECT extract(epoch FROM pg_postmaster_start_time()), pg_is_in_recovery(), current_database(),
       session_user, current_user, current_setting('search_path'), current_setting('TimeZone')`,
  );
  const settings = settingsOf();
  return settings && JSON.stringify(["postgres", rows, settings]);
}
