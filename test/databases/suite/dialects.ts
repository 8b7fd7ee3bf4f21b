import type { Dialect } from "./engine.js";

const numbers = { integer: "bigint", real: "double precision", decimal: "decimal(20,3)" };
const commentOn = (table, text) => `COMMENT ON TABLE ${table} IS '${text}'`;

export const POSTGRES: Dialect = {
  name: "Postgres",
  types: { instant: "timestamptz", local: "timestamp", date: "date", text: "text", ...numbers },
  instant: (utc) => `TIMESTAMPTZ '${utc}+00'`,
  comment: commentOn,
  looseText: "char(12)",
  uuid: "uuid",
  clocks: [
    "now()",
    "statement_timestamp()",
    "clock_timestamp()",
    "localtimestamp",
    "to_json(now()) #>> '{}'",
    "now()::timestamptz(0)",
    "now() AT TIME ZONE 'Asia/Tokyo'",
    "date_trunc('second', now())",
    "extract(epoch FROM now())",
    "now() - interval '5 minutes'",
  ],
  hasServerZone: true,
  plan: { explain: "EXPLAIN", indexed: /Index (Only )?Scan Backward/, scan: /Seq Scan on big/ },
};

export const DUCKDB: Dialect = {
  ...POSTGRES,
  name: "DuckDB",
  plan: undefined,
  looseText: "text COLLATE NOCASE.NOACCENT",
  clocks: [
    "now()",
    "now()::text",
    "now()::timestamp",
    "epoch_ms(now())",
    "epoch_ms(now()) - 60000",
    "date_trunc('second', now()) - INTERVAL 5 MINUTE",
    "date_trunc('hour', current_localtimestamp())",
  ],
  hasServerZone: false,
};

export const MARIADB: Dialect = {
  name: "MariaDB",
  types: {
    instant: "timestamp(6) NULL",
    local: "datetime(6)",
    date: "date",
    text: "varchar(100)",
    ...numbers,
  },
  instant: (utc) => `CONVERT_TZ('${utc}', '+00:00', @@time_zone)`,
  comment: (table, text) => `ALTER TABLE ${table} COMMENT '${text}'`,
  looseText: "varchar(100) CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci",
  clocks: [
    "NOW()",
    "NOW(6)",
    "SYSDATE(6)",
    "UNIX_TIMESTAMP()",
    "CAST(NOW(3) AS CHAR)",
    "NOW() - INTERVAL 5 MINUTE",
    "UNIX_TIMESTAMP() - 90",
  ],
  hasServerZone: true,
  plan: {
    explain: "EXPLAIN",
    indexed: /Select tables optimized away/,
    scan: /"big",(null,)?"(ALL|index)"/,
  },
};

export const SQLITE: Dialect = {
  name: "SQLite",
  types: { ...POSTGRES.types, local: "datetime" },
  instant: (utc) => `'${utc.replace(" ", "T")}Z'`,
  local: (text) => `'${text}'`,
  looseText: "text COLLATE NOCASE",
  clocks: [
    "CURRENT_TIMESTAMP",
    "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')",
    "strftime('%s', 'now') + 0",
    "datetime('now', '-5 minutes')",
    "unixepoch() - 90",
  ],
  createSchema: (quoted) => `ATTACH ':memory:' AS ${quoted}`,
  plan: { explain: "EXPLAIN QUERY PLAN", indexed: /USING COVERING INDEX/, scan: /SEARCH big"/ },
};

export const TRINO: Dialect = {
  name: "Trino",
  types: {
    ...POSTGRES.types,
    instant: "timestamp(6) with time zone",
    local: "timestamp(6)",
    text: "varchar",
  },
  instant: (utc) => `TIMESTAMP '${utc} UTC' AT TIME ZONE 'America/New_York'`,
  comment: commentOn,
  uuid: "uuid",
  clocks: ["current_timestamp", "localtimestamp(6)"],
  hasKeys: false,
};

export const REDSHIFT: Dialect = {
  ...POSTGRES,
  name: "Redshift",
  clocks: ["SYSDATE", "CAST(SYSDATE AS timestamptz)"],
  uuid: undefined,
  plan: undefined,
  lacks: ["documented-log"],
};

export const SNOWFLAKE: Dialect = {
  name: "Snowflake",
  types: { ...POSTGRES.types, instant: "timestamp_tz", local: "timestamp_ntz" },
  instant: (utc) => `CAST('${utc}+00:00' AS timestamp_tz)`,
  looseText: "varchar COLLATE 'en-ci'",
  clocks: ["CURRENT_TIMESTAMP()", "CAST(CURRENT_TIMESTAMP() AS timestamp_ntz)"],
  hasServerZone: true,
  comment: commentOn,
  lacks: ["documented-log"],
};

export const BIGQUERY: Dialect = {
  name: "BigQuery",
  types: {
    instant: "TIMESTAMP",
    local: "DATETIME",
    date: "DATE",
    integer: "INT64",
    real: "FLOAT64",
    decimal: "NUMERIC(20,3)",
    text: "STRING",
  },
  instant: (utc) => `TIMESTAMP '${utc}+00'`,
  local: (text) => `'${text}'`,
  comment: (table, text) =>
    `ALTER TABLE ${table} SET OPTIONS (description = '${text.replaceAll("\n", "\\n")}')`,
  looseText: "STRING COLLATE 'und:ci'",
  clocks: ["CURRENT_TIMESTAMP()", "CAST(CURRENT_TIMESTAMP() AS DATETIME)"],
  hasKeys: false,
  names: /^[\p{L}\w ]+$/u,
  lacks: ["documented-log"],
};

/** Kept to what ClickHouse 18 has. A time without a zone can only be text. */
export const CLICKHOUSE: Dialect = {
  name: "ClickHouse",
  types: {
    instant: "Nullable(DateTime)",
    local: "Nullable(String)",
    date: "Nullable(Date)",
    integer: "Nullable(Int64)",
    real: "Nullable(Float64)",
    decimal: "Nullable(Decimal(38,3))",
    text: "Nullable(String)",
  },
  instant: (utc) => `${Math.floor(Date.parse(`${utc}Z`) / 1000)}`,
  local: (text) => `'${text}'`,
  createSchema: (quoted) => `CREATE DATABASE ${quoted}`,
  clocks: ["now()", "now() - 300"],
  today: "today()",
  hasServerZone: true,
  tableOptions: "ENGINE = Memory",
  names: /^[^.]+$/,
  lacks: ["fractions", "local-times", "common-table-expressions", "log-writer"],
};

export const CLICKHOUSE_26: Dialect = {
  ...CLICKHOUSE,
  types: { ...CLICKHOUSE.types, instant: "Nullable(DateTime64(6))" },
  instant: (utc) => `toDateTime64('${utc}', 6, 'UTC')`,
  comment: (table, text) => `ALTER TABLE ${table} MODIFY COMMENT '${text}'`,
  uuid: "UUID",
  // As a library, the engine takes a name with a wildcard for that of a file.
  names: /^[^.*?{]+$/,
  clocks: ["now()", "now64()", "now64(9)", "toUnixTimestamp64Milli(now64())"],
  lacks: ["local-times", "log-writer"],
};
