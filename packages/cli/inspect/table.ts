import type { ColumnInfo, Database, RunQuery, TableName } from "../../server/database.js";
import {
  columnNamed,
  eventColumnsBeside,
  failureOf,
  queriesOf,
  rankTimeColumns,
  tablesUnder,
} from "../../server/probe/index.js";
import { indexStatement } from "./indexes.js";
import { findPlaceholders, type Placeholders } from "./placeholders.js";
import { sampleTimes, type Sample, type SampledTime, type TimeColumn } from "./sample.js";

const CATALOG_TIMEOUT_MS = 30_000;
const SAMPLE_TIMEOUT_MS = 10_000;
/** Each is one more column to read, and perhaps to pay for. */
const MAX_EVENT_COLUMNS = 3;

/** A closer look at a table than a check takes, for `init` and `doctor`. */
export class InspectedTable {
  private constructor(
    private readonly database: Database,
    readonly name: TableName,
    /** None for a table that is missing, or on an engine with no catalog. */
    readonly columns: readonly ColumnInfo[],
    private readonly runOnCatalog: RunQuery,
  ) {}

  static async open(database: Database, name: TableName): Promise<InspectedTable> {
    const run = queriesOf(database, CATALOG_TIMEOUT_MS);
    const columns = (await database.catalog?.columns(run, name)) ?? [];
    return new InspectedTable(database, name, columns, run);
  }

  get engine(): string {
    return this.database.engine;
  }

  get isBilled(): boolean {
    return this.database.billed === true;
  }

  /** The columns that could say how recent it is, best first. */
  get timeColumns(): ColumnInfo[] {
    return rankTimeColumns(this.columns);
  }

  column(name: string): ColumnInfo | undefined {
    return columnNamed(this.columns, name);
  }

  timeIn(column: ColumnInfo, timeZone: string): TimeColumn {
    return { sql: this.database.quote(column.name), column, timeZone };
  }

  /** `isIndexed`: an index gives the newest of these rows. `asTenant` adds a setting to a statement. */
  async sample(
    time: TimeColumn,
    isIndexed = time.column?.indexed === true,
    asTenant = (sql: string): string => sql,
  ): Promise<Sample> {
    const { database } = this;
    const beside = time.column ? eventColumnsBeside(time.column, this.columns) : [];
    const events = beside.slice(0, MAX_EVENT_COLUMNS);
    // A warehouse may first have to wake up, and a query that is cut off is billed all the same.
    const run = queriesOf(database, this.isBilled ? CATALOG_TIMEOUT_MS : SAMPLE_TIMEOUT_MS);
    try {
      return await sampleTimes((sql) => run(asTenant(sql)), {
        database,
        table: this.name,
        time,
        events,
        isIndexed,
      });
    } catch (error) {
      if (failureOf(database, error) !== "timeout") throw error;
      return { kind: "skipped", cause: "its recent rows took too long to read" };
    }
  }

  placeholdersIn(
    time: TimeColumn,
    sampled: readonly SampledTime[],
    nowMs: number,
  ): Placeholders | undefined {
    return findPlaceholders(this.database, time, sampled, nowMs);
  }

  /** The statement that makes an index on these columns, unless there is one or it would not help. */
  async missingIndex(columns: readonly ColumnInfo[]): Promise<string | undefined> {
    if (columns.some(({ indexed }) => indexed === null)) return undefined;
    const names = columns.map(({ name }) => name);
    const indexes = await this.database.catalog?.indexes?.(this.runOnCatalog, this.name);
    const exists =
      columns.length === 1
        ? columns[0]?.indexed
        : (indexes?.some((index) => names.every((name, at) => index[at] === name)) ?? true);
    return exists ? undefined : indexStatement(this.database, this.name, names);
  }

  /** The tables under a view. Those in its own schema are named as it is, with or without that. */
  async tablesUnder(): Promise<TableName[]> {
    const { database, runOnCatalog, name } = this;
    const tables = new Map<string, TableName>();
    for (const table of await tablesUnder(database, runOnCatalog, [name])) {
      const itself = await database.catalog?.views?.(
        runOnCatalog,
        table.slice(0, -1),
        name.slice(-1),
      );
      const named = itself?.length ? [...name.slice(0, -1), ...table.slice(-1)] : table;
      tables.set(JSON.stringify(named), named);
    }
    return [...tables.values()];
  }

  /** The columns that its row-level security reads. Null where this role sees every row. */
  async policyColumns(): Promise<string[] | null> {
    return (await this.database.catalog?.policyColumns?.(this.runOnCatalog, this.name)) ?? null;
  }
}
