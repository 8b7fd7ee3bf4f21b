import type * as v from "valibot";
import type { Database, TableName } from "../database.js";
import type { parseSla, Sla } from "../sla/sla.js";
import { parseSourceOptions, type ParsedSourceOptions } from "./combinations.js";
import { ConfigError, type OptionPath } from "./options.js";
import {
  rowOptions,
  splitTable,
  type DatabaseOption,
  type inheritedOptions,
  type OfTenant,
  type Read,
} from "./source-options.js";

type RowOptions = v.InferOutput<v.ObjectSchema<typeof rowOptions, undefined>>;

export interface TableOrigin extends RowOptions {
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

/** An instance's options, with its default limit and the parser that its sources share. */
export type Inherited = v.InferOutput<v.ObjectSchema<typeof inheritedOptions, undefined>> & {
  defaultSla: Sla | undefined;
  parseSla: typeof parseSla;
};

const ROW_KEYS = Object.keys(rowOptions) as (keyof RowOptions)[];

function originOf(id: string, options: ParsedSourceOptions, inherited: Inherited): Origin {
  const { kind, read, column, expression, query, table = splitTable(id), database } = options;
  if (read) return { kind: "read", read };
  if (!database) {
    const advice = "is missing; set database: postgres(pool), or give the source a read";
    throw new ConfigError(["sources", id, "database"], advice, "no-database");
  }
  const isOfTenant = typeof database === "function";
  const replicas = options.replicas ?? (isOfTenant ? [] : (database.replicas ?? []));
  if (replicas.length > 0 && isOfTenant) {
    const advice = "cannot go with a database for each tenant; have that function give the replica";
    throw new ConfigError(["sources", id, "replicas"], advice);
  }
  const value = column ?? expression ?? query;
  if (value === undefined || kind === "log" || kind === "read") {
    const { logTable, tenantLogTable = logTable.with(-1, "freshness_tenant_log") } = inherited;
    const hasTenantRows = options.perTenant === true;
    const log = hasTenantRows ? tenantLogTable : logTable;
    const name = [table].flat().join(".");
    return { kind: "log", database, replicas, table: log, value: name, hasTenantRows };
  }
  if (options.tenantSetting && !isOfTenant && !database.rowSecurity) {
    const advice = `needs row-level security, which this ${database.engine} engine cannot set; use tenantColumn`;
    throw new ConfigError(["sources", id, "tenantSetting"], advice);
  }
  const rows: RowOptions = Object.fromEntries(ROW_KEYS.map((key) => [key, options[key]]));
  return { kind, database, replicas, table, value, ...rows };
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

export function parseSource(id: string, option: unknown, inherited: Inherited): Source {
  const path = ["sources", id];
  const own = parseSourceOptions(option, path);
  const { defaults, defaultSla, parseSla } = inherited;
  const { owner = defaults.owner, database = inherited.database } = own;
  const sla = own.sla === undefined ? defaultSla : parseSla(own.sla, [...path, "sla"]);
  if (!sla) {
    const advice = 'say how old the data may be, such as "2h", or "none" for reference data';
    throw new ConfigError([...path, "sla"], `is missing; ${advice}`);
  }
  // The instance's replicas are copies of the instance's database, and of no other.
  const replicas =
    own.replicas ?? (database === inherited.database ? inherited.replicas : undefined);
  const origin = originOf(id, { ...own, database, replicas }, inherited);
  const quietForMs = typeof own.quietFor === "number" ? own.quietFor : Infinity;
  return {
    id,
    label: own.label ?? id,
    owner: owner ?? null,
    runbook: own.runbook ?? null,
    timeZone: own.timeZone ?? defaults.timeZone ?? null,
    cacheTtlMs: own.cacheTtl ?? inherited.cacheTtl ?? null,
    sla,
    origin,
    isPerTenant: isPerTenant(origin, own.perTenant, path),
    dependsOn: own.dependsOn ?? [],
    sync: own.quietFor === undefined ? null : { by: own.syncedBy ?? null, quietForMs },
    namesReplicas: replicas !== undefined,
    awaitsFirstLoad: own.whenEmpty === "first-load",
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
