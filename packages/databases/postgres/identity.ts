import type { RunQuery } from "../../server/database.js";

/**
 * A server is known by the microsecond at which it started, so a restart makes it a new one.
 * Nothing that lasts longer would do: replicas and restored copies have the `system_identifier`
 * and the settings of their original, and in containers or behind a pooler its address too.
 */
export async function identify(run: RunQuery): Promise<string> {
  const rows = await run(
    `SELECT extract(epoch FROM pg_postmaster_start_time()), pg_is_in_recovery(), current_database(),
       session_user, current_user, current_setting('search_path'), current_setting('TimeZone')`,
  );
  return JSON.stringify(["postgres", rows]);
}

/** A restored copy has these too, so they count only with a start that fits a restart. */
export async function identifySite(run: RunQuery): Promise<{ text: string; startedAtMs: number }> {
  const [[startedAt, ...site] = []] = await run(
    `SELECT extract(epoch FROM pg_postmaster_start_time()), system_identifier, current_setting('port'),
       current_database(), session_user, current_user, current_setting('search_path')
     FROM pg_control_system()`,
  );
  return { text: JSON.stringify(["postgres", site]), startedAtMs: 1000 * Number(startedAt) };
}
