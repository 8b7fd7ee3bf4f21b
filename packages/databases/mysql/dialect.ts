import type { Catalog, Dialect, Failure, LogWriter } from "../../server/database.js";
import { isAmong, toColumns, toIndexes, toTables, type Kinds } from "../catalog.js";
import { classifyWith, fixFor, loginRefusedWith } from "../failure.js";
import { logCreators, describeLog, logValues, newestOf, wallClock } from "../log.js";
import { backQuote } from "../quoting.js";
import { inUtc } from "./settings.js";

/** Hexadecimal reads the same under any `sql_mode` and any character set of the connection. */
function literal(text: string): string {
  if (/^[\w .:+-]*$/.test(text)) return `'${text}'`;
  return `_utf8mb4 X'${Buffer.from(text).toString("hex")}'`;
}

const castToText = (sql: string): string => `CONVERT(${sql} USING utf8mb4)`;
const exactText = (sql: string): string => `CAST(${castToText(sql)} AS BINARY)`;

/** A wrong password, none, an expired one; a locked account in MySQL (twice) and in MariaDB (twice). */
const LOGIN_REFUSED = [1045, 1698, 1862, 3118, 3955, 4150, 4151];

const FAILURES: readonly (readonly [Failure, readonly number[]])[] = [
  // No such database, column, table in a database, table.
  ["not-found", [1049, 1054, 1109, 1146]],
  // Lock wait, deadlock.
  ["locked", [1205, 1213]],
  // MariaDB's limit, MySQL's limit.
  ["timeout", [1969, 3024]],
  ["unreachable", LOGIN_REFUSED],
  // Too many connections, no right to the database, shutting down, killed, idle for too long.
  ["unreachable", [1040, 1044, 1053, 1203, 1927, 4031]],
  // Read-only: after a failover, only a new connection finds the new primary.
  ["unreachable", [1290, 1792, 1836]],
];

export const classify = classifyWith(({ errno }) => {
  // Node's own error numbers are negative, and those of MariaDB's connector start at 45000.
  if (typeof errno !== "number" || !(errno > 0 && errno < 45_000)) return "unreachable";
  return FAILURES.find(([, numbers]) => numbers.includes(errno))?.[0] ?? "query-failed";
});

const KINDS: Kinds = [
  [/^timestamp/, "instant"],
  [/^datetime/, "local"],
  [/^date/, "date"],
  [/^((tiny|small|medium|big)?int|decimal|float|double)/, "number"],
  [/char|text/, "text"],
];

const log: LogWriter = {
  // An explicit NULL keeps a server from making the column update itself.
  ...logCreators({
    name: "VARCHAR(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
    // Even a binary collation ignores trailing spaces.
    tenant: "VARBINARY(800)",
    loadedAt: "TIMESTAMP(3) NULL",
    asOf: "TIMESTAMP(3) NULL",
    hasKey: true,
  }),
  async upsert(run, table, entry) {
    const describe = await describeLog(run, table, KINDS);
    const values = logValues(entry, literal, (time, column) => {
      const { kind } = describe(column);
      if (kind === "text") return literal(time);
      // MariaDB reads no offset, and a write runs in UTC.
      return literal(wallClock(kind === "instant" ? new Date(time).toISOString() : time));
    });
    // In a log that ignores case, the row in the way can be another tenant's.
    const isOwn = values.tenant ? `${exactText("tenant")} = ${values.tenant}` : "TRUE";
    const set = (column: string, value: string) => `${column} = IF(${isOwn}, ${value}, ${column})`;
    return run(
      `INSERT INTO ${table} ${values.columns} VALUES (${values.row})
       ON DUPLICATE KEY UPDATE ${set("updated_at", values.loadedAt)},
       ${set("newest_record_ts", newestOf("newest_record_ts", values))}`,
    );
  },
};

function inSchema(schema: string | undefined): string {
  return `table_schema = ${schema === undefined ? "DATABASE()" : literal(schema)}`;
}

/** Of `statistics`: a B-tree that the planner may use. Each server takes the other's test for a comment. */
const IS_SORTED =
  "index_type = 'BTREE' /*!80000 AND is_visible = 'YES' */ /*M!100600 AND ignored = 'NO' */";

