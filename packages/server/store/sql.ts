import { chunk } from "../../core/shared.js";
import type { Cell, Database, Row } from "../database.js";
import { describeError } from "../errors.js";
import { failureOf, runAlone } from "../probe/gate.js";
import { createPace } from "./pace.js";

/** Anything that the store keeps. Times are epoch milliseconds. */
type StoredValue = string | number | null;

/** The fields of a row, each with how its cell is read. `asOfMs` is the column `as_of_ms`. */
type Fields = Record<string, (cell: Cell) => unknown>;
export type RowOf<Given extends Fields> = { [Name in keyof Given]: ReturnType<Given[Name]> };

export const toNumber = (cell?: Cell): number | null => (cell == null ? null : Number(cell));
export const toText = (cell: Cell): string | null => (cell === null ? null : String(cell));
export const toFlag = (cell: Cell): boolean => Number(cell) === 1;
export const toJson = <T>(cell: Cell): T => JSON.parse(String(cell)) as T;

export function columnsOf(fields: object): string[] {
  return Object.keys(fields).map((name) => name.replace(/[A-Z]/g, "_$&").toLowerCase());
}

const ROWS_PER_STATEMENT = 500;

/** In the `tenant` column: the source is shared, or the row is for all of its tenants. */
export const NO_TENANT = "";

/** Names a source's row for one tenant, in a map. */
export function idOf(sourceId: string, tenant: string | null): string {
  return tenant ? `${sourceId}\0${tenant}` : sourceId;
}

/** One app's use of the store's database, for SQL that runs unchanged on Postgres and SQLite. */
export class Sql {
  /** A condition: the row is this app's. */
  readonly ofApp: string;

  constructor(
    readonly database: Database,
    readonly app: string,
    private readonly timeoutMs: number,
  ) {
    this.ofApp = `app = ${this.literal(app)}`;
  }

  literal(value: StoredValue): string {
    if (typeof value !== "string") return `${value ?? "NULL"}`;
    return this.database.literal(value.replaceAll("\0", ""));
  }

  /** Values as a list of literals: `('orders', 12, NULL)`. */
  tuple(values: readonly StoredValue[]): string {
    return `(${values.map((value) => this.literal(value)).join(", ")})`;
  }

  /** The same, after the app's name. */
  row(values: readonly StoredValue[]): string {
    return this.tuple([this.app, ...values]);
  }

  query(text: string): Promise<readonly Row[]> {
    return runAlone(this.database, this.timeoutMs, (limits) => this.database.query(text, limits));
  }

  /** Rows as objects. `from` is all of the statement after its `FROM`. */
  async select<Given extends Fields>(fields: Given, from: string): Promise<RowOf<Given>[]> {
    const readers = Object.entries(fields);
    const rows = await this.query(`SELECT ${columnsOf(fields).join(", ")} FROM ${from}`);
    return rows.map((cells) => {
      const row: Record<string, unknown> = {};
      readers.forEach(([name, read], at) => (row[name] = read(cells[at] ?? null)));
      return row as RowOf<Given>;
    });
  }

  /** All or nothing. */
  transact(statements: readonly string[]): Promise<void> {
    const { database } = this;
    return runAlone(database, this.timeoutMs, async (limits) => {
      if (!database.transact) throw new Error(`${database.engine} cannot be a store`);
      return database.transact(statements, limits);
    });
  }

  /** Whether an error says that the tables are not there. */
  isMissing(error: unknown): boolean {
    return failureOf(this.database, error) === "not-found";
  }

  /** One line, without credentials. */
  describeError(error: unknown): string {
    return describeError(error) + (this.isMissing(error) ? "; has setup() run?" : "");
  }
}

/** Runs work on one statement's worth of items at a time, and joins what it gives. */
export async function inParts<Item, Result>(
  items: readonly Item[],
  work: (part: Item[]) => Promise<readonly Result[] | void>,
): Promise<Result[]> {
  const results: Result[] = [];
  const pace = createPace();
  for (const part of chunk(items, ROWS_PER_STATEMENT)) {
    await pace();
    results.push(...((await work(part)) ?? []));
  }
  return results;
}

/** The statements that insert any number of rows, such as those of `Sql.row`. */
export function insertAll(into: string, rows: readonly string[], onConflict: string): string[] {
  return chunk(rows, ROWS_PER_STATEMENT).map(
    (part) => `INSERT INTO ${into} VALUES ${part.join(", ")} ON CONFLICT ${onConflict}`,
  );
}

/** The `SET` list of an upsert. */
export function overwrite(columns: readonly string[]): string {
  return columns.map((column) => `${column} = excluded.${column}`).join(", ");
}

/** Runs work again where it may have lost a race to create the same table or row. */
export async function despiteRaces<T>(work: () => Promise<T>, tries = 3): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (tries <= 1 || error instanceof DOMException) throw error;
    return despiteRaces(work, tries - 1);
  }
}
