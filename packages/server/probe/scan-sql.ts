import { castToText } from "../database.js";
import { asText, enclose, exactText, flag, type Condition } from "./sql.js";
import type { Select } from "./statement.js";
import {
  fromNewestTime,
  fromSql,
  hasIndex,
  isOneOf,
  keySql,
  MAX_COUNTED_ROWS,
  newestPart,
  newestRows,
  timeSql,
  type Rows,
  type Table,
} from "./table.js";

// Standard SQL that reads the rows a few times at most, whatever indexes there are.

function conditionsOf(table: Table, { tenants, filter, recent }: Rows): Condition[] {
  const { tenantColumn, by, expectGroups } = table.origin;
  return [
    tenantColumn && isOneOf(table, tenantColumn, tenants),
    by && expectGroups && isOneOf(table, by, expectGroups),
    filter,
    recent,
  ];
}

/** One MAX() to a SELECT, and converted outside it: either mistake would lose the index. */
function lastLoadedAt(table: Table, tenants: Rows["tenants"] = []): string | undefined {
  const { database, origin } = table;
  if (!origin.loadedAtColumn) return undefined;
  const loadedAt = `max(${database.quote(origin.loadedAtColumn)})`;
  return `(SELECT ${asText(database, loadedAt)} ${fromSql(table, ...conditionsOf(table, { tenants }))})`;
}

export function querySelect(table: Table): Select {
  const { database, origin } = table;
  const query = enclose(origin.value);
  const answer = database.asTable?.(query, "answer") ?? `(SELECT ${query} AS answer)`;
  return {
    fields: { asOf: asText(database, "answer"), lastLoadedAt: lastLoadedAt(table) },
    from: `FROM ${answer} AS probe`,
  };
}

/** How to select the newest time, and the number of rows that have it. */
function newestOf(
  table: Table,
  conditions: Condition[],
  { recent, isHopeful }: Rows,
): { newest: string; count: string; from: string } {
  const { database } = table;
  const time = timeSql(table);
  if (recent || isHopeful || database.columnar) {
    // Only a branch in brackets can have its own limit. A further subquery takes long to plan.
    return database.planApart
      ? { newest: "row_time", count: "count(*)", from: fromNewestTime(table, ...conditions) }
      : {
          newest: "part_newest",
          count: "part_count",
          from: `FROM ${newestPart(table, ...conditions)}`,
        };
  }
  // A row store reads a whole table twice sooner than it sorts it. The subquery is on the left, and
  // so first: a time that is the clock has moved on by the right.
  const isNewest = `(SELECT max(${time}) ${fromSql(table, ...conditions)}) <= ${time}`;
  const from = `FROM ${newestRows(table, MAX_COUNTED_ROWS, ...conditions, isNewest)}`;
  return { newest: "max(row_time)", count: "count(*)", from };
}

/** For one tenant or none, without groups. An index on the time answers it at once. */
export function newestSelect(table: Table, rows: Rows): Select {
  const { database, origin } = table;
  const { minRows } = origin;
  const conditions = conditionsOf(table, rows);
  const { newest, count, from } = newestOf(table, conditions, rows);
  const time = minRows ? "max(row_time)" : newest;
  const fields = {
    asOf: asText(database, time),
    count: castToText(database, minRows ? `(SELECT ${count} ${from})` : count),
    isText: flag(database.isText?.(time)),
    lastLoadedAt: lastLoadedAt(table, rows.tenants),
  };
  if (!minRows) return { fields, from };

  const nth = `CASE WHEN count(*) = ${minRows} THEN min(row_time) ELSE NULL END`;
  return {
    fields: { ...fields, newest: fields.asOf, asOf: asText(database, nth) },
    from: `FROM ${newestRows(table, minRows, ...conditions, `${timeSql(table)} IS NOT NULL`)}`,
  };
}

/**
 * Whether a scan counts all the rows of each tenant or group, in place of those at the newest time.
 * That needs no window, but holds only if every check of the source reads every row.
 */
export function countsAllRows({ database, origin }: Table): boolean {
  const { by, expectGroups, tenantColumn } = origin;
  return Boolean((by && !expectGroups) || (database.nthGreatest && (by ?? tenantColumn)));
}

