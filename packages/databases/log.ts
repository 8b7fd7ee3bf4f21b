import type { LogEntry, LogWriter, RunQuery } from "../server/database.js";

export const LOG_COLUMNS = "(table_name, updated_at, newest_record_ts)";

/** Builds `LogWriter.create` from an engine's column definitions. */
export function createLog(columns: string): LogWriter["create"] {
  const exists = (run: RunQuery, table: string) =>
    run(`SELECT 1 FROM ${table} WHERE 1 = 0`).then(
      () => true,
      () => false,
    );
  return async (run, table) => {
    // IF NOT EXISTS still needs the right to create, and fails when two instances race.
    if (await exists(run, table)) return;
    try {
      await run(`CREATE TABLE IF NOT EXISTS ${table} (${columns})`);
    } catch (error) {
      if (!(await exists(run, table))) throw error;
    }
  };
}

/**
 * Builds `LogWriter.upsert` for engines that have `ON CONFLICT`. `isKept` gives the condition
 * under which the stored time stays.
 */
export function upsertOnConflict(
  literal: (text: string) => string,
  isKept: (stored: string, asOf: string, keepUntil: string) => string,
): LogWriter["upsert"] {
  return (run, table, { name, loadedAt, asOf, keepUntil }: LogEntry) => {
    const stored = "log.newest_record_ts";
    const kept = keepUntil === null ? "1 = 0" : isKept(stored, asOf, keepUntil);
    return run(
      `INSERT INTO ${table} AS log ${LOG_COLUMNS}
       VALUES (${[name, loadedAt, asOf].map(literal).join(", ")})
       ON CONFLICT (table_name) DO UPDATE SET updated_at = excluded.updated_at,
       newest_record_ts = CASE WHEN ${kept} THEN ${stored} ELSE excluded.newest_record_ts END`,
    );
  };
}
