import type { Database } from "../../server/database.js";
import { dialect as bigquery } from "../bigquery/dialect.js";
import { dialect as duckdb } from "../duckdb/dialect.js";
import { dialect as mysql } from "../mysql/dialect.js";
import { dialect as postgres } from "../postgres/dialect.js";
import { dialect as redshift } from "../redshift/dialect.js";
import { dialect as snowflake } from "../snowflake/dialect.js";
import { dialect as sqlite } from "../sqlite/dialect.js";
import { dialect as trino } from "../trino/dialect.js";

/** How an engine that has no dialect here spells its SQL. */
export type CustomDialect = Pick<Database, "engine" | "quote" | "literal"> &
  Partial<Omit<Database, "query">>;

interface BuiltInDialect extends CustomDialect {
  /** The driver is unknown, and most build a `Date` in the process's zone, so times are cast. */
  asText(sql: string): string;
}

const castTo = (type: string) => (sql: string) => `CAST(${sql} AS ${type})`;
const { identify: _, ...bigqueryWithoutIdentity } = bigquery;

export const DIALECTS = {
  // A cast would follow the session's DateStyle.
  postgres: { ...postgres, asText: (sql) => `(to_json(${sql}) #>> '{}')` },
  mysql: { ...mysql, asText: castTo("CHAR") },
  sqlite: { ...sqlite, asText: sqlite.castToText },
  duckdb,
  trino,
  redshift: { ...redshift, asText: castTo("VARCHAR"), billed: true },
  snowflake: { ...snowflake, asText: castTo("VARCHAR"), billed: true },
  // Which dataset a name means is the app's function's business, so the rows cannot be identified.
  bigquery: { ...bigqueryWithoutIdentity, asText: bigquery.castToText, billed: true },
} satisfies Record<string, BuiltInDialect>;

export type DialectName = keyof typeof DIALECTS;
