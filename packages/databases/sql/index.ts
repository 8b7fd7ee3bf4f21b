import * as v from "valibot";
import {
  callback,
  fix,
  parseOptions,
  strictOptions,
  trueOrFalse,
} from "../../server/config/options.js";
import type { Database } from "../../server/database.js";
import { hasMethods } from "../client.js";
import { changeMarksThrough } from "../snowflake/change-marks.js";
import { DIALECTS, type CustomDialect, type DialectName } from "./dialects.js";
import { lacksCode } from "./errors.js";
import { engineOf, type Execute } from "./query.js";

export type { CustomDialect, DialectName };

export interface SqlEngineOptions {
  /** The SQL that the database speaks, or your own `{ engine, quote, literal, asText }`. */
  dialect: DialectName | CustomDialect;
  /**
   * Runs one statement, which has no parameters, and gives its rows as arrays or as objects.
   * Pass `timeoutMs` and `signal` on where you can: otherwise a statement outlives its check.
   */
  query(sql: string, limits: { timeoutMs: number; signal: AbortSignal }): unknown;
  /** The most statements at once. Default 4. */
  concurrency?: number | undefined;
  /**
   * Whether each query costs money, so that checks are made seldom.
   * Default: true for snowflake, bigquery and redshift.
   */
  billed?: boolean | undefined;
}

const NAMES = Object.keys(DIALECTS);

const QUERY_ADVICE = "give a function such as async (sql) => (await pool.query(sql)).rows";

const optionsSchema = strictOptions(
  {
    dialect: v.custom(
      (value) =>
        typeof value === "string"
          ? NAMES.includes(value)
          : hasMethods<CustomDialect>(value, "quote", "literal") &&
            typeof value.engine === "string",
      fix(`use one of ${NAMES.join(", ")}, or { engine, quote, literal, asText }`),
    ),
    query: callback(QUERY_ADVICE),
    concurrency: v.optional(
      v.custom((value) => Number.isInteger(value) && Number(value) > 0, fix("use 1 or more")),
    ),
    billed: v.optional(trueOrFalse),
  },
  { query: QUERY_ADVICE },
);

/**
 * Makes an engine of any function from SQL text to rows: an HTTP driver or a proxy, say.
 *
 * @example sqlEngine({ dialect: "postgres", query: (sql) => neon.query(sql) })
 */
export function sqlEngine(options: SqlEngineOptions): Database {
  parseOptions(optionsSchema, options, ["sqlEngine"]);
  const dialect: CustomDialect =
    typeof options.dialect === "string" ? DIALECTS[options.dialect] : options.dialect;
  const { billed = dialect.billed ?? false, concurrency = dialect.concurrency ?? 4 } = options;
  const execute: Execute = (sql, { timeoutMs, signal }) =>
    options.query(sql, { timeoutMs, signal });
  const engine = engineOf(dialect, execute);
  const database: Database = {
    ...engine,
    billed,
    concurrency,
    classify(error) {
      const failure = engine.classify(error);
      // The function may have dropped the code, and what is unreachable is soon tried again.
      return failure === "unreachable" && lacksCode(error) ? "query-failed" : failure;
    },
  };
  if (billed && options.dialect === "snowflake") {
    database.changeMarks = changeMarksThrough((sql, limits) => engine.query(sql, limits));
  }
  return database;
}
