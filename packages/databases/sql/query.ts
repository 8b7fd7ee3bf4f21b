import type { Database, Row, StatementLimits } from "../../server/database.js";
import { tooLate } from "../failure.js";
import { withSettings } from "../mysql/settings.js";
import { untilAborted } from "../waiting.js";
import { nameColumns } from "./column-names.js";
import { dialectOf, type CustomDialect, type DialectName } from "./dialects.js";
import { askWithoutTypes } from "./mysql-types.js";
import { parseRows } from "./rows.js";

/** Runs one statement through a driver of which nothing else is known, and gives what that gives. */
export type Execute = (sql: string, limits: StatementLimits) => unknown;

/** One statement's rows, whether the driver gives them as arrays or as objects. */
export async function select(
  name: DialectName | CustomDialect,
  execute: Execute,
  sql: string,
  limits: StatementLimits,
): Promise<Row[]> {
  const dialect = dialectOf(name);
  const hasBackslashEscapes = dialect.engine === "mysql" || dialect.literal("\\") === "'\\\\'";
  async function ask(text: string, zone?: string): Promise<Row[]> {
    if (limits.signal.aborted) throw tooLate();
    const named = nameColumns(text, hasBackslashEscapes);
    const statement = name === "mysql" ? withSettings(named.sql, limits, zone) : named.sql;
    const answer = Promise.resolve(execute(statement, limits));
    return parseRows(await untilAborted(answer, limits.signal), text, named.names);
  }
  return name === "mysql" ? askWithoutTypes(ask, sql) : ask(sql);
}

export function createQuery(
  name: DialectName | CustomDialect,
  execute: Execute,
): Database["query"] {
  let mustLogIn = dialectOf(name).login !== undefined;
  return async (sql, limits) => {
    // The driver does not tell when it has logged in, and a slow first check would hold up the rest.
    if (mustLogIn) await select(name, execute, "SELECT 1", limits);
    mustLogIn = false;
    limits.onConnected?.();
    return select(name, execute, sql, limits);
  };
}
