import type { TableOrigin } from "../config/source.js";
import { quoteTable, type ColumnInfo, type Database, type TableName } from "../database.js";
import type { ProbeSender } from "./batches.js";
import type { TableState } from "./memo.js";
import { enclose, isExactly, where, type Condition } from "./sql.js";

/** A source's rows in one table of one database. */
export interface Table extends TableState {
  origin: TableOrigin;
  database: Database;
  name: TableName;
  sender: ProbeSender;
  /** The name of the time column, unless the time is the developer's SQL. */
  column: string | undefined;
}

/** Which of a table's rows a statement is about. */
export interface Rows {
  /** Empty without `tenantColumn`. */
  tenants: readonly string[];
  filter?: string | undefined;
  /** Also asks where the first of them is stored. */
  withPosition?: boolean;
}

export function timeSql({ database, origin, column }: Table): string {
  return column === undefined ? enclose(origin.value) : database.quote(column);
}

export function fromSql({ database, name, origin }: Table, ...conditions: Condition[]): string {
  const own = origin.where && enclose(origin.where);
  return `FROM ${quoteTable(database, name)}${where([...conditions, own])}`;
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

/** Whether an index starts with these columns, in this order. */
export function hasIndex({ memo }: Table, ...columns: (string | undefined)[]): boolean {
  const wanted = columns.filter((column) => column !== undefined);
  return (memo.shape?.indexes ?? []).some((index) =>
    wanted.every((column, at) => isSameName(index[at], column)),
  );
}

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/**
 * A key as a value of its column's own type, which an index can find. Null where no value of that
 * type reads as this text, and undefined where that is not known.
 */
export function keyLiteral(table: Table, name: string, key: string): string | null | undefined {
  const column = columnNamed(table.memo.shape?.columns ?? [], name);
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

/** A condition: a column's text is exactly one of the keys. */
export function isOneOf(table: Table, name: string, keys: readonly string[]): string {
  const { database } = table;
  const column = database.quote(name);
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
