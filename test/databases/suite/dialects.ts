import type { Dialect } from "./engine.js";

const numbers = { integer: "bigint", real: "double precision", decimal: "decimal(20,3)" };
const commentOn = (table, text) => `COMMENT ON TABLE ${table} IS '${text}'`;

export const POSTGRES: Dialect = {
  name: "Postgres",
  types: { instant: "timestamptz", local: "timestamp", date: "date", text: "text", ...numbers },
  instant: (utc) => `TIMESTAMPTZ '${utc}+00'`,
  comment: commentOn,
  plan: { explain: "EXPLAIN", indexed: /Index (Only )?Scan Backward/, scan: /Seq Scan/ },
};

export const DUCKDB: Dialect = { ...POSTGRES, name: "DuckDB", plan: undefined };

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
  plan: { explain: "EXPLAIN", indexed: /Select tables optimized away/, scan: /"ALL"/ },
};

export const SQLITE: Dialect = {
  name: "SQLite",
  types: { ...POSTGRES.types, local: "datetime" },
  instant: (utc) => `'${utc.replace(" ", "T")}Z'`,
  local: (text) => `'${text}'`,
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
  hasKeys: false,
};
