import { castToText, quoteTable, type Database } from "../database.js";
import { asText, exactText, flag, type Condition } from "./sql.js";
import type { Select } from "./statement.js";
import {
  columnNamed,
  fromSql,
  hasIndex,
  indexOn,
  isOneOf,
  keyLiteral,
  MAX_COUNTED_ROWS,
  newestPart,
  newestRows,
  timeSql,
  unestimated,
  type Rows,
  type Table,
} from "./table.js";

// SQL that looks each tenant and group up in an index. Without that index, each would be a scan.

/** The most tenants and groups that are named in one statement. */
export const MAX_SEEKS = { correlated: 500, union: 100 };

/** A tenant or a group in SQL: as its column's type, and as the text that it must have. */
interface Key {
  value: string;
  text: string;
}

/** For keys that cannot be in their column. */
const NOTHING: Select = {
  fields: { count: "'0'" },
  from: "FROM (SELECT 1) AS nothing WHERE 1 = 0",
};

function canName(table: Table, column: string): boolean {
  return keyLiteral(table, column, "0") !== undefined;
}

/** The groups that are looked up by name. Others are found by skipping from one to the next. */
function namedGroups(table: Table): readonly string[] | undefined {
  const { by, expectGroups } = table.origin;
  return by && canName(table, by) ? expectGroups : undefined;
}

export function canSeek(table: Table): boolean {
  const { database, origin, column } = table;
  const { tenantColumn, by, loadedAtColumn } = origin;
  if (table.isPlain || !database.seeking || !column || !(tenantColumn ?? by)) return false;
  if (tenantColumn && !canName(table, tenantColumn)) return false;
  if (by && loadedAtColumn && !hasIndex(table, tenantColumn, loadedAtColumn)) return false;
  const named = namedGroups(table)?.length ?? Infinity;
  if (by && database.seeking === "union" && named > MAX_SEEKS.union) return false;
  return hasIndex(table, tenantColumn, by, column);
}

function keysOf(table: Table, column: string, texts: readonly string[]): Key[] {
  return texts.flatMap((text) => {
    const value = keyLiteral(table, column, text);
    return value ? [{ value, text: table.database.literal(text) }] : [];
  });
}

/** Read through the index that `canSeek` found. Under a `where`, another may be better. */
function throughIndex(table: Table): Table {
  const { tenantColumn, by, where } = table.origin;
  const index = where ? undefined : indexOn(table, tenantColumn, by, table.column);
  return { ...table, hint: index && table.database.forceIndex?.(index.name) };
}

function rare(database: Database, condition: string): string {
  return database.rare?.(condition) ?? condition;
}

function isKey(
  { database, origin }: Table,
  name: string | undefined,
  key: Key | undefined,
): Condition {
  if (!name || !key) return undefined;
  const column = database.quote(name);
  const exact = unestimated(database, `${exactText(database, column)} = ${key.text}`);
  const equal = `${column} = ${key.value}`;
  // A rare tenant would make any index of the tenant look good enough for a group.
  return `${name === (origin.by ?? name) ? rare(database, equal) : equal} AND ${exact}`;
}

function conditionsOf(
  table: Table,
  { filter, recent }: Rows,
  tenant: Key | undefined,
): Condition[] {
  return [isKey(table, table.origin.tenantColumn, tenant), filter, recent];
}

/** The fields of one tenant's rows, among those that meet `inGroup`. With `isJoined`, `newestPart` gives two. */
function fieldsOf(
  table: Table,
  rows: Rows,
  tenant: Key | undefined,
  inGroup: Condition,
  isJoined = false,
): Select["fields"] {
  const { database, origin } = table;
  const { by, expectGroups, loadedAtColumn, minRows } = origin;
  const conditions = conditionsOf(table, rows, tenant);
  const indexed = throughIndex(table);
  function nth(column: string, rank: number, condition: Condition, of = indexed): string {
    const from = fromSql(of, ...conditions, condition, `${column} IS NOT NULL`);
    return `(SELECT ${column} ${from} ORDER BY ${column} DESC LIMIT 1 OFFSET ${rank - 1})`;
  }
  const time = timeSql(table);
  const newest = isJoined ? "part_newest" : nth(time, 1, inGroup);
  const atNewest = newestRows(
    indexed,
    MAX_COUNTED_ROWS,
    ...conditions,
    inGroup,
    `${newest} <= ${time}`,
  );
  const isExpected = by && expectGroups && isOneOf(table, by, expectGroups);
  const { kind, holds } = columnNamed(table.columns, table.column ?? "") ?? {};
  const mayBeText =
    holds === "anything" || (kind !== "instant" && kind !== "local" && kind !== "date");
  return {
    tenant: tenant && castToText(database, tenant.text),
    asOf: asText(database, minRows ? nth(time, minRows, inGroup) : newest),
    newest: minRows ? asText(database, newest) : undefined,
    count: castToText(database, isJoined ? "part_count" : `(SELECT count(*) FROM ${atNewest})`),
    lastLoadedAt:
      loadedAtColumn && asText(database, nth(database.quote(loadedAtColumn), 1, isExpected, table)),
    isText: flag(mayBeText && database.isText?.(newest)),
  };
}

