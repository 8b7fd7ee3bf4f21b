import type { Catalog, Dialect, Failure, LogWriter } from "../../server/database.js";
import { toColumns, toTables, type Kinds } from "../catalog.js";
import { classifyWith, loginRefusedWith } from "../failure.js";
import { logCreators, describeLog, logValues, mergeInto, wallClock } from "../log.js";
import { doubleQuote, foldCase, singleQuote } from "../quoting.js";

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

const log: LogWriter = {
  ...logCreators({
    name: "varchar",
    loadedAt: "timestamp(6) with time zone",
    asOf: "timestamp(6) with time zone",
    hasKey: false,
  }),
  async upsert(run, table, entry) {
    const describe = await describeLog(run, table, KINDS);
    const values = logValues(entry, singleQuote, (time, column) => {
      const { kind, type } = describe(column);
      if (kind === "text") return singleQuote(time);
      if (kind === "instant") return `from_iso8601_timestamp(${singleQuote(time)})`;
      return `CAST(TIMESTAMP ${singleQuote(wallClock(time))} AS ${type})`;
    });
    return run(mergeInto(table, values));
  },
};

const catalog: Catalog = {
  async columns(run, table) {
    const rows = await run(`DESCRIBE ${table.map(doubleQuote).join(".")}`);
    return toColumns(
      rows.map((row) => row.slice(0, 2)),
      KINDS,
    );
  },

  views(run, schema, names) {
    const source = [...schema.slice(0, -1), "information_schema", "views"].map(doubleQuote);
    // Plain constants let Trino open these views alone. It keeps every name in lower case.
    const constant = (name: string): string => singleQuote(name.toLowerCase());
    return run(
      `SELECT table_name, view_definition FROM ${source.join(".")}
       WHERE table_schema = ${schema.map(constant).at(-1) ?? "current_schema"}
         AND table_name IN (${names.map(constant).join(", ")})`,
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

/** A cast would name the zone without its offset, which is ambiguous when the clocks go back. */
const asText = (sql: string): string => `nullif(format('%s', ${sql}), 'null')`;

function timeLiteral(text: string): string {
  const time = text.replace(/\[.*/, "");
  if (!time.includes("T")) return `DATE ${singleQuote(time)}`;
  return `TIMESTAMP ${singleQuote(time.replace("T", " ").replace(/Z$/, "+00:00"))}`;
}

export const dialect = {
  engine: "trino",
  quote: doubleQuote,
  literal: singleQuote,
  classify: classifyWith(({ errorName }) => failureOf(String(errorName))),
  // The engine gives an answer's HTTP status as its code.
  login: loginRefusedWith(({ code }) => String(code) === "401"),
  asText,
  textToTimeExample: "date_parse(x, '%b %d, %Y %H:%i'), with the format of your text",
  isText: (sql) => `typeof(${sql}) LIKE '%char%'`,
  timeLiteral,
  uuidLiteral: (uuid) => `UUID ${singleQuote(uuid)}`,
  clock: "to_iso8601(current_timestamp)",
  serverZone: () => "current_timezone()",
  resolveName: foldCase,
  columnar: true,
  catalog,
  log,
} satisfies Dialect;
