import { castToText } from "../database.js";
import { asText, enclose, exactText, flag, type Condition, type Select } from "./sql.js";
import { fromSql, isOneOf, timeSql, type Rows, type Table } from "./table.js";

// Standard SQL that reads the rows at most once or twice, whatever indexes there are.

function conditionsOf(table: Table, { tenants, filter }: Rows): Condition[] {
  const { tenantColumn, by, expectGroups } = table.origin;
  return [
    tenantColumn && isOneOf(table, tenantColumn, tenants),
    by && expectGroups && isOneOf(table, by, expectGroups),
    filter,
  ];
}

/** One MAX() to a SELECT, and converted outside it: either mistake would lose the index. */
function lastLoadedAt(table: Table, from: string): string | undefined {
  const { database, origin } = table;
  if (!origin.loadedAtColumn) return undefined;
  return `(SELECT ${asText(database, `max(${database.quote(origin.loadedAtColumn)})`)} ${from})`;
}

export function querySelect(table: Table): Select {
  const { database, origin } = table;
  const query = enclose(origin.value);
  const answer = database.asTable?.(query, "answer") ?? `(SELECT ${query} AS answer)`;
  return {
    fields: { asOf: asText(database, "answer"), lastLoadedAt: lastLoadedAt(table, fromSql(table)) },
    from: `FROM ${answer} AS probe`,
  };
}

/** For one tenant or none, without groups. An index on the time answers it at once. */
export function newestSelect(table: Table, rows: Rows): Select {
  const { database, origin } = table;
  const { minRows } = origin;
  const conditions = conditionsOf(table, rows);
  const from = fromSql(table, ...conditions);
  const position = rows.withPosition ? database.rowOrder?.column : undefined;
  const fieldsOf = (time: string, place: string | undefined): Select["fields"] => ({
    asOf: asText(database, `max(${time})`),
    isText: flag(database.isText?.(`max(${time})`)),
    lastLoadedAt: lastLoadedAt(table, from),
    position: place && asText(database, `min(${place})`),
  });
  const time = timeSql(table);
  if (!minRows) return { fields: fieldsOf(time, position), from };

  const fields = fieldsOf("row_time", position && "row_position");
  const nth = `CASE WHEN count(*) = ${minRows} THEN min(row_time) ELSE NULL END`;
  const newestRows = `SELECT ${time} AS row_time${position ? `, ${position} AS row_position` : ""}
    ${fromSql(table, ...conditions, `${time} IS NOT NULL`)} ORDER BY row_time DESC LIMIT ${minRows}`;
  return {
    fields: { ...fields, newest: fields.asOf, asOf: asText(database, nth) },
    from: `FROM (${newestRows}) AS newest_rows`,
  };
}

function listOf(columns: Record<string, Condition>): string {
  const given = Object.entries(columns).filter(([, sql]) => sql);
  return given.map(([alias, sql]) => `${sql} AS ${alias}`).join(", ");
}

/** A row for each tenant and group, up to `mostRows`. */
export function groupedSelect(table: Table, rows: Rows, mostRows: number): Select {
  const { database, origin } = table;
  const { minRows, expectGroups } = origin;
  const quote = (name: string | undefined): string | undefined => name && database.quote(name);
  const from = fromSql(table, ...conditionsOf(table, rows));
  let columns = {
    tenant: quote(rows.tenants.length > 1 ? origin.tenantColumn : undefined),
    group: quote(origin.by),
    time: timeSql(table),
    loadedAt: quote(origin.loadedAtColumn),
    position: rows.withPosition ? database.rowOrder?.column : undefined,
  };
  const keysOf = ({ tenant, group }: typeof columns): string =>
    [
      tenant && exactText(database, tenant),
      group && expectGroups ? exactText(database, group) : group,
    ]
      .filter(Boolean)
      .join(", ");

  let source = from;
  let nth = minRows ? database.nthGreatest?.(columns.time, minRows) : undefined;
  if (minRows && !nth) {
    const order = `CASE WHEN ${columns.time} IS NULL THEN 1 ELSE 0 END, ${columns.time} DESC`;
    const aliased = Object.entries(columns).filter(([, sql]) => sql);
    const list = listOf({
      ...Object.fromEntries(aliased.map(([name, sql]) => [`row_${name}`, sql])),
      row_rank: `row_number() OVER (PARTITION BY ${keysOf(columns)} ORDER BY ${order})`,
    });
    source = `FROM (SELECT ${list} ${from}) AS ranked`;
    columns = { ...columns, ...Object.fromEntries(aliased.map(([name]) => [name, `row_${name}`])) };
    nth = `max(CASE WHEN row_rank = ${minRows} THEN row_time END)`;
  }

  const { tenant, group, time, loadedAt, position } = columns;
  const list = listOf({
    part_tenant: tenant && `min(${castToText(database, tenant)})`,
    // The bare column lets MySQL skip through an index.
    part_group: group && expectGroups ? `min(${castToText(database, group)})` : group,
    part_newest: `max(${time})`,
    part_nth: nth,
    part_loaded_at: loadedAt && `max(${loadedAt})`,
    part_position: position && `min(${position})`,
  });
  return {
    fields: {
      tenant: tenant && "part_tenant",
      group: group && castToText(database, "part_group"),
      asOf: asText(database, nth ? "part_nth" : "part_newest"),
      newest: nth && asText(database, "part_newest"),
      lastLoadedAt: loadedAt && asText(database, "part_loaded_at"),
      position: position && asText(database, "part_position"),
      isText: flag(database.isText?.("part_newest")),
    },
    from: `FROM (SELECT ${list} ${source} GROUP BY ${keysOf(columns)} LIMIT ${mostRows}) AS parts`,
  };
}

/** How many groups the first `mostRows` rows have. */
export function groupSampleSql(table: Table, by: string, mostRows: number): string {
  const sample = `SELECT ${table.database.quote(by)} AS row_group ${fromSql(table)} LIMIT ${mostRows}`;
  return `SELECT count(DISTINCT row_group) FROM (${sample}) AS first_rows`;
}
