import * as v from "valibot";
import type { Duration, Problem } from "../../core/shared.js";
import type { Database, TableName } from "../database.js";
import {
  callback,
  ConfigError,
  duration,
  fix,
  isRecord,
  parseOptions,
  strictOptions,
  text,
  type OptionPath,
} from "./options.js";
import type { parseSla, Sla, SlaOption } from "../sla/sla.js";
import { timeZoneOption } from "../time/zone.js";

/** A `Date`, text such as `"2026-06-15 12:00"`, an epoch number or a date key such as 20260615. */
export type TimestampInput = Date | string | number | bigint;

export type ReadResult =
  | TimestampInput
  | null
  | {
      asOf: TimestampInput | null;
      lastLoadedAt?: TimestampInput | null;
      /** When `asOf` was read, if that was not just now. */
      measuredAt?: TimestampInput | null;
    }
  /** There is no reading, and this is why. Anyone may be shown `meaning`. */
  | { problem: Problem };

export type Read = (context: { signal: AbortSignal }) => ReadResult | PromiseLike<ReadResult>;

/** Without `column`, `expression`, `query` or `read`, a source is its row in `freshness_log`. */
export interface SourceOptions {
  /** How old the data may be: `"2h"`, full rules, or `"none"`. */
  sla: SlaOption;
  /** `"orders"`, `"shop.orders"`, or parts where a name holds a dot. Default: the source's id. */
  table?: string | readonly string[];
  /** Read `MAX(column)`. `"auto"` picks a load-time column. */
  column?: string;
  /** Your own SQL, inside `MAX()`. */
  expression?: string;
  /** Your own SQL: a whole statement that returns one value. */
  query?: string;
  /** Any other origin. */
  read?: Read;
  /** Your own SQL filter, for partitions and placeholder rows. */
  where?: string;
  /** The column whose maximum is `lastLoadedAt`. */
  loadedAtColumn?: string;
  /** The zone of values that carry none. Default: `"UTC"`. */
  timeZone?: string;
  /** The display name. Default: the id. */
  label?: string;
  /** Who is told. A name, never a contact address: every reader sees it. */
  owner?: string | null;
  database?: Database;
  cacheTtl?: Duration;
}

export interface TableOrigin {
  kind: "column" | "expression" | "query";
  database: Database;
  table: TableName;
  /** The column's name, or the developer's SQL. */
  value: string;
  where: string | undefined;
  loadedAtColumn: string | undefined;
}

export interface LogOrigin {
  kind: "log";
  database: Database;
  /** The log table. */
  table: TableName;
  /** The row's `table_name`. */
  value: string;
}

export type Origin = TableOrigin | LogOrigin | { kind: "read"; read: Read };

export interface Source {
  id: string;
  label: string;
  owner: string | null;
  timeZone: string;
  cacheTtlMs: number;
  sla: Sla;
  origin: Origin;
}

export const ID_RULE = "an id has 1 to 200 characters, no comma and no space at either end";

/** Ids travel in comma-separated lists and in URL paths. */
export function isId(id: string): boolean {
  return id.length <= 200 && id === id.trim() && /^[^,\p{Cc}\p{Cs}]+$/u.test(id);
}

/** The id for a table whose name nobody here chose. */
export function toId(name: string): string {
  return name.slice(0, 200).replace(/^\s|[,\p{Cc}\p{Cs}]|\s$/gu, "_");
}

export const databaseOption = v.custom<Database>(
  (value) =>
    isRecord(value) &&
    ["query", "quote", "literal", "classify"].every((key) => typeof value[key] === "function"),
  fix('wrap your pool in an engine, such as postgres(pool) from "freshness-kit/postgres"'),
);

function splitTable(table: string | readonly string[]): TableName {
  return typeof table === "string" ? table.split(".") : table;
}

export const tableOption = v.pipe(
  v.custom<string | readonly string[]>(
    (value) =>
      (typeof value === "string" || (Array.isArray(value) && value.length > 0)) &&
      splitTable(value).every((part) => typeof part === "string" && part !== ""),
    fix('try "orders", "shop.orders" or ["shop", "orders"]'),
  ),
  v.transform(splitTable),
);

/** A closing semicolon is habit, and would end the statement that this SQL is placed in. */
const sql = v.pipe(
  text("give SQL as text"),
  v.transform((value) => value.trim().replace(/;$/, "")),
);

const sourceSchema = strictOptions(
  {
    sla: v.unknown(),
    table: v.optional(tableOption),
    column: v.optional(text('name a column such as "updated_at", or "auto"')),
    expression: v.optional(sql),
    query: v.optional(sql),
    read: v.optional(callback<Read>("give a function that returns a timestamp")),
    where: v.optional(sql),
    loadedAtColumn: v.optional(text('name a column such as "loaded_at"')),
    timeZone: timeZoneOption,
    label: v.optional(text("give the name that readers see")),
    owner: v.nullish(
      v.pipe(
        text('name a team, such as "data-eng"'),
        v.check(
          (owner) => !/[^\s@]@[^\s@.]+\.\S|:\/\//.test(owner),
          'is a contact address, and every reader sees it; name a team such as "data-eng", and map the name to a notifier in the monitor\'s owners',
        ),
      ),
    ),
    database: v.optional(databaseOption),
    cacheTtl: v.optional(duration({ allowZero: true })),
  },
  { sla: 'say how old the data may be, such as "2h", or "none" for reference data' },
);

export interface SourceDefaults {
  database: Database | undefined;
  logTable: TableName;
  cacheTtlMs: number;
  parseSla: typeof parseSla;
}

const KINDS = ["column", "expression", "query", "read"] as const;

type ParsedOptions = v.InferOutput<typeof sourceSchema> & { kind: Origin["kind"] };

/** Checks all that does not depend on the instance, except the SLA. */
export function parseSourceOptions(option: unknown, path: OptionPath): ParsedOptions {
  const options = parseOptions(sourceSchema, option, path);
  const refuse = (key: string, advice: string): ConfigError =>
    new ConfigError([...path, key], advice);
  const [kind = "log", second] = KINDS.filter((key) => options[key] !== undefined);
  if (second) throw refuse(second, `cannot go with ${kind}; keep one of them`);
  if (options.where && kind !== "column" && kind !== "expression") {
    throw refuse("where", "filters a column or an expression; add one, or drop where");
  }
  if (options.loadedAtColumn && (kind === "log" || kind === "read")) {
    throw refuse("loadedAtColumn", "needs a column, expression or query; add one, or drop it");
  }
  return Object.assign(options, { kind } as const);
}

function originOf(id: string, options: ParsedOptions, defaults: SourceDefaults): Origin {
  const { kind, where, loadedAtColumn, database = defaults.database } = options;
  if (kind === "read") return { kind, read: options.read! };
  if (!database) {
    const advice = "is missing; set database: postgres(pool), or give the source a read";
    throw new ConfigError(["sources", id, "database"], advice);
  }
  const table = options.table ?? splitTable(id);
  if (kind === "log") return { kind, database, table: defaults.logTable, value: table.join(".") };
  return { kind, database, table, value: options[kind]!, where, loadedAtColumn };
}

export function parseSource(id: string, option: unknown, defaults: SourceDefaults): Source {
  const path = ["sources", id];
  const options = parseSourceOptions(option, path);
  return {
    id,
    label: options.label ?? id,
    owner: options.owner ?? null,
    timeZone: options.timeZone,
    cacheTtlMs: options.cacheTtl ?? defaults.cacheTtlMs,
    sla: defaults.parseSla(options.sla, [...path, "sla"]),
    origin: originOf(id, options, defaults),
  };
}
