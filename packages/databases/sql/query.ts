import type { Database, Row, StatementLimits } from "../../server/database.js";
import { EngineError, tooLate } from "../failure.js";
import { withSettings, zoneOf } from "../mysql/settings.js";
import { untilAborted } from "../waiting.js";
import { nameColumns } from "./column-names.js";
import { DIALECTS, type CustomDialect } from "./dialects.js";
import { withWrappedErrors } from "./errors.js";
import { createAskWithoutTypes } from "./mysql-types.js";
import { parseRows } from "./rows.js";

/** Runs one statement through a driver of which nothing else is known, and gives what that gives. */
export type Execute = (sql: string, limits: StatementLimits) => unknown;

/** One statement's rows, whether the driver gives them as arrays or as objects. */
export async function select(
  dialect: CustomDialect,
  execute: Execute,
  sql: string,
  limits: StatementLimits,
): Promise<Row[]> {
  if (limits.signal.aborted) throw tooLate();
  const hasBackslashEscapes = dialect.engine === "mysql" || dialect.literal("\\") === "'\\\\'";
  const named = nameColumns(sql, hasBackslashEscapes);
  const answer = Promise.resolve(execute(named.sql, limits));
  return parseRows(await untilAborted(answer, limits.signal), sql, named.names);
}

/**
 * Without autocommit even a read opens a transaction, which would keep its view and its locks. It
 * cannot be ended from here: the next statement may get another connection, or the app's own work.
 */
async function requireAutocommit(execute: Execute, limits: StatementLimits): Promise<void> {
  const [[autocommit] = []] = await select(DIALECTS.mysql, execute, "SELECT @@autocommit", limits);
  if (String(autocommit) !== "0") return;
  throw new EngineError(
    "query-failed",
    "autocommit is off, so a check would leave a transaction open",
    undefined,
    "Use mysql(pool), or a client whose sessions have autocommit on.",
  );
}

function createMysqlQuery(execute: Execute): Database["query"] {
  const askWithoutTypes = createAskWithoutTypes();
  return async (sql, limits) => {
    await requireAutocommit(execute, limits);
    return askWithoutTypes((text, zone = zoneOf(sql), clockS) => {
      const limited: Execute = (named) =>
        execute(withSettings(named, limits, zone, clockS), limits);
      return select(DIALECTS.mysql, limited, text, limits);
    }, sql);
  };
}

export function engineOf(given: CustomDialect, execute: Execute): Database {
  const dialect = withWrappedErrors(given);
  const { login } = dialect;
  const run: Database["query"] =
    given === DIALECTS.mysql
      ? createMysqlQuery(execute)
      : (sql, limits) => select(given, execute, sql, limits);
  let isLoggedIn = false;
  return {
    ...dialect,
    async query(sql, limits) {
      // The driver does not tell when it has logged in, and a slow check would hold up the rest.
      if (login && (!isLoggedIn || login.locksForGood)) await run("SELECT 1", limits);
      isLoggedIn = true;
      limits.onConnected?.();
      try {
        return await run(sql, limits);
      } catch (error) {
        if (login?.isRefused(error)) isLoggedIn = false;
        throw error;
      }
    },
  };
}
