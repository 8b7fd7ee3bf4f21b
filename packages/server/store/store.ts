import type { Cell, Database, Row } from "../database.js";
import { describeError } from "../errors.js";
import { failureOf, runAlone } from "../origins/gate.js";

/** Anything that the store keeps. Times are epoch milliseconds. */
export type StoredValue = string | number | null;

/** The store's database, for SQL that runs unchanged on Postgres and SQLite. */
export interface Store {
  database: Database;
  query(sql: string): Promise<readonly Row[]>;
  /** All or nothing. */
  transact(statements: readonly string[]): Promise<void>;
  /** Values as a list of literals: `('orders', 12, NULL)`. */
  tuple(values: readonly StoredValue[]): string;
}

export function createStore(database: Database, timeoutMs: number): Store {
  const literal = (value: StoredValue): string =>
    typeof value === "string" ? database.literal(value.replaceAll("\0", "")) : `${value ?? "NULL"}`;
  return {
    database,
    query: (sql) => runAlone(database, timeoutMs, (limits) => database.query(sql, limits)),
    transact: (statements) =>
      runAlone(database, timeoutMs, (limits) => database.transact!(statements, limits)),
    tuple: (values) => `(${values.map(literal).join(", ")})`,
  };
}

export function describeStoreError({ database }: Store, error: unknown): string {
  const hint = failureOf(database, error) === "not-found" ? "; has setup() run?" : "";
  return describeError(error) + hint;
}

export function toNumber(cell: Cell | undefined): number | null {
  return cell == null ? null : Number(cell);
}

export function toText(cell: Cell | undefined): string | null {
  return cell == null ? null : String(cell);
}
