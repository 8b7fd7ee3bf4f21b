import type { Database, TableName } from "../database.js";
import type { parseSla, Sla } from "../sla/sla.js";
import { parseSourceOptions, type ParsedSourceOptions } from "./combinations.js";
import { ConfigError, type OptionPath } from "./options.js";
import { splitTable, type DatabaseOption, type OfTenant, type Read } from "./source-options.js";

export interface TableOrigin extends Pick<
  ParsedSourceOptions,
  | "where"
  | "loadedAtColumn"
  | "tenantColumn"
  | "tenantSetting"
  | "by"
  | "expectGroups"
  | "minRows"
  | "failedAt"
  | "clock"
> {
  kind: "column" | "expression" | "query";
  database: DatabaseOption;
  /** The copies that checks read in place of `database`, if there are any. */
  replicas: readonly Database[];
  table: TableName | OfTenant<string | readonly string[]>;
  /** The column's name, or the developer's SQL. */
  value: string;
}

export interface LogOrigin {
  kind: "log";
  database: DatabaseOption;
  replicas: readonly Database[];
  /** The log table. */
  table: TableName;
  /** The row's `table_name`. */
  value: string;
  /** Whether `table` is the tenant log, which has a row for each tenant. */
  hasTenantRows: boolean;
}

export type Origin = TableOrigin | LogOrigin | { kind: "read"; read: Read };

/** What to read, and how old it may be. It holds no state: that is in the registry's entries. */
export interface Source {
  id: string;
  label: string;
  owner: string | null;
  /** For operators. It is in no snapshot. */
  runbook: string | null;
  /** Null where none was given. */
  timeZone: string | null;
  /** Null where none was given, so that checks are paced by their cost. */
  cacheTtlMs: number | null;
  sla: Sla;
  origin: Origin;
  isPerTenant: boolean;
  dependsOn: readonly string[];
  /** `by` is the id of the source whose `asOf` is the last sync; null for its own last load. */
  sync: { by: string | null; quietForMs: number } | null;
  /** Stands for the source that `syncedBy` names, since this one's readings rest on that too. */
  syncDefinition?: string;
  /** Whether `replicas` was given, if only as an empty list: the user's word on what charts read. */
  namesReplicas: boolean;
  /** Calm until it is first seen with rows. */
  awaitsFirstLoad: boolean;
  /** Whether another source depends on it. */
  isUpstream: boolean;
  /** The dashboards that show it, with the SLA that each holds it to. */
  dashboards: [name: string, Sla][];
  /** Every SLA that it is held to, once each, its own first. */
  slas: Sla[];
}

export interface SourceDefaults {
  sla: Sla | undefined;
  owner: string | null | undefined;
  timeZone: string | undefined;
  database: DatabaseOption | undefined;
  replicas: readonly Database[] | undefined;
  logTable: TableName;
  tenantLogTable: TableName;
  cacheTtlMs: number | undefined;
  parseSla: typeof parseSla;
}

/** The instance's replicas are copies of the instance's database, and of no other. */
function replicasOf(
  { replicas, database }: ParsedSourceOptions,
  defaults: SourceDefaults,
): readonly Database[] | undefined {
  return replicas ?? (!database || database === defaults.database ? defaults.replicas : undefined);
}

function originOf(id: string, options: ParsedSourceOptions, defaults: SourceDefaults): Origin {
  const { kind, read, column, expression, query, table = splitTable(id) } = options;
  if (read) return { kind: "read", read };
  const { database = defaults.database } = options;
  if (!database) {
    const advice = "is missing; set database: postgres(pool), or give the source a read";
    throw new ConfigError(["sources", id, "database"], advice, "no-database");
  }
  const replicas =
    replicasOf(options, defaults) ??
    (typeof database === "function" ? [] : (database.replicas ?? []));
  if (replicas.length > 0 && typeof database === "function") {
    const advice = "cannot go with a database for each tenant; have that function give the replica";
    throw new ConfigError(["sources", id, "replicas"], advice);
  }
  const value = column ?? expression ?? query;
  if (value === undefined || kind === "log" || kind === "read") {
    const hasTenantRows = options.perTenant === true;
    const log = hasTenantRows ? defaults.tenantLogTable : defaults.logTable;
    const name = [table].flat().join(".");
    return { kind: "log", database, replicas, table: log, value: name, hasTenantRows };
  }
  const { where, loadedAtColumn, tenantColumn, tenantSetting, by, expectGroups, minRows } = options;
  if (tenantSetting && typeof database !== "function" && !database.rowSecurity) {
    const advice = `needs row-level security, which this ${database.engine} engine cannot set; use tenantColumn`;
    throw new ConfigError(["sources", id, "tenantSetting"], advice);
  }
  const rows = { where, tenantColumn, tenantSetting, by, expectGroups, minRows };
  const { failedAt, clock } = options;
  return { kind, database, replicas, table, value, loadedAtColumn, failedAt, clock, ...rows };
}

function isPerTenant(origin: Origin, perTenant: boolean | undefined, path: OptionPath): boolean {
  if (origin.kind === "read") return perTenant === true;
  const separatesTenants =
    typeof origin.database === "function" ||
    (origin.kind === "log"
      ? origin.hasTenantRows
      : Boolean(origin.tenantColumn ?? origin.tenantSetting) || typeof origin.table === "function");
  if (perTenant === undefined || perTenant === separatesTenants) return separatesTenants;
  const advice = perTenant
    ? "does not say which rows are a tenant's; use tenantColumn or tenantSetting"
    : "cannot be false for a source that reads each tenant's own rows; drop it";
  throw new ConfigError([...path, "perTenant"], advice);
}

export function parseSource(id: string, option: unknown, defaults: SourceDefaults): Source {
  const path = ["sources", id];
  const options = parseSourceOptions(option, path);
  const sla =
    options.sla === undefined ? defaults.sla : defaults.parseSla(options.sla, [...path, "sla"]);
  if (!sla) {
    const advice = 'say how old the data may be, such as "2h", or "none" for reference data';
    throw new ConfigError([...path, "sla"], `is missing; ${advice}`);
  }
  const origin = originOf(id, options, defaults);
  const { owner = defaults.owner, syncedBy = null, quietFor } = options;
  return {
    id,
    label: options.label ?? id,
    owner: owner ?? null,
    runbook: options.runbook ?? null,
    timeZone: options.timeZone ?? defaults.timeZone ?? null,
    cacheTtlMs: options.cacheTtl ?? defaults.cacheTtlMs ?? null,
    sla,
    origin,
    isPerTenant: isPerTenant(origin, options.perTenant, path),
    dependsOn: options.dependsOn ?? [],
    sync: quietFor === undefined ? null : { by: syncedBy, quietForMs: quietFor },
    namesReplicas: replicasOf(options, defaults) !== undefined,
    awaitsFirstLoad: options.whenEmpty === "first-load",
    isUpstream: false,
    dashboards: [],
    slas: [sla],
  };
}

/**
 * All that decides a source's readings and can be compared as text: not its limit or its names, nor
 * which database or function it is given.
 */
export function definitionOf(source: Source): string {
  const { origin, timeZone, isPerTenant, dependsOn, sync, syncDefinition = null } = source;
  const parts = [origin, timeZone, isPerTenant, dependsOn, ...(sync ? [syncDefinition] : [])];
  return JSON.stringify(parts, (key, value: unknown) => {
    if (key === "read" || typeof value === "function") return "function";
    if (key === "replicas") return (value as unknown[]).length || undefined;
    return key === "database" ? (value as { engine: string }).engine : value;
  });
}
