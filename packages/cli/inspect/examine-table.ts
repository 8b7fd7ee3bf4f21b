import { suggest } from "../../server/config/options.js";
import { castToText, type ColumnInfo } from "../../server/database.js";
import { describeError } from "../../server/errors.js";
import type { Diagnosis, Source } from "../../server/observer.js";
import {
  columnNamed,
  databaseFor,
  enclose,
  isAuto,
  rankTimeColumns,
  tableFor,
  type TableOrigin,
} from "../../server/probe/index.js";
import { yamlText } from "../config/yaml-text.js";
import { adviceFromRows, type Advice } from "./advice.js";
import { findNoIndex } from "./indexes.js";
import { sampleTimes, type Sample, type TimeColumn } from "./sample.js";
import { openTable, policyColumnsOf, tablesUnderView, type InspectedTable } from "./table.js";

export interface Examination {
  advice: Advice[];
  /** What is worth knowing, and needs no fix. */
  notes?: string[] | undefined;
  /** Why the source's rows were not looked at, where they should have been. */
  skipped?: string | undefined;
}

export interface Examined {
  source: Source;
  tenant: string | null;
  /** What its check found. A per-tenant source with no tenant had none. */
  problem: Diagnosis | null;
  nowMs: number;
}

export const NO_TENANT = "it is per tenant; name one with --tenant";

const HIDDEN_ROWS: Advice = {
  kind: "row-security",
  problem: "Row-level security applies to this role, and it sees no row of the table.",
  fix: "Set tenantSetting to the setting that the policy reads, or connect as a role whose policy shows the rows.",
};

function findWrongName({ columns }: InspectedTable, origin: TableOrigin): Advice | undefined {
  const { kind, value, loadedAtColumn, tenantColumn, by } = origin;
  const column = kind === "column" && value !== "auto" ? value : undefined;
  const named = Object.entries({ column, loadedAtColumn, tenantColumn, by });
  const [option, name] = named.find(([, given]) => given && !columnNamed(columns, given)) ?? [];
  if (!name) return undefined;
  const names = columns.map((each) => each.name);
  const fix = `Correct ${option}: ${suggest(name, names)}`;
  return { kind: "unreadable", problem: `The table has no column ${name}.`, fix };
}

/** Undefined where `auto` finds no column. */
function timeOf(
  table: InspectedTable,
  origin: TableOrigin,
  timeZone: string,
): TimeColumn | undefined {
  const { kind, value, where } = origin;
  // An expression that is only a name, as dbt's often is, is a column like any other.
  const column = isAuto(origin)
    ? rankTimeColumns(table.columns, where)[0]
    : columnNamed(table.columns, value);
  if (column) return { sql: table.database.quote(column.name), column, where, timeZone };
  return kind === "expression" ? { sql: enclose(value), where, timeZone } : undefined;
}

/** The source's own filter, narrowed to a tenant's rows. */
function filterOf(
  { database, columns }: InspectedTable,
  { where, tenantColumn }: TableOrigin,
  tenant: string | null,
): string | undefined {
  const column = tenantColumn && columnNamed(columns, tenantColumn);
  if (!column || tenant === null) return where;
  const stored = database.quote(column.name);
  const filter =
    column.kind === "number" && /^-?\d+$/.test(tenant)
      ? `${stored} = ${tenant}`
      : `${column.kind === "text" ? stored : castToText(database, stored)} = ${database.literal(tenant)}`;
  return where ? `${enclose(where)} AND ${filter}` : filter;
}

export async function examineTable(origin: TableOrigin, examined: Examined): Promise<Examination> {
  const { source, tenant, problem, nowMs } = examined;
  const { tenantColumn, tenantSetting, by, loadedAtColumn } = origin;
  const needsTenant = typeof origin.database === "function" || typeof origin.table === "function";
  if (needsTenant && tenant === null) return { advice: [], skipped: NO_TENANT };
  const database = await databaseFor(origin.database, tenant);
  const table = await openTable(database, tableFor(origin.table, tenant, database));
  if (table.columns.length === 0) return { advice: [] };
  const wrongName = findWrongName(table, origin);
  const time = timeOf(table, origin, source.timeZone ?? "UTC");
  if (wrongName || !time) return { advice: wrongName ? [wrongName] : [] };

  const columnsNamed = (...names: (string | undefined)[]): ColumnInfo[] => [
    ...new Set(names.flatMap((name) => (name && columnNamed(table.columns, name)) || [])),
  ];
  const policyColumns = await policyColumnsOf(table);
  // Of several columns in a policy, none can be told to be the tenant's.
  const inPolicy = tenantSetting && policyColumns?.length === 1 ? policyColumns[0] : undefined;
  // The tenant, then the group, then the time: each one's newest rows are then adjacent.
  const key = columnsNamed(tenantColumn ?? inPolicy, by);
  const noIndex = await findNoIndex(table, origin, key, time.column);
  // The last load is looked up for each tenant, and not for each group.
  const [loadedAt] = key.length > 0 ? columnsNamed(loadedAtColumn) : [];
  const tenantKey = columnsNamed(tenantColumn ?? inPolicy);
  const indexes = [...noIndex, ...(await findNoIndex(table, origin, tenantKey, loadedAt))];
  if (source.isPerTenant && tenant === null) return { advice: indexes, skipped: NO_TENANT };
  if (problem?.reason === "no-rows" && policyColumns && !tenantSetting) {
    return { advice: [HIDDEN_ROWS, ...indexes] };
  }

  const isTenantIndexed = key.length === 1 && !by && noIndex.length === 0;
  const sample = await sampleTimes(
    table,
    { ...time, where: filterOf(table, origin, tenant) },
    {
      nowMs,
      isIndexed:
        time.column?.indexed === true || (isTenantIndexed && time.column?.indexed === false),
      setting: tenantSetting && tenant !== null ? [tenantSetting, tenant] : undefined,
    },
  ).catch((error: unknown): Sample => ({ times: [], skipped: describeError(error) }));
  if (sample.skipped) return { advice: indexes, skipped: sample.skipped };

  const advice = adviceFromRows({ database, time, sampled: sample.times, nowMs }, source);
  const notes: string[] = [];
  if (sample.oldEvents && time.column) {
    const { column, text } = sample.oldEvents;
    const lag = `${time.column.name} says when rows were loaded, and ${text}.`;
    const fix = `To judge the data, set  column: ${yamlText(column)}  or, to judge the loads,  column: ${yamlText(time.column.name)}`;
    // Whoever named the load time has chosen it, and is only told. `auto` chose without asking.
    if (isAuto(origin)) advice.push({ kind: "old-events", problem: lag, fix });
    else notes.push(lag);
  }
  const under = (await tablesUnderView(table)).map((name) => name.join("."));
  if (under.length > 1) {
    const risk = "and can be fresh while one of them has stopped. To see that, make each a source.";
    notes.push(`This view reads ${under.join(", ")}, ${risk}`);
  }
  return { notes, advice: [...advice, ...indexes] };
}
