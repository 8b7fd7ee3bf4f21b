import type { Catalog, Failure, LogWriter } from "../../server/database.js";
import { toColumns, toTables, type Kinds } from "../catalog.js";
import { createLog, describeLog, LOG_COLUMNS, logValues, newestOf, wallClock } from "../log.js";
import { doubleQuote, singleQuote } from "../quoting.js";

/** What one of Trino's error names means. */
export function failureOf(errorName: string): Failure {
  if (/^(CATALOG|SCHEMA|TABLE|COLUMN)_NOT_FOUND$/.test(errorName)) return "not-found";
  if (errorName === "EXCEEDED_TIME_LIMIT") return "timeout";
  if (errorName === "TRANSACTION_CONFLICT") return "locked";
  const isDown = /^(NO_NODES_AVAILABLE|SERVER_STARTING_UP|SERVER_SHUTTING_DOWN)$/.test(errorName);
  return isDown ? "unreachable" : "query-failed";
}

const KINDS: Kinds = [
  [/^timestamp.* with time zone$/, "instant"],
  [/^timestamp/, "local"],
  [/^date$/, "date"],
  [/^(tinyint|smallint|integer|bigint|real|double|decimal)/, "number"],
  [/^(var)?char/, "text"],
];

export const log: LogWriter = {
  create: createLog(
    `table_name varchar, updated_at timestamp(6) with time zone,
     newest_record_ts timestamp(6) with time zone`,
  ),
  async upsert(run, table, entry) {
    const describe = await describeLog(run, table, KINDS);
    const values = logValues(entry, singleQuote, (time, column) => {
      const { kind, type } = describe(column);
      if (kind === "text") return singleQuote(time);
      if (kind === "instant") return `from_iso8601_timestamp(${singleQuote(time)})`;
      return `CAST(TIMESTAMP ${singleQuote(wallClock(time))} AS ${type})`;
    });
    return run(
      `MERGE INTO ${table} log USING (VALUES ${values.name}) AS load (name)
       ON log.table_name = load.name
       WHEN MATCHED THEN UPDATE SET updated_at = ${values.loadedAt},
         newest_record_ts = ${newestOf("log.newest_record_ts", values)}
       WHEN NOT MATCHED THEN INSERT ${LOG_COLUMNS}
         VALUES (${values.name}, ${values.loadedAt}, ${values.asOf})`,
    );
  },
};

export const catalog: Catalog = {
  async columns(run, table) {
    const rows = await run(`DESCRIBE ${table.map(doubleQuote).join(".")}`);
    return toColumns(
      rows.map((row) => row.slice(0, 2)),
      KINDS,
    );
  },

  async tables(run, schema) {
    // Trino keeps every name in lower case.
    const name = schema === undefined ? "current_schema" : singleQuote(schema.toLowerCase());
    const rows = await run(
      `SELECT t.table_name, IF(t.table_type = 'VIEW', 1, 0), c.comment
       FROM information_schema.tables t LEFT JOIN system.metadata.table_comments c
         ON c.catalog_name = current_catalog AND c.schema_name = ${name} AND c.table_name = t.table_name
       WHERE t.table_schema = ${name} ORDER BY 1`,
    );
    return toTables(rows, schema);
  },
};
