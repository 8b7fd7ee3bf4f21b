import { chunk } from "../../core/shared.js";
import type { Cell, Database, Row } from "../database.js";
import { describeError } from "../errors.js";
import { failureOf, runAlone } from "../probe/gate.js";
import { createPace } from "./pace.js";

/** Anything that the store keeps. Times are epoch milliseconds. */
type StoredValue = string | number | null;

/** The store's database, for SQL that runs unchanged on Postgres and SQLite. */
export interface Sql {
  database: Database;
  /** The app's name. */
  app: string;
  /** A condition: the row is this app's. */
  ofApp: string;
  query(sql: string): Promise<readonly Row[]>;
  /** All or nothing. */
  transact(statements: readonly string[]): Promise<void>;
  /** Values as a list of literals: `('orders', 12, NULL)`. */
  tuple(values: readonly StoredValue[]): string;
  /** The same, after the app's name. */
  row(values: readonly StoredValue[]): string;
}

export const ROWS_PER_STATEMENT = 500;

/** In the `tenant` column: the source is shared, or the row is for all of its tenants. */
export const NO_TENANT = "";

export function createSql(database: Database, app: string, timeoutMs: number): Sql {
  const literal = (value: StoredValue): string =>
    typeof value === "string" ? database.literal(value.replaceAll("\0", "")) : `${value ?? "NULL"}`;
  const tuple: Sql["tuple"] = (values) => `(${values.map(literal).join(", ")})`;
  return {
    database,
    app,
    ofApp: `app = ${literal(app)}`,
    tuple,
    row: (values) => tuple([app, ...values]),
    query: (sql) => runAlone(database, timeoutMs, (limits) => database.query(sql, limits)),
    transact: (statements) =>
      runAlone(database, timeoutMs, async (limits) => {
        if (!database.transact) throw new Error(`${database.engine} cannot be a store`);
        return database.transact(statements, limits);
      }),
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

/** The statements that insert any number of rows, such as those of `Sql.row`. */
export function insertAll(into: string, rows: readonly string[], onConflict: string): string[] {
  return chunk(rows, ROWS_PER_STATEMENT).map(
    (part) => `INSERT INTO ${into} VALUES ${part.join(", ")} ON CONFLICT ${onConflict}`,
  );
}

/** Runs work again where it may have lost a race to create the same table. */
export async function despiteRaces<T>(work: () => Promise<T>, tries = 3): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (tries <= 1 || error instanceof DOMException) throw error;
    return despiteRaces(work, tries - 1);
  }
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
