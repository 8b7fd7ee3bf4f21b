import type { Database, StatementLimits } from "../../server/database.js";
import { dialect as bigquery } from "../bigquery/dialect.js";
import * as duckdb from "../duckdb/dialect.js";
import { classifyWith } from "../failure.js";
import * as mysql from "../mysql/dialect.js";
import { identify as identifyMysql } from "../mysql/identity.js";
import * as postgres from "../postgres/dialect.js";
import { identify as identifyPostgres } from "../postgres/identity.js";
import { backQuote, doubleQuote, singleQuote } from "../quoting.js";
import { dialect as redshift } from "../redshift/dialect.js";
import { dialect as snowflake } from "../snowflake/dialect.js";
import * as sqlite from "../sqlite/dialect.js";
import * as trino from "../trino/dialect.js";

/** How an engine that has no dialect here spells its SQL. */
export type CustomDialect = Pick<Database, "engine" | "quote" | "literal"> &
  Partial<Omit<Database, "query">>;

interface Dialect extends CustomDialect {
  /** The driver is unknown, and most build a `Date` in the process's zone, so times are cast. */
  asText(sql: string): string;
  /** Puts the limits into the statement itself. */
  withLimits?(sql: string, limits: StatementLimits): string;
  isBilled?: true;
}

const castTo = (type: string) => (sql: string) => `CAST(${sql} AS ${type})`;
const { identify: _, ...bigqueryWithoutIdentity } = bigquery;

export const DIALECTS = {
  postgres: {
    engine: "postgres",
    quote: doubleQuote,
    literal: postgres.literal,
    classify: postgres.classify,
    catalog: postgres.catalog,
    log: postgres.log,
    identify: identifyPostgres,
    // A cast would follow the session's DateStyle.
    asText: (sql) => `(to_json(${sql}) #>> '{}')`,
  },
  mysql: {
    engine: "mysql",
    quote: backQuote,
    literal: mysql.literal,
    classify: mysql.classify,
    catalog: mysql.catalog,
    log: mysql.log,
    identify: identifyMysql,
    asText: castTo("CHAR"),
    withLimits: mysql.withSettings,
  },
  sqlite: {
    engine: "sqlite",
    quote: backQuote,
    literal: singleQuote,
    classify: sqlite.classify,
    catalog: sqlite.catalog,
    log: sqlite.log,
    asText: castTo("TEXT"),
  },
  duckdb: {
    engine: "duckdb",
    quote: doubleQuote,
    literal: singleQuote,
    classify: duckdb.classify,
    catalog: duckdb.catalog,
    log: duckdb.log,
    asText: castTo("VARCHAR"),
  },
  trino: {
    engine: "trino",
    quote: doubleQuote,
    literal: singleQuote,
    classify: classifyWith(() => "query-failed"),
    catalog: trino.catalog,
    log: trino.log,
    asText: (sql) => `nullif(format('%s', ${sql}), 'null')`,
  },
  redshift: { ...redshift, asText: castTo("VARCHAR"), isBilled: true },
  snowflake: { ...snowflake, asText: castTo("VARCHAR"), isBilled: true },
  // Which dataset a name means is the app's function's business, so the rows cannot be identified.
  bigquery: { ...bigqueryWithoutIdentity, asText: castTo("STRING"), isBilled: true },
} satisfies Record<string, Dialect>;

export type DialectName = keyof typeof DIALECTS;

export function dialectOf(dialect: DialectName | CustomDialect): CustomDialect & Partial<Dialect> {
  return typeof dialect === "string" ? DIALECTS[dialect] : dialect;
}