/** Keys as a table. `alias.column1` and `alias.column2` are what Postgres and SQLite both call them. */
function listOf(
  table: Table,
  name: string,
  keys: readonly Key[],
  alias: string,
): { from: string; key: Key } {
  // The first value gives all of them the column's type, without which its index may not fit.
  const typed = ({ value }: Key): string =>
    `coalesce((SELECT ${table.database.quote(name)} FROM ${quoteTable(table.database, table.name)} WHERE FALSE), ${value})`;
  const values = keys
    .map((key, at) => `(${at === 0 ? typed(key) : key.value}, ${key.text})`)
    .join(", ");
  return {
    from: `(VALUES ${values}) AS ${alias}`,
    key: { value: `${alias}.column1`, text: `${alias}.column2` },
  };
}

function byName(
  table: Table,
  rows: Rows,
  tenants: Key[] | undefined,
  groups: Key[] | undefined,
): Select[] {
  const { tenantColumn, by } = table.origin;
  const { seeking, hasLateral } = table.database;
  function select(tenant: Key | undefined, group: Key | undefined, lists: string[]): Select {
    const inGroup = isKey(table, by, group);
    const fields = fieldsOf(table, rows, tenant, inGroup, hasLateral);
    // One look in the index for each key, in place of three.
    const ofKey = [...conditionsOf(table, rows, tenant), inGroup];
    const joined = hasLateral ? [...lists, `LATERAL ${newestPart(table, ...ofKey)}`] : lists;
    return {
      fields: { ...fields, group: group && castToText(table.database, group.text) },
      from: joined.length > 0 ? `FROM ${joined.join(" CROSS JOIN ")}` : "",
    };
  }
  if (seeking === "union") {
    return (tenants ?? [undefined]).flatMap((tenant) =>
      (groups ?? [undefined]).map((group) => select(tenant, group, [])),
    );
  }
  const ofTenants =
    tenantColumn && tenants ? listOf(table, tenantColumn, tenants, "fk_tenants") : undefined;
  const ofGroups = by && groups ? listOf(table, by, groups, "fk_groups") : undefined;
  const lists = [ofTenants, ofGroups].flatMap((list) => list?.from ?? []);
  return [select(ofTenants?.key, ofGroups?.key, lists)];
}

/** Each tenant's groups end with a NULL, which stands for the rows that have none. */
function bySkipping(
  table: Table,
  rows: Rows,
  by: string,
  tenants: Key[],
  mostRows: number,
): Select {
  const { database, origin } = table;
  const column = database.quote(by);
  const list = origin.tenantColumn
    ? listOf(table, origin.tenantColumn, tenants, "fk_tenants")
    : undefined;
  const keyIn = (alias: string): Key | undefined =>
    list && { value: `${alias}.column1`, text: `${alias}.column2` };
  const carried = (alias: string): string => (list ? `${alias}.column1, ${alias}.column2, ` : "");
  const is = (test: string): string => rare(database, `${column} ${test}`);
  const first = (alias: string, condition: Condition, order = ` ORDER BY ${column}`): string =>
    `(SELECT ${column} ${fromSql(table, isKey(table, origin.tenantColumn, keyIn(alias)), condition)}${order} LIMIT 1)`;
  const steps = `WITH RECURSIVE fk_steps AS (
    SELECT ${carried("fk_tenants")}${first("fk_tenants", is("IS NOT NULL"))} AS step_group${list ? ` FROM ${list.from}` : ""}
    UNION ALL SELECT ${carried("fk_steps")}${first("fk_steps", is("> fk_steps.step_group"))}
    FROM fk_steps WHERE fk_steps.step_group IS NOT NULL) SELECT * FROM fk_steps LIMIT ${mostRows}`;

  const tenant = keyIn("fk_found");
  const named = fieldsOf(table, rows, tenant, is("= fk_found.step_group"));
  const unnamed = fieldsOf(table, rows, tenant, is("IS NULL"));
  const either = (name: "asOf" | "newest" | "count" | "isText"): string | undefined =>
    named[name] &&
    `CASE WHEN fk_found.step_group IS NULL THEN ${unnamed[name]} ELSE ${named[name]} END`;
  const hasUnnamed = `EXISTS ${first("fk_found", is("IS NULL"), "")}`;
  return {
    fields: {
      ...named,
      group: castToText(database, "fk_found.step_group"),
      asOf: either("asOf"),
      newest: either("newest"),
      count: either("count"),
      isText: either("isText"),
    },
    from: `FROM (${steps}) AS fk_found WHERE fk_found.step_group IS NOT NULL OR ${hasUnnamed}`,
  };
}

export function seekSelects(table: Table, rows: Rows, mostRows: number): Select[] {
  const { tenantColumn, by } = table.origin;
  const tenants = tenantColumn ? keysOf(table, tenantColumn, rows.tenants) : undefined;
  const named = namedGroups(table);
  const groups = by && named ? keysOf(table, by, named) : undefined;
  if (tenants?.length === 0 || groups?.length === 0) return [NOTHING];
  if (by && !groups) return [bySkipping(table, rows, by, tenants ?? [], mostRows)];
  return byName(table, rows, tenants, groups);
}
