/** What one statement may cost. */
export interface StatementLimits {
  /** The server must stop the statement after this long. */
  timeoutMs: number;
  /** Where the engine can, give up on a lock after this long; the statement is tried again later. */
  lockWaitMs: number;
  /** Nobody is waiting any more: cancel the statement or drop its connection, then reject. */
  signal: AbortSignal;
  /** Call once logged in, or given a pool's connection. The wait until then is not counted as cost. */
  onConnected?(): void;
}

/** Never a `Date`: drivers build those in the process's zone. */
export type Cell = string | number | bigint | null;
export type Row = readonly Cell[];

/**
 * `locked` is tried again until the timeout; the others are reported as they are. `no-tenant`: a
 * setting from `withSetting` cannot be made without harm.
 */
export type Failure =
  "not-found" | "query-failed" | "unreachable" | "timeout" | "locked" | "no-tenant";

/** A table's name, unquoted, with its schema and catalog before it where they were given. */
export type TableName = readonly string[];

export type RunQuery = (sql: string) => Promise<readonly Row[]>;

export interface ColumnInfo {
  name: string;
  /** `instant` carries a zone; `local` is a date and time without one. */
  kind: "instant" | "local" | "date" | "number" | "text" | "other";
  /** Whether an index starts with this column. Null where the engine needs or has none. */
  indexed: boolean | null;
  /** Where `kind` does not say which keys it can hold. */
  holds?: "integers" | "uuids" | "anything";
  /** SQL for its value as a key, where `castToText` cannot take the column itself. */
  keySql?: string;
}

export interface IndexInfo {
  name: string;
  /** Null for any that is not a column in its own order. */
  columns: (string | null)[];
}

export interface TableInfo {
  name: TableName;
  isView: boolean;
  comment: string | null;
}

export interface Catalog {
  /** In the table's own order. For a missing table: none, or a `not-found` error. */
  columns(run: RunQuery, table: TableName): Promise<ColumnInfo[]>;
  /** The tables and views of a schema; by default, of the connection's own. */
  tables(run: RunQuery, schema?: string): Promise<TableInfo[]>;
  /** Rows of name and definition, for the views of a schema that have these names in any case. */
  views?(run: RunQuery, schema: TableName, names: readonly string[]): Promise<readonly Row[]>;
  /** Tells a misspelt schema from an empty one. Default: from `information_schema.schemata`. */
  schemas?(run: RunQuery): Promise<string[]>;
  /** Each sorted index over all rows. */
  indexes?(run: RunQuery, table: TableName): Promise<IndexInfo[]>;
  /** For `doctor`: how many servers are following this one as copies of it. */
  countReplicas?(run: RunQuery): Promise<number>;
  /** For `doctor`: the columns that a table's policies read. Null where none applies to this role. */
  policyColumns?(run: RunQuery, table: TableName): Promise<string[] | null>;
}

export interface Plan {
  /** Its expressions, as SQL. */
  computed: string;
  /** The SQL of the app's own functions that those call. */
  functions: string[];
}

/**
 * One load to write to the log. Times are ISO 8601 in the source's zone with its offset
 * (`2026-06-15T14:00:00.000+02:00`), so they are right in a column with or without a zone.
 */
export interface LogEntry {
  name: string;
  /** Only for the tenant log. */
  tenant?: string | undefined;
  asOf: string;
  loadedAt: string;
  /** A stored time after `asOf` stays if it is not past this one. Null replaces any stored time. */
  keepUntil: string | null;
}

export interface LogWriter {
  /** Creates the log unless it exists. `table` is already quoted. */
  create(run: RunQuery, table: string): Promise<unknown>;
  /** The same for the tenant log. Without it, `upsert` is never given a tenant. */
  createForTenants?(run: RunQuery, table: string): Promise<unknown>;
  upsert(run: RunQuery, table: string, entry: LogEntry): Promise<unknown>;
}

export interface RowSecurity {
  /** A statement during which a setting holds a value. The app must see no trace of it afterwards. */
  withSetting(name: string, value: string, sql: string): string;
  /** A condition: policies decide which of a table's rows this role sees. */
  isActive(table: TableName): string;
}

export interface Login {
  /** Whether an error from `query` says that the server refused the login. */
  isRefused(error: unknown): boolean;
  /** Whether a few refusals lock the account until an administrator unlocks it. */
  locksForGood?: boolean;
}

