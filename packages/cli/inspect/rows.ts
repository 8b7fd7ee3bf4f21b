import type { Source } from "../../server/observer.js";
import {
  databaseFor,
  enclose,
  isAuto,
  tableFor,
  type TableOrigin,
} from "../../server/probe/index.js";
import { castToText } from "../../server/database.js";
import type { Sample, TimeColumn } from "./sample.js";
import { InspectedTable } from "./table.js";

/** The rows that a source reads. */
export interface InspectedRows {
  table: InspectedTable;
  /** Unset where `auto` finds no column. */
  time: TimeColumn | undefined;
  /** Of the tenant's rows alone, for a source that is per tenant. */
  sample(time: TimeColumn, isIndexed: boolean): Promise<Sample>;
}

function timeOf(
  table: InspectedTable,
  source: Source,
  origin: TableOrigin,
): TimeColumn | undefined {
  const { value, where } = origin;
  const timeZone = source.timeZone ?? "UTC";
  // An expression that is only a name, as dbt's often is, is a column like any other.
  const column = isAuto(origin) ? table.timeColumns[0] : table.column(value);
  if (column) return { ...table.timeIn(column, timeZone), where };
  return origin.kind === "expression" ? { sql: enclose(value), where, timeZone } : undefined;
}

/** Undefined where only a tenant could say which table it is. */
export async function inspectRows(
  source: Source,
  origin: TableOrigin,
  tenant: string | null,
): Promise<InspectedRows | undefined> {
  const needsTenant = typeof origin.database === "function" || typeof origin.table === "function";
  if (needsTenant && tenant === null) return undefined;
  const database = await databaseFor(origin.database, tenant);
  const name = tableFor(origin.table, tenant, database);
  const table = await InspectedTable.open(database, name);

  function ownRows({ where }: TimeColumn): string | undefined {
    const column = origin.tenantColumn && table.column(origin.tenantColumn);
    if (!column || tenant === null) return where;
    const stored = database.quote(column.name);
    const filter =
      column.kind === "number" && /^-?\d+$/.test(tenant)
        ? `${stored} = ${tenant}`
        : `${column.kind === "text" ? stored : castToText(database, stored)} = ${database.literal(tenant)}`;
    return where ? `${enclose(where)} AND ${filter}` : filter;
  }

  const { tenantSetting } = origin;
  const asTenant = (sql: string): string =>
    (tenantSetting &&
      tenant !== null &&
      database.rowSecurity?.withSetting(tenantSetting, tenant, sql)) ||
    sql;

  return {
    table,
    time: timeOf(table, source, origin),
    sample: (time, isIndexed) =>
      table.sample({ ...time, where: ownRows(time) }, isIndexed, asTenant),
  };
}
