import type { Catalog, LogWriter, RunQuery } from "../../server/database.js";
import { isAmong, toColumns, toTables, type Kinds } from "../catalog.js";
import { logCreators, isRowOf, logValues, newestOf } from "../log.js";
import { classify, login } from "../postgres/dialect.js";
import { doubleQuote, foldCase, singleQuoteEscaped as literal, truncate } from "../quoting.js";
import { sessionZone } from "../session-zone.js";

const KINDS: Kinds = [
  [/^timestamp with time zone$/, "instant"],
  [/^timestamp/, "local"],
  [/^date$/, "date"],
  [/^((small|big)?int|numeric|decimal|real|double|float)/, "number"],
  [/char|^(text|string)$/, "text"],
];

/** Redshift enforces no key, and its MERGE wants a table as the source. */
const log: LogWriter = {
  ...logCreators({
    name: "varchar(1024) NOT NULL",
    loadedAt: "timestamptz NOT NULL",
    asOf: "timestamptz",
    hasKey: false,
  }),
  upsert(run, table, entry) {
    const values = logValues(entry, literal);
    const { tenant } = entry;
    const named =
      isRowOf(values) + (tenant ? ` AND ${exactText("tenant")} = ${exactLiteral(tenant)}` : "");
    // The lock comes first, so that two first loads cannot both find no row.
    return run(
      `LOCK ${table};
       INSERT INTO ${table} ${values.columns} SELECT ${values.row}
         WHERE NOT EXISTS (SELECT 1 FROM ${table} WHERE ${named});
       UPDATE ${table} SET updated_at = ${values.loadedAt},
         newest_record_ts = ${newestOf("newest_record_ts", values)} WHERE ${named}`,
    );
  },
};

/** Unless a cluster is told otherwise, Redshift keeps even a quoted name in lower case. */
function isNamed(column: string, name: string): string {
  return `${column} IN (${literal(name)}, ${literal(name.toLowerCase())})`;
}

/** `current_schema()` runs only on the leader node, so it is kept out of queries on tables. */
async function inSchema(run: RunQuery, schema: string | undefined): Promise<string> {
  const name = schema ?? String((await run("SELECT current_schema()"))[0]?.[0]);
  return isNamed("table_schema", name);
}

/** Redshift has no cast from a boolean to text. */
function booleanAsText(name: string): string {
  const column = doubleQuote(name);
  return `CASE WHEN ${column} THEN 'true' WHEN NOT ${column} THEN 'false' END`;
}

// These views, unlike information_schema, include external tables and late-binding views.
const catalog: Catalog = {
  async columns(run, table) {
    const [name = "", schema, database] = table.toReversed();
    // Only the slower view reaches other databases and datashares.
    const columns =
      database === undefined
        ? `svv_columns WHERE ${await inSchema(run, schema)}`
        : `svv_all_columns WHERE ${isNamed("database_name", database)}
           AND ${isNamed("schema_name", schema ?? "")}`;
    const rows = await run(
      `SELECT column_name, data_type FROM ${columns} AND ${isNamed("table_name", name)}
       ORDER BY ordinal_position`,
    );
    return toColumns(rows, KINDS).map((column, at) =>
      rows[at]?.[1] === "boolean" ? { ...column, keySql: booleanAsText(column.name) } : column,
    );
  },

  views: (run, schema, names) =>
    run(
      `SELECT viewname, definition FROM pg_views WHERE ${isAmong("viewname", names, literal)}
       AND ${schema.length > 0 ? isAmong("schemaname", schema.slice(-1), literal) : "schemaname = current_schema()"}`,
    ),

  async tables(run, schema) {
    const rows = await run(
      `SELECT table_name, CASE WHEN table_type = 'VIEW' THEN 1 ELSE 0 END, remarks FROM svv_tables
       WHERE ${await inSchema(run, schema)} ORDER BY table_name`,
    );
    return toTables(rows, schema);
  },

  // information_schema lists only those that the user owns.
  schemas: async (run) => (await run("SELECT nspname FROM pg_namespace")).flat().map(String),
};

/** Without a length, it would be cut at 256 bytes. */
function castToText(sql: string): string {
  return `CAST(${sql} AS VARCHAR(65535))`;
}

/** Redshift ignores trailing spaces when it compares, so both sides end in a full stop. */
function exactText(sql: string): string {
  return `COLLATE(${castToText(sql)} || '.', 'case_sensitive')`;
}

function exactLiteral(text: string): string {
  return literal(`${text}.`);
}

export const dialect = {
  engine: "redshift",
  quote: doubleQuote,
  literal,
  classify,
  login: { ...login, locksForGood: true },
  castToText,
  exactText,
  exactLiteral,
  timeLiteral: literal,
  // now() runs only on the leader node.
  clock: "TO_CHAR(CAST(SYSDATE AS timestamptz), 'YYYY-MM-DD HH24:MI:SS.USOF')",
  serverZone: (): string =>
    sessionZone(
      (day) =>
        `CAST('${day} 00:00:00' AS timestamptz) = CAST('${day} 00:00:00+00:00' AS timestamptz)`,
    ),
  resolveName: (name: string): string => foldCase(truncate(name, 127)),
  columnar: true,
  catalog,
  log,
};
