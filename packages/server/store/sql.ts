import { chunk } from "../../core/shared.js";
import type { Cell, Database, Row } from "../database.js";
import { describeError } from "../errors.js";
import { failureOf, runAlone } from "../probe/gate.js";
import { createPace } from "./pace.js";

/** Anything that the store keeps. Times are epoch milliseconds. */
export type StoredValue = string | number | null;

/** The store's database, for SQL that runs unchanged on Postgres and SQLite. */
export interface Sql {
  database: Database;
  query(sql: string): Promise<readonly Row[]>;
  /** All or nothing. */
  transact(statements: readonly string[]): Promise<void>;
  /** Values as a list of literals: `('orders', 12, NULL)`. */
  tuple(values: readonly StoredValue[]): string;
}

export const ROWS_PER_STATEMENT = 500;

/** In the `tenant` column: the source is shared, or the row is for all of its tenants. */
export const NO_TENANT = "";

export function createSql(database: Database, timeoutMs: number): Sql {
  const literal = (value: StoredValue): string =>
    typeof value === "string" ? database.literal(value.replaceAll("\0", "")) : `${value ?? "NULL"}`;
  return {
    database,
    query: (sql) => runAlone(database, timeoutMs, (limits) => database.query(sql, limits)),
    transact: (statements) =>
      runAlone(database, timeoutMs, async (limits) => {
        if (!database.transact) throw new Error(`${database.engine} cannot be a store`);
        return database.transact(statements, limits);
      }),
    tuple: (values) => `(${values.map(literal).join(", ")})`,
  };
}

/** Runs work on one statement's worth of items at a time, and joins what it gives. */
export async function inParts<Item, Result>(
  items: readonly Item[],
  work: (part: Item[]) => Promise<readonly Result[] | void>,
): Promise<Result[]> {
  const results: (readonly Result[])[] = [];
  const pace = createPace();
  for (const part of chunk(items, ROWS_PER_STATEMENT)) {
    await pace();
    results.push((await work(part)) ?? []);
  }
  return results.flat() as Result[];
}

/** The `SET` list of an upsert. */
export function overwrite(columns: readonly string[]): string {
  return columns.map((column) => `${column} = excluded.${column}`).join(", ");
}

export function describeStoreError({ database }: Sql, error: unknown): string {
  const hint = failureOf(database, error) === "not-found" ? "; has setup() run?" : "";
  return describeError(error) + hint;
}

export function toNumber(cell: Cell | undefined): number | null {
  return cell == null ? null : Number(cell);
}

export function toText(cell: Cell | undefined): string | null {
  return cell == null ? null : String(cell);
}
