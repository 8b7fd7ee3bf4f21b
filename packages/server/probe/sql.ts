import { castToText, type Cell, type Database } from "../database.js";

export function asText(database: Database, sql: string): string {
  return database.asText?.(sql) ?? sql;
}

export function exactText(database: Database, sql: string): string {
  return database.exactText?.(sql) ?? castToText(database, sql);
}

/** A condition: a value is one of these very texts, whatever its collation. */
export function isExactly(database: Database, sql: string, texts: readonly string[]): string {
  const literals = texts.map((text) => database.exactLiteral?.(text) ?? database.literal(text));
  return `${exactText(database, sql)} IN (${literals.join(", ")})`;
}

/** The line break ends a trailing `--` comment in the developer's SQL. */
export function enclose(sql: string): string {
  return `(${sql}\n)`;
}

export type Condition = string | false | undefined;

export function where(conditions: readonly Condition[]): string {
  const given = conditions.filter(Boolean);
  return given.length > 0 ? ` WHERE ${given.join(" AND ")}` : "";
}

/** A condition as a field that is NULL unless it holds. */
export function flag(condition: Condition): string | undefined {
  return condition ? `CASE WHEN ${condition} THEN 'yes' ELSE NULL END` : undefined;
}

export function isNumeric(value: Cell): boolean {
  return /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(String(value));
}

/** A time that the database gave, as SQL. Undefined where the engine has no way to say it. */
export function timeLiteral(database: Database, time: Cell, isText: boolean): string | undefined {
  if (!database.timeLiteral) return undefined;
  if (isText) return database.literal(String(time));
  return isNumeric(time) ? String(time) : database.timeLiteral(String(time));
}