const catalog: Catalog = {
  async columns(run, table) {
    // Constants in each filter let the server open one table instead of all.
    const named = `${inSchema(table.at(-2))} AND table_name = ${literal(table.at(-1) ?? "")}`;
    const rows = await run(
      `SELECT column_name, CONCAT(data_type, IF(column_type LIKE '%unsigned%', ' unsigned', ''),
           IF(column_type LIKE '%zerofill', ' zerofill', '')),
         CASE WHEN NOT EXISTS (SELECT 1 FROM information_schema.views WHERE ${named})
         THEN column_name IN (SELECT column_name FROM information_schema.statistics WHERE ${named}
           AND seq_in_index = 1 AND ${IS_SORTED} AND column_name IS NOT NULL) END
       FROM information_schema.columns WHERE ${named} ORDER BY ordinal_position`,
    );
    return toColumns(rows, KINDS);
  },

  async indexes(run, table) {
    const rows = await run(
      `SELECT index_name, column_name FROM information_schema.statistics
       WHERE ${inSchema(table.at(-2))} AND table_name = ${literal(table.at(-1) ?? "")}
         AND ${IS_SORTED}
       ORDER BY index_name, seq_in_index`,
    );
    return toIndexes(rows);
  },

  views: (run, schema, names) =>
    run(
      `SELECT table_name, view_definition FROM information_schema.views
       WHERE ${inSchema(schema.at(-1))} AND ${isAmong("table_name", names, literal)}`,
    ),

  async tables(run, schema) {
    // The comment of every view is the word "VIEW".
    const rows = await run(
      `SELECT table_name, table_type = 'VIEW', CASE WHEN table_type <> 'VIEW' THEN table_comment END
       FROM information_schema.tables WHERE ${inSchema(schema)} AND table_type <> 'SEQUENCE'
       ORDER BY table_name`,
    );
    return toTables(rows, schema);
  },
};

/** The session's, or else the server's: either may be that of whoever writes. London's is called GMT all winter. */
function serverZone(): string {
  const unlessUtc = (zone: string): string => {
    const isUtcOn = (day: string) => `CONVERT_TZ('${day}', '+00:00', ${zone}) = '${day}'`;
    return `WHEN NOT (${isUtcOn("2026-01-01 00:00:00")} AND ${isUtcOn("2026-07-01 00:00:00")})
      THEN IF(${zone} = 'SYSTEM', CONCAT('its system zone, ', @@system_time_zone), ${zone})`;
  };
  return `CASE ${unlessUtc("@@time_zone")} ${unlessUtc("@@global.time_zone")} ELSE 'UTC' END`;
}

export const dialect = {
  engine: "mysql",
  quote: backQuote,
  literal,
  classify,
  fixFor,
  login: loginRefusedWith(({ errno }) => LOGIN_REFUSED.includes(Number(errno))),
  castToText,
  exactText,
  // Each test takes some times for text on one of the two servers.
  isText: (sql) =>
    `COERCIBILITY(${sql}) < 5 AND JSON_TYPE(JSON_EXTRACT(JSON_ARRAY(${sql}), '$[0]')) = 'STRING'`,
  textToTimeExample: "STR_TO_DATE(x, '%b %d, %Y %H:%i'), with the format of your text",
  timeLiteral: (text) =>
    text.endsWith("Z")
      ? `CONVERT_TZ(${literal(text.slice(0, -1))}, '+00:00', @@time_zone)`
      : literal(text),
  clock: "CONCAT(UTC_TIMESTAMP(6), 'Z')",
  serverZone,
  inUtc,
  foldsNames: "@@lower_case_table_names <> 0",
  // For `max`, MariaDB reads the whole partition again at each row.
  maxOver: (sql, partition) =>
    `first_value(${sql}) OVER (${partition} ORDER BY ${sql} DESC ROWS UNBOUNDED PRECEDING)`,
  seeking: "union",
  forceIndex: (name) => ` FORCE INDEX (${backQuote(name)})`,
  catalog,
  log,
} satisfies Dialect;