/** Where an engine's SQL is not standard, or can do more. Each takes and gives SQL. */
export interface Syntax {
  /** A value of any type as text. Default: `CAST(… AS VARCHAR)`. */
  castToText?(sql: string): string;
  /** As text that is equal only to the very same text, whatever its collation. Default: the cast. */
  exactText?(sql: string): string;
  /** What `exactText` of this text equals, where it is more than the text. Default: `literal`. */
  exactLiteral?(text: string): string;
  /** A condition: the value's type is text. Without it, mixed offsets in text are not noticed. */
  isText?(sql: string): string;
  /** A time that `query` gave, as a value of its type. Without it, no check skips old rows. */
  timeLiteral?(text: string): string;
  /** For advice: SQL that reads a time from the text `x`. Default: `CAST(x AS TIMESTAMP)`. */
  textToTimeExample?: string;
  /** A UUID as a value of its type. Default: as text. */
  uuidLiteral?(uuid: string): string;
  /** The statement's own time, as text with an offset. Without it, `now()` can pass for data. */
  clock?: string;
  /** The zone in which the server writes times without one. */
  serverZone?(): string;
  /** In its place, where only a session has a zone. */
  sessionZone?: string;
  /** A statement as it would run in a session in UTC. Needs one of those two. */
  inUtc?: (sql: string) => string;
  /** A branch of a `UNION ALL` in brackets, in a form that is planned by itself. */
  planApart?(select: string): string;
  /** Only for an engine without windows. An aggregate: the nth greatest value, or NULL. */
  nthGreatest?(sql: string, nth: number): string;
  /** A window: the greatest value among the rows of a `PARTITION BY`. Default: by `max`. */
  maxOver?(sql: string, partition: string): string;
  /** A query as a table of one column, where a subquery of several rows is not an error. */
  asTable?(sql: string, column: string): string;
  /** The name that the engine looks for, where it cuts names short or ignores their case. */
  resolveName?(name: string): string;
  /**
   * How many keys are each looked up in an index by one statement; needs `catalog.indexes`.
   * `correlated`: with `VALUES` and recursion. `union`: by a SELECT each. Default: `GROUP BY`.
   */
  seeking?: "correlated" | "union";
  /** A condition on a key, marked so that the planner prefers an index with that key to any other. */
  rare?(condition: string): string;
  /** What follows a table's name so that it is read through this index. */
  forceIndex?(name: string): string;
  /** Whether it has `LATERAL`, and groups an index's rows as they come. */
  hasLateral?: boolean;
  /**
   * A query that costs next to nothing, with a row for each of these: its `place` in the list, from 1,
   * and as `mark`, text that changes with every write. That is empty where it is not known, and NULL for a view.
   */
  writeMarks?(tables: readonly TableName[]): string;
  /** A condition: this server ignores the case of a table's name. */
  foldsNames?: string;
  /** Whether one column can hold numbers beside text. */
  mixesTypes?: boolean;
  /** Needed by `tenantSetting`. */
  rowSecurity?: RowSecurity;
}

/** An engine. The first five members are enough to read tables. */
export interface Database extends Syntax {
  /** Such as `"postgres"`. */
  engine: string;
  /** One identifier, quoted. */
  quote(name: string): string;
  /** Text as a string literal. */
  literal(text: string): string;
  /** Runs one statement. A time comes back as text, with an offset only where its type has one. */
  query(sql: string, limits: StatementLimits): Promise<readonly Row[]>;
  /** What an error from `query` means. */
  classify(error: unknown): Failure;
  /** What to do about such an error, where the usual fix of its failure would mislead. */
  fixFor?(error: unknown): string | undefined;
  /** Has logins tried one at a time until a statement calls `onConnected`, and seldom after a refusal. */
  login?: Login;
  /** SQL that turns a value of any type into such text, where `query` cannot do it afterwards. */
  asText?(sql: string): string;
  /**
   * How probes are sent. `batched`: many in one `UNION ALL` (needs `asText`). `single`: one each.
   * Both get a short first try, so that slow tables cannot take every connection. `slow`, the
   * default: one each with the whole timeout, for engines on which no query is quick.
   */
  probing?: "batched" | "single" | "slow";
  /** The most statements at once. Default 4. */
  concurrency?: number;
  /** Whether it reads one column of a large table quickly, with no index. */
  columnar?: boolean;
  /** Needed by `column: "auto"`, `discoverSources`, `init` and `doctor`. */
  catalog?: Catalog;
  /** What a query's plan works out, apart from filters. Undefined where the plan hides a part. */
  explain?(run: RunQuery, sql: string): Promise<Plan | undefined>;
  /** Needed by `record` and `setup` for sources in the log. */
  log?: LogWriter;
  /**
   * Text that is equal for two connections only if they see the same rows: the server, database,
   * role, and the settings that connections are given. With `billed`, it is asked once in a process.
   * Without it, or with null, instances that share a store do not share this database's readings.
   */
  identify?(run: RunQuery): Promise<string | null>;
  /** Whether each query costs money, or wakes a host that sleeps, so that checks are made seldom. */
  billed?: boolean;
  /**
   * Gives text for each table that changes whenever its rows may have, or null where the catalog
   * cannot tell, as for a view. It must not be billed.
   */
  changeMarks?(tables: readonly TableName[], limits: StatementLimits): Promise<(string | null)[]>;
  /** The copies that the app reads, for sources that name no `replicas` of their own. */
  replicas?: readonly Database[];
  /** Runs statements in one transaction. Needed by a store, whose SQL fits Postgres and SQLite. */
  transact?(statements: readonly string[], limits: StatementLimits): Promise<void>;
}

/** All of an engine that needs no client. */
export type Dialect = Omit<Database, "query">;

export function castToText(database: Syntax, sql: string): string {
  return database.castToText?.(sql) ?? `CAST(${sql} AS VARCHAR)`;
}

export function quoteTable(database: Database, table: TableName): string {
  return table.map((part) => database.quote(part)).join(".");
}
