import * as v from "valibot";
import type { Duration, Reason } from "../../core/shared.js";
import type { Database, TableName } from "../database.js";
import type { SlaOption } from "../sla/sla.js";
import { timeZoneOption } from "../time/zone.js";
import type { ReadNotice } from "./notice.js";
import {
  callback,
  duration,
  fix,
  isRecord,
  listOf,
  strictOptions,
  text,
  trueOrFalse,
} from "./options.js";

/** A `Date`, text such as `"2026-06-15 12:00"`, an epoch number or a date key such as 20260615. */
export type TimestampInput = Date | string | number | bigint;

export interface ReadFacts {
  asOf?: TimestampInput | null;
  lastLoadedAt?: TimestampInput | null;
  /** When a run last failed. Readers are told while that is later than the last load. */
  failedAt?: TimestampInput | null;
  /** When `asOf` was read, if that was not just now. */
  measuredAt?: TimestampInput | null;
  /** Anything that changes with the data, such as a version or an ETag. */
  revision?: string | number;
  /** Any problem makes the source unknown, or stale if `asOf` is. Readers see `meaning`, never `fix`. */
  problem?: { reason: Reason; meaning?: string; fix?: string | null } | null;
  notice?: ReadNotice | null;
}

export type ReadResult = TimestampInput | null | ReadFacts;

/** `tenant` is there only with `perTenant: true`. */
export type Read = (context: {
  signal: AbortSignal;
  tenant: string;
}) => ReadResult | PromiseLike<ReadResult>;

export type OfTenant<T> = (context: { tenant: string }) => T;

/** An engine such as `postgres(pool)`, or a function that gives each tenant's own. */
export type DatabaseOption = Database | OfTenant<Database | PromiseLike<Database>>;

/** The options that each give a source its origin. */
export const ORIGIN_KEYS = ["column", "expression", "query", "read"] as const;

export type OriginKey = (typeof ORIGIN_KEYS)[number];

type OneOrigin = { [Key in OriginKey]: { [Other in Exclude<OriginKey, Key>]?: never } }[OriginKey];

/** With one of `column`, `expression`, `query` and `read`, or else its row in `freshness_log`. */
export type SourceOptions<SourceId extends string = string> = SourceFields<SourceId> & OneOrigin;

export interface SourceFields<SourceId extends string = string> {
  /** How old the data may be: `"2h"`, full rules, or `"none"`. Needed unless `defaults` has one. */
  sla?: SlaOption;
  /** `"orders"`, `"shop.orders"`, parts, or a function that gives a tenant's table. Default: the id. */
  table?: string | readonly string[] | OfTenant<string | readonly string[]>;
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
  /** The zone of values that carry none. Default: UTC, where the database's server is in UTC. */
  timeZone?: string;
  /** The column that holds each row's tenant. */
  tenantColumn?: string;
  /** The setting that row-level security reads the tenant from, such as `"app.tenant"`. */
  tenantSetting?: string;
  /** Calls `read` for each tenant; without `read`, uses the tenant's row in `freshness_tenant_log`. */
  perTenant?: boolean;
  /** A column such as `"region"`. The source is as old as its oldest group. */
  by?: string;
  /** With `by`: only these groups count, and each must have rows. */
  expectGroups?: readonly (string | number)[];
  /** `asOf` is the time of this many newest rows, so that a thin load makes nothing fresh. */
  minRows?: number;
  /** The ids of the sources that this one is built from. */
  dependsOn?: SourceId | readonly SourceId[];
  /** The id of a source whose `asOf` is this one's last good sync, such as a table of runs. */
  syncedBy?: SourceId;
  /** How long after the newest record a sync still counts, such as `"7d"`; null for no end. */
  quietFor?: Duration | null;
  /** `"first-load"`: calm until it is first seen with rows. */
  whenEmpty?: "first-load";
  /** Your own SQL, inside `MAX()` and without `where`: the time of a run that failed. */
  failedAt?: string;
  /** Your word that the source's SQL or view uses the clock only to filter rows. */
  clock?: "filter-only";
  /** The display name. Default: the id. */
  label?: string;
  /** Who is told. A name, never a contact address: readers see it. */
  owner?: string | null;
  /** A URL for alerts and the status page. Readers never see it. */
  runbook?: string;
  database?: DatabaseOption;
  /** The copies of `database` that charts read. Each is checked, and the oldest decides. */
  replicas?: readonly Database[];
  /** How long a reading is reused. Default: 15 seconds, or longer where a check is costly. */
  cacheTtl?: Duration;
}

export const MAX_GROUPS = 10_000;
const MAX_MIN_ROWS = 10_000_000;

export function isDatabase(value: unknown): value is Database {
  const methods = ["query", "quote", "literal", "classify"];
  return isRecord(value) && methods.every((key) => typeof value[key] === "function");
}

export const databaseOption = v.custom<Database>(
  isDatabase,
  fix('wrap your pool in an engine, such as postgres(pool) from "freshness-kit/postgres"'),
);

