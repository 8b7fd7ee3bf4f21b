import type { ColumnInfo, LogEntry, LogWriter, RunQuery } from "../server/database.js";
import { kindOf, type Kinds } from "./catalog.js";

/** An engine's column types. */
interface LogTypes {
  name: string;
  /** Default: as `name`. */
  tenant?: string;
  loadedAt: string;
  asOf: string;
  hasKey: boolean;
}

export function logCreators(types: LogTypes): Pick<LogWriter, "create" | "createForTenants"> {
  const { name, tenant = name, loadedAt, asOf, hasKey } = types;
  const create =
    (keys: Record<string, string>): LogWriter["create"] =>
    (run, table) => {
      const columns = Object.entries({ ...keys, updated_at: loadedAt, newest_record_ts: asOf });
      const key = hasKey ? `, PRIMARY KEY (${Object.keys(keys).join(", ")})` : "";
      const list = columns.map((column) => column.join(" ")).join(", ");
      return run(`CREATE TABLE IF NOT EXISTS ${table} (${list}${key})`);
    };
  return {
    create: create({ table_name: name }),
    createForTenants: create({ table_name: name, tenant }),
  };
}

/** A log entry's values as SQL. */
export interface LogValues extends LogEntry {
  /** The columns that name its row. */
  key: string;
  columns: string;
  /** A value for each of `columns`. */
  row: string;
}

/** `2026-06-15T14:00:00.000+02:00` as its own clock shows it: `2026-06-15 14:00:00.000`. */
export function wallClock(time: string): string {
  return time.replace("T", " ").replace(/(Z|[+-]\d\d:\d\d)$/, "");
}

/** Writes each of an entry's values as SQL. `time` is told which column the value is for. */
export function logValues(
  { name, tenant, asOf, loadedAt, keepUntil }: LogEntry,
  literal: (text: string) => string,
  time: (value: string, column: string) => string = literal,
): LogValues {
  const values = {
    name: literal(name),
    tenant: tenant && literal(tenant),
    asOf: time(asOf, "newest_record_ts"),
    loadedAt: time(loadedAt, "updated_at"),
    keepUntil: keepUntil && time(keepUntil, "newest_record_ts"),
  };
  const key = tenant ? "table_name, tenant" : "table_name";
  const row = [values.name, values.tenant, values.loadedAt, values.asOf].filter(Boolean).join(", ");
  return { ...values, key, columns: `(${key}, updated_at, newest_record_ts)`, row };
}

/** A condition that holds for an entry's row. `prefix` goes before each column's name. */
export function isRowOf({ name, tenant }: LogValues, prefix = ""): string {
  return `${prefix}table_name = ${name}${tenant ? ` AND ${prefix}tenant = ${tenant}` : ""}`;
}

/** For engines that would misread an offset in a column without a zone: what each column is. */
export async function describeLog(
  run: RunQuery,
  table: string,
  kinds: Kinds,
): Promise<(column: string) => { kind: ColumnInfo["kind"]; type: string }> {
  const rows = await run(`DESCRIBE ${table}`);
  return (column) => {
    // For a missing column any type will do: the write fails with the engine's own message.
    const type = String(
      rows.find(([name]) => String(name).toLowerCase() === column)?.[1] ?? "date",
    );
    return { kind: kindOf(type, kinds), type };
  };
}

/** The time that the log holds after a write: the stored one only after a backfill. */
export function newestOf(stored: string, { asOf, keepUntil }: LogValues): string {
  if (keepUntil === null) return asOf;
  return `CASE WHEN ${stored} BETWEEN ${asOf} AND ${keepUntil} THEN ${stored} ELSE ${asOf} END`;
}

/** The stored time, as `upsertOnConflict` names it. */
export const STORED = "log.newest_record_ts";

export function upsertOnConflict(
  table: string,
  values: LogValues,
  newest = newestOf(STORED, values),
): string {
  return `INSERT INTO ${table} AS log ${values.columns} VALUES (${values.row})
    ON CONFLICT (${values.key}) DO UPDATE SET updated_at = excluded.updated_at, newest_record_ts = ${newest}`;
}

/** The write for engines that enforce no key. A default collation must not join two tenants. */
export function mergeInto(
  table: string,
  values: LogValues,
  exactText = (sql: string): string => sql,
): string {
  const isTenant = values.tenant ? ` AND ${exactText("log.tenant")} = ${values.tenant}` : "";
  return `MERGE INTO ${table} log USING (SELECT ${values.name} AS name) latest
    ON log.table_name = latest.name AND ${isRowOf(values, "log.")}${isTenant}
    WHEN MATCHED THEN UPDATE SET updated_at = ${values.loadedAt},
      newest_record_ts = ${newestOf(STORED, values)}
    WHEN NOT MATCHED THEN INSERT ${values.columns} VALUES (${values.row})`;
}

/** As much of a time as a column of this kind holds. */
export function timeFor(time: string, kind: ColumnInfo["kind"]): string {
  if (kind === "instant" || kind === "text") return time;
  return kind === "date" ? time.slice(0, 10) : wallClock(time);
}