function listOf(columns: Record<string, Condition>): string {
  const given = Object.entries(columns).filter(([, sql]) => sql);
  return given.map(([alias, sql]) => `${sql} AS ${alias}`).join(", ");
}

/** A row for each tenant and group, up to `mostRows`. */
export function groupedSelect(table: Table, rows: Rows, mostRows: number): Select {
  const { database, origin, column } = table;
  const { minRows, expectGroups, by, tenantColumn } = origin;
  const quote = (name: string | undefined): string | undefined => name && database.quote(name);
  const keysOf = (tenant: Condition, group: Condition): string =>
    [
      tenant && exactText(database, tenant),
      group && expectGroups ? exactText(database, group) : group,
    ]
      .filter(Boolean)
      .join(", ");
  let [tenant, group] = [quote(tenantColumn), by && keySql(table, by)];
  let [time, loadedAt] = [timeSql(table), quote(origin.loadedAtColumn)];
  let from = fromSql(table, ...conditionsOf(table, rows));
  let nth = minRows ? database.nthGreatest?.(time, minRows) : undefined;
  let count = "count(*)";

  if (!countsAllRows(table) || (minRows && !nth)) {
    const partition = `PARTITION BY ${keysOf(tenant, group)}`;
    const order = `ORDER BY CASE WHEN ${time} IS NULL THEN 1 ELSE 0 END, ${time} DESC`;
    const newest = database.maxOver?.(time, partition) ?? `max(${time}) OVER (${partition})`;
    const list = listOf({
      row_tenant: tenant,
      row_group: group,
      row_time: time,
      row_loaded_at: loadedAt,
      row_rank: minRows !== undefined && `row_number() OVER (${partition} ${order})`,
      row_newest: !countsAllRows(table) && newest,
    });
    from = `FROM (SELECT ${list} ${from}) AS ranked`;
    [tenant, group] = [tenant && "row_tenant", group && "row_group"];
    [time, loadedAt] = ["row_time", loadedAt && "row_loaded_at"];
    if (minRows) nth = `max(CASE WHEN row_rank = ${minRows} THEN row_time END)`;
    if (!countsAllRows(table)) count = "count(CASE WHEN row_time = row_newest THEN 1 END)";
  }
  // MySQL skips through an index from group to group, unless it has to count their rows.
  const isSkipping =
    database.seeking === "union" &&
    group === quote(by) &&
    !tenant &&
    column &&
    hasIndex(table, by, column);
  const atNewest = `(SELECT count(*) ${fromSql(table, `${group} <=> part_group`, `${time} = part_newest`)})`;
  const list = listOf({
    part_tenant: tenant && `min(${castToText(database, tenant)})`,
    part_group: group && expectGroups ? `min(${castToText(database, group)})` : group,
    part_newest: `max(${time})`,
    part_nth: nth,
    part_count: !isSkipping && count,
    part_loaded_at: loadedAt && `max(${loadedAt})`,
  });
  return {
    fields: {
      tenant: tenant && "part_tenant",
      group: group && castToText(database, "part_group"),
      asOf: asText(database, nth ? "part_nth" : "part_newest"),
      newest: nth && asText(database, "part_newest"),
      count: castToText(database, isSkipping ? atNewest : "part_count"),
      lastLoadedAt: loadedAt && asText(database, "part_loaded_at"),
      isText: flag(database.isText?.("part_newest")),
    },
    from: `FROM (SELECT ${list} ${from} GROUP BY ${keysOf(tenant, group)} LIMIT ${mostRows}) AS parts`,
  };
}

/** The last failed run of each tenant, or of all rows. The source's `where` would leave it out. */
export function failureSelect(table: Table, failedAt: string, { tenants }: Rows): Select {
  const { database, origin } = table;
  const { tenantColumn } = origin;
  const tenant = tenantColumn && database.quote(tenantColumn);
  const ofTenants = tenantColumn && isOneOf(table, tenantColumn, tenants);
  const from = fromSql({ ...table, origin: { ...origin, where: undefined } }, ofTenants);
  return {
    fields: {
      tenant: tenant && `min(${castToText(database, tenant)})`,
      failedAt: asText(database, `max(${enclose(failedAt)})`),
    },
    from: tenant ? `${from} GROUP BY ${exactText(database, tenant)}` : from,
  };
}
