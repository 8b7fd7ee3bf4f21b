import { quoteTable, type Database } from "../database.js";
import type { LogOrigin, TableOrigin } from "../config/source.js";

// Every probe gives rows of (key, asOf, lastLoadedAt), so that any of them can be joined by UNION.

export function asText(database: Database, sql: string): string {
  return database.asText?.(sql) ?? sql;
}

/** The line break ends a trailing `--` comment in the developer's SQL. */
export function enclose(sql: string): string {
  return `(${sql}\n)`;
}

export function tableProbe(origin: TableOrigin, key: string): string {
  const { database, kind, value, where, loadedAtColumn } = origin;
  const from = `FROM ${quoteTable(database, origin.table)}${where ? ` WHERE ${enclose(where)}` : ""}`;
  // Converted outside MAX(), and one MAX() to a SELECT: either mistake would lose the index.
  const newest = (sql: string): string => asText(database, `max${sql}`);
  const loadedAt = loadedAtColumn
    ? `(SELECT ${newest(`(${database.quote(loadedAtColumn)})`)} ${from})`
    : "NULL";
  if (kind === "query") {
    const answer = `(SELECT ${enclose(value)} AS answer) AS probe`;
    return `SELECT '${key}', ${asText(database, "answer")}, ${loadedAt} FROM ${answer}`;
  }
  const argument = kind === "column" ? `(${database.quote(value)})` : enclose(value);
  return `SELECT '${key}', ${newest(argument)}, ${loadedAt} ${from}`;
}

/** One look at the log for many rows. `keys` maps each row's name to its key. */
export function logProbe({ database, table }: LogOrigin, keys: Map<string, string>): string {
  const rows = [...keys].map(([name, key]) => [database.literal(name), key] as const);
  // The database matches names to keys, since its collation decides which row a name finds.
  const key = `CASE table_name ${rows.map(([name, to]) => `WHEN ${name} THEN '${to}'`).join(" ")} END`;
  return (
    `SELECT ${key}, ${asText(database, "newest_record_ts")}, ${asText(database, "updated_at")} ` +
    `FROM ${quoteTable(database, table)} WHERE table_name IN (${rows.map(([name]) => name).join(", ")})`
  );
}