export function splitTable(table: string | readonly string[]): TableName {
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

/** postgres.js's `sql` is a function too, and is a pool that was not wrapped. */
function orOfTenant<T, Given>(
  schema: v.GenericSchema<unknown, T>,
): v.GenericSchema<unknown, T | OfTenant<Given>> {
  const ofTenant = callback<OfTenant<Given>>("give a function of the tenant");
  return v.lazy((input) =>
    typeof input === "function" && !("unsafe" in input) ? ofTenant : schema,
  );
}

const ownerOption = v.pipe(
  text('name a team, such as "data-eng"'),
  v.check(
    (owner) => !/[^\s@]@[^\s@.]+\.\S|:\/\//.test(owner),
    'is a contact address, and every reader sees it; name a team such as "data-eng", and map the name to a notifier in the monitor\'s owners',
  ),
);

/** A zone that stays unset when it is left out. */
export const givenZoneOption = v.optional(v.unwrap(timeZoneOption));

/** A closing semicolon is customary, and would end the statement that this SQL is placed in. */
const sql = v.pipe(
  text("give SQL as text"),
  v.transform((value) => value.trim().replace(/;$/, "")),
);

const groupKey = v.pipe(
  v.custom<string | number>(
    (key) => typeof key === "string" || Number.isSafeInteger(key),
    fix('give the value as text, such as "eu"'),
  ),
  v.transform(String),
);

/** Which rows of a table are read, and how. They go into its origin as they are. */
export const rowOptions = {
  loadedAtColumn: v.optional(text('name a column such as "loaded_at"')),
  failedAt: v.optional(sql),
  clock: v.optional(v.literal("filter-only", fix('use "filter-only", or leave it out'))),
  where: v.optional(sql),
  tenantColumn: v.optional(text('name a column such as "tenant_id"')),
  tenantSetting: v.optional(
    v.custom<string>(
      (name) => typeof name === "string" && /^[a-z_]\w*(\.[a-z_]\w*)+$/i.test(name),
      fix('name the setting that your policies read, such as "app.tenant"'),
    ),
  ),
  by: v.optional(text('name one column, such as "region"')),
  expectGroups: v.optional(
    v.pipe(
      v.array(groupKey, fix('give a list such as ["eu", "us"]')),
      v.nonEmpty("is empty; list the groups, or leave it out"),
      v.maxLength(MAX_GROUPS, `has too many groups; the limit is ${MAX_GROUPS}`),
      v.transform((keys) => [...new Set(keys)]),
    ),
  ),
  minRows: v.optional(
    v.custom<number>(
      (rows) => Number.isInteger(rows) && Number(rows) >= 1 && Number(rows) <= MAX_MIN_ROWS,
      fix(`give a whole number from 1 to ${MAX_MIN_ROWS}, with no separators`),
    ),
  ),
};

/** An instance gives these to its sources under `defaults`. */
const defaultOptions = {
  sla: v.optional(v.unknown()),
  owner: v.nullish(ownerOption),
  timeZone: givenZoneOption,
};

/** An instance has these too, for the sources that leave them out. */
const placeOptions = {
  database: v.optional(orOfTenant<Database, Database | PromiseLike<Database>>(databaseOption)),
  replicas: v.optional(listOf(databaseOption)),
  cacheTtl: v.optional(duration({ allowZero: true })),
};

/** All that a source may take from its instance. */
export const inheritedOptions = {
  ...placeOptions,
  defaults: v.optional(strictOptions(defaultOptions), {}),
  logTable: v.optional(tableOption, "freshness_log"),
  tenantLogTable: v.optional(tableOption),
};

const sourceOptions = {
  ...defaultOptions,
  table: v.optional(orOfTenant<TableName, string | readonly string[]>(tableOption)),
  column: v.optional(text('name a column such as "updated_at", or "auto"')),
  expression: v.optional(sql),
  query: v.optional(sql),
  read: v.optional(callback<Read>("give a function that returns a timestamp")),
  ...rowOptions,
  perTenant: v.optional(trueOrFalse),
  dependsOn: v.optional(listOf(text('name a source, such as "payments"'))),
  syncedBy: v.optional(text('name one source, such as "sync"')),
  quietFor: v.nullish(v.lazy((input) => (input === "never" ? v.literal(input) : duration()))),
  whenEmpty: v.optional(v.literal("first-load", fix('use "first-load", or leave it out'))),
  label: v.optional(text("give the name that readers see")),
  runbook: v.optional(
    v.custom<string>(
      (url) => typeof url === "string" && /^https?:\/\/\S{1,2000}$/i.test(url) && URL.canParse(url),
      fix('give a URL such as "https://wiki.example.com/orders"'),
    ),
  ),
  ...placeOptions,
} satisfies Record<keyof SourceOptions, v.GenericSchema>;

export const sourceSchema = strictOptions(sourceOptions);

export const SOURCE_KEYS = Object.keys(sourceOptions);
