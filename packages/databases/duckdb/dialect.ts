import type { Catalog, Dialect, LogWriter } from "../../server/database.js";
import { isAmong, toColumns, toTables, type Kinds } from "../catalog.js";
import { classifyWith } from "../failure.js";
import { logCreators, describeLog, logValues, upsertOnConflict, wallClock } from "../log.js";
import { doubleQuote, foldCase, singleQuote } from "../quoting.js";

/** The driver's errors have no code, only DuckDB's text. */
const classify = classifyWith(({ message }) => {
  const text = String(message);
  if (/^(Catalog Error: (Table|Schema)|IO Error: No files found)/.test(text)) return "not-found";
  if (/^Binder Error: (Referenced column|Catalog .* does not exist)/.test(text)) return "not-found";
  if (/^TransactionContext Error: .*conflict/i.test(text)) return "locked";
  if (/^(Failed to (query|connect)|(HTTP|Connection|FATAL) Error)/.test(text)) return "unreachable";
  return "query-failed";
});

/** Of an error from opening a file: another process has it open. */
export function isFileLocked(error: unknown): boolean {
  return /Could not set lock|used by another process/.test(String(error));
}

/** Of an error from any statement: an earlier one has failed inside the open transaction. */
export function isTransactionAborted(error: unknown): boolean {
  return String(error).includes("transaction is aborted");
}

const KINDS: Kinds = [
  [/^TIMESTAMP(\w* WITH TIME ZONE|TZ\w*)$/, "instant"],
  [/^TIMESTAMP\w*$/, "local"],
  [/^DATE$/, "date"],
  [/^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\))$/, "number"],
  [/^VARCHAR$/, "text"],
];

const log: LogWriter = {
  ...logCreators({
    name: "VARCHAR",
    loadedAt: "TIMESTAMPTZ NOT NULL",
    asOf: "TIMESTAMPTZ",
    hasKey: true,
  }),
  async upsert(run, table, entry) {
    const describe = await describeLog(run, table, KINDS);
    const values = logValues(entry, singleQuote, (time, column) =>
      singleQuote(["local", "date"].includes(describe(column).kind) ? wallClock(time) : time),
    );
    return run(upsertOnConflict(table, values));
  },
};

const catalog: Catalog = {
  async columns(run, table) {
    // DuckDB scans a column quickly, and uses no index for max().
    const rows = await run(
      `SELECT column_name, column_type, NULL FROM (DESCRIBE ${table.map(doubleQuote).join(".")})`,
    );
    return toColumns(rows, KINDS);
  },

  views: (run, schema, names) =>
    run(
      `SELECT view_name, sql FROM duckdb_views() WHERE ${isAmong("view_name", names, singleQuote)}
       AND lower(${schema.map(singleQuote).at(-1) ?? "current_schema()"}) IN (lower(schema_name), lower(database_name))`,
    ),

  async tables(run, schema) {
    const name = schema === undefined ? "current_schema()" : singleQuote(schema);
    // As in a query, the name is a schema of this database or else an attached database.
    const filter = `NOT internal AND lower(${name}) =
      lower(CASE WHEN database_name = current_database() THEN schema_name
                 WHEN schema_name = 'main' THEN database_name END)`;
    const rows = await run(
      `SELECT table_name, 0, comment FROM duckdb_tables() WHERE ${filter}
       UNION ALL SELECT view_name, 1, comment FROM duckdb_views() WHERE ${filter} ORDER BY 1`,
    );
    return toTables(rows, schema);
  },
};

const asText = (sql: string): string => `CAST(${sql} AS VARCHAR)`;

/** No `serverZone`: DuckDB's is only that of the process that reads. */
export const dialect = {
  engine: "duckdb",
  quote: doubleQuote,
  literal: singleQuote,
  classify,
  asText,
  exactText: (sql) => `(${asText(sql)} COLLATE "binary")`,
  textToTimeExample: "strptime(x, '%b %d, %Y %H:%M'), with the format of your text",
  isText: (sql) => `typeof(${sql}) = 'VARCHAR'`,
  timeLiteral: singleQuote,
  clock: asText("now()"),
  resolveName: foldCase,
  columnar: true,
  catalog,
  log,
} satisfies Dialect;
