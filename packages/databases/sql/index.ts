import * as v from "valibot";
import {
  callback,
  fix,
  parseOptions,
  strictOptions,
  trueOrFalse,
} from "../../server/config/options.js";
import type { Database, Failure, Row } from "../../server/database.js";
import { hasMethods } from "../client.js";
import { EngineError, tooLate } from "../failure.js";
import { readChangeMarks } from "../snowflake/change-marks.js";
import { untilAborted } from "../waiting.js";
import { nameColumns } from "./column-names.js";
import { dialectOf, DIALECTS, type CustomDialect, type DialectName } from "./dialects.js";
import { parseRows } from "./rows.js";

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

/** A query builder wraps the driver's error, whose code says what it means. */
function driverErrorIn(error: unknown): unknown {
  const { code, errno, cause } = Object(error) as Record<string, unknown>;
  return code === undefined && errno === undefined && cause instanceof Error ? cause : error;
}

/**
 * Makes an engine of any function from SQL text to rows: an HTTP driver, an ORM or a proxy.
 *
 * @example sqlEngine({ dialect: "postgres", query: (sql) => prisma.$queryRawUnsafe(sql) })
 */
export function sqlEngine(options: SqlEngineOptions): Database {
  parseOptions(optionsSchema, options, ["sqlEngine"]);
  const { ask, login, isBilled = false, ...dialect } = dialectOf(options.dialect);
  const { billed = isBilled, concurrency = dialect.concurrency ?? 4 } = options;
  const hasBackslashEscapes = dialect.engine === "mysql" || dialect.literal("\\") === "'\\\\'";

  let hasLoggedIn = false;
  const query: Database["query"] = async (text, limits) => {
    const { timeoutMs, signal } = limits;
    const { sql, names } = nameColumns(text, hasBackslashEscapes);
    async function send(statement: string): Promise<Row[]> {
      if (signal.aborted) throw tooLate();
      const answer = options.query(statement, { timeoutMs, signal });
      return parseRows(await untilAborted(Promise.resolve(answer), signal), text, names);
    }
    // The driver does not tell when it has logged in, and a slow first check would hold up the rest.
    if (login && !hasLoggedIn) {
      await untilAborted(Promise.resolve(options.query("SELECT 1", { timeoutMs, signal })), signal);
      hasLoggedIn = true;
    }
    limits.onConnected?.();
    return ask ? ask(send, sql, limits) : send(sql);
  };

  function classify(error: unknown): Failure {
    if (error instanceof EngineError) return error.failure;
    return dialect.classify?.(driverErrorIn(error)) ?? "query-failed";
  }

  const database: Database = { ...dialect, billed, query, classify, concurrency };
  if (login)
    database.login = { ...login, isRefused: (error) => login.isRefused(driverErrorIn(error)) };
  if (billed && options.dialect === "snowflake") {
    database.changeMarks = (tables, limits) => readChangeMarks((sql) => query(sql, limits), tables);
  }
  return database;
}
