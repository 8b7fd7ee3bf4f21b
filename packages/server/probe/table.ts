import type { TableOrigin } from "../config/source.js";
import { quoteTable, type ColumnInfo, type Database, type IndexInfo } from "../database.js";
import type { Place } from "./memo.js";
import { enclose, isExactly, where, type Condition } from "./sql.js";

/** All that the SQL for a source is made from. */
export interface Table extends Place {
  origin: TableOrigin;
  /** These two are empty where the engine has no catalog, or where they are not needed. */
  columns: readonly ColumnInfo[];
  indexes: readonly IndexInfo[];
  /** The name of the time column, unless the time is the developer's SQL or `auto` found none. */
  column: string | undefined;
  /** The engine has refused a seek or a lower bound here, so it gets neither. */
  isPlain: boolean;
  /** What follows its name in a `FROM`. */
  hint?: string | undefined;
}

/** Which of a table's rows a statement is about. */
export interface Rows {
  /** Empty without `tenantColumn`. */
  tenants: readonly string[];
  filter?: string | undefined;
  /** A condition that leaves out old rows, so that those that remain are cheap to sort. */
  recent?: string | undefined;
  /** They are sorted in the hope of an index, so the statement gets only a quick try. */
  isHopeful?: boolean | undefined;
}

/** Rows at the newest time are counted no further, so that an index never has to be read whole. */
export const MAX_COUNTED_ROWS = 10_000;

export function timeSql({
  database,
  origin,
  column,
}: Pick<Table, "database" | "origin" | "column">): string {
  return column === undefined ? enclose(origin.value) : database.quote(column);
}

export function fromSql(
  { database, name, origin, hint = "" }: Table,
  ...conditions: Condition[]
): string {
  const own = origin.where && enclose(origin.where);
  return `FROM ${quoteTable(database, name)}${hint}${where([...conditions, own])}`;
}

/** The times of the newest rows that meet some conditions, as `row_time`. An index gives them in order. */
export function newestRows(table: Table, most: number, ...conditions: Condition[]): string {
  const from = fromSql(table, ...conditions);
  return `(SELECT ${timeSql(table)} AS row_time ${from} ORDER BY row_time DESC LIMIT ${most}) AS newest_rows`;
}

/**
 * The `FROM` and all that follows, for one row: the newest `row_time` and its `count(*)`. It stops at
 * the first older row where the engine groups an index's rows as they come.
 */
export function fromNewestTime(table: Table, ...conditions: Condition[]): string {
  const rows = newestRows(table, MAX_COUNTED_ROWS, ...conditions, `${timeSql(table)} IS NOT NULL`);
  return `FROM ${rows} GROUP BY row_time ORDER BY row_time DESC LIMIT 1`;
}

/** The same as a table, with `part_newest` and `part_count`. */
export function newestPart(table: Table, ...conditions: Condition[]): string {
  return `(SELECT row_time AS part_newest, count(*) AS part_count ${fromNewestTime(table, ...conditions)}) AS part`;
}

/** Only where tables have indexes does a column's `indexed` tell a table from a view. */
export function isStoredTable({ catalog }: Database, columns: readonly ColumnInfo[]): boolean {
  return catalog?.indexes !== undefined && columns[0]?.indexed != null;
}

/** Most engines ignore the case of a column's name. */
function isSameName(a: string | null | undefined, b: string): boolean {
  return a?.toLowerCase() === b.toLowerCase();
}

/** By its exact name, or else in any case. */
export function columnNamed(columns: readonly ColumnInfo[], name: string): ColumnInfo | undefined {
  return (
    columns.find((one) => one.name === name) ?? columns.find((one) => isSameName(one.name, name))
  );
}

/** An index that starts with these columns, in this order. */
export function indexOn(
  { indexes }: Table,
  ...names: (string | undefined)[]
): IndexInfo | undefined {
  const wanted = names.filter((name) => name !== undefined);
  return indexes.find(({ columns }) => wanted.every((name, at) => isSameName(columns[at], name)));
}

export function hasIndex(table: Table, ...names: (string | undefined)[]): boolean {
  return indexOn(table, ...names) !== undefined;
}

export const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/**
 * A key as a value of its column's own type, which an index can find. Null where no value of that
 * type reads as this text, and undefined where that is not known.
 */
export function keyLiteral(table: Table, name: string, key: string): string | null | undefined {
  const column = columnNamed(table.columns, name);
  const { database } = table;
  if (column?.holds === "uuids") {
    return UUID.test(key) ? (database.uuidLiteral?.(key) ?? database.literal(key)) : null;
  }
  if (column?.holds === "anything") return undefined;
  if (column?.kind === "text") return database.literal(key);
  if (column?.kind !== "number") return undefined;
  if (!/^-?(0|[1-9]\d{0,37})(\.\d{1,30})?$/.test(key)) return null;
  // Any other number would have the whole column converted, and so read.
  const isInteger = !key.includes(".") && BigInt.asIntN(64, BigInt(key)) === BigInt(key);
  return isInteger || column.holds !== "integers" ? key : null;
}

/** A column of tenants or groups, as SQL that can be cast to text. */
export function keySql({ database, columns }: Table, name: string): string {
  return columnNamed(columns, name)?.keySql ?? database.quote(name);
}

/** A condition: a column's text is exactly one of the keys. */
export function isOneOf(table: Table, name: string, keys: readonly string[]): string {
  const { database } = table;
  const column = keySql(table, name);
  const exact = isExactly(database, column, keys);
  const values = keys.map((key) => keyLiteral(table, name, key));
  if (values.includes(undefined)) return exact;
  const possible = values.filter((value) => value !== null);
  if (possible.length === 0) return "1 = 0";
  return `${column} IN (${possible.join(", ")}) AND ${unestimated(database, exact)}`;
}

/** A planner that takes a second test of the same column to be rare too would read every match. */
export function unestimated({ seeking }: Database, condition: string): string {
  return seeking ? `coalesce(${condition}, FALSE)` : condition;
}
