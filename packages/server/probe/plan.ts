import { MAX_GROUPS } from "../config/source-options.js";
import type { CheckRequest } from "./check.js";
import type { Since } from "./memo.js";
import {
  countsAllRows,
  failureSelect,
  groupedSelect,
  newestSelect,
  querySelect,
} from "./scan-sql.js";
import { canSeek, MAX_SEEKS, seekSelects } from "./seek-sql.js";
import type { Question, Sender } from "./send.js";
import { flag, timeLiteral } from "./sql.js";
import type { Select } from "./statement.js";
import { timeSql, type Rows, type Table } from "./table.js";
import { earliest } from "./times.js";

/** One check of one table. */
export interface TableCheck {
  table: Table;
  request: CheckRequest;
  sender: Sender;
}

/** What a check wants to see. By default, the newest of all its rows and how many have that time. */
export interface Look {
  check: TableCheck;
  filter?: string | undefined;
  /** Older rows may be left out, which lets partitions be skipped. */
  since?: Since | undefined;
}

/** What to ask of one table, for one check or for several tenants. */
export interface Plan extends Question {
  table: Table;
  rows: Rows;
  /** The most rows that it may give. */
  mostRows: number;
}

/** Each statement is a scan, so it takes as many as fit the shortest limit on a query's text. */
const MAX_SCANNED_TENANTS = 2000;

/** How many checks one plan can be for. */
export function mostTogether(table: Table): number {
  const { tenantSetting, by, expectGroups } = table.origin;
  const { seeking } = table.database;
  if (tenantSetting) return 1;
  if (!seeking || !canSeek(table)) return MAX_SCANNED_TENANTS;
  return Math.ceil(MAX_SEEKS[seeking] / (by ? (expectGroups?.length ?? 10) : 1));
}

function selectsOf(table: Table, rows: Rows, mostRows: number): Select[] {
  const { kind, by } = table.origin;
  if (kind === "query") return [querySelect(table)];
  if (canSeek(table)) return seekSelects(table, rows, mostRows);
  const isGrouped = by || rows.tenants.length > 1 || countsAllRows(table);
  return [isGrouped ? groupedSelect(table, rows, mostRows) : newestSelect(table, rows)];
}

/** What the server must confirm before a tenant is shown what it gave. */
function guardsOf({ database, origin, name }: Table, tenants: readonly string[]): Select["fields"] {
  const isInName = (tenant: string): boolean =>
    tenant !== tenant.toLowerCase() && name.some((part) => part.includes(tenant));
  return {
    isSecured: flag(origin.tenantSetting && database.rowSecurity?.isActive(name)),
    isFolded: flag(
      typeof origin.table === "function" && tenants.some(isInName) && database.foldsNames,
    ),
  };
}

/** A lower bound that leaves out none of the rows that any of the looks needs. */
function recentRows(table: Table, looks: readonly Look[]): string | undefined {
  if (table.isPlain || looks.some(({ since }) => !since)) return undefined;
  const time = earliest(looks.map(({ since }) => since?.time));
  const isText = looks.some(({ since }) => since?.isText);
  const literal = timeLiteral(table.database, time, isText);
  return literal && `${timeSql(table)} >= ${literal}`;
}

/** A batch's time goes into planning it, and a sort is planned in half the time of two looks. */
function isWorthSorting({ database, origin, memo }: Table): boolean {
  const { kind, tenantColumn, tenantSetting, by, minRows } = origin;
  const isSimple = kind !== "query" && !(tenantColumn ?? tenantSetting ?? by ?? minRows);
  const isBatched = database.probing === "batched" && !database.columnar;
  return isSimple && isBatched && !memo.learnt.get("sorts slowly");
}

/** The looks have one filter. */
export function planOf(table: Table, looks: readonly [Look, ...Look[]]): Plan {
  const { database, origin, memo, name } = table;
  const { tenantColumn, tenantSetting, failedAt } = origin;
  const [{ check, filter }] = looks;
  const requests = looks.map((one) => one.check.request);
  const tenants = requests.map(({ tenant }) => tenant).filter((tenant) => tenant !== null);
  const recent = recentRows(table, looks);
  const isHopeful = !recent && isWorthSorting(table);
  const rows = { tenants: tenantColumn ? tenants : [], filter, recent, isHopeful };
  const isLarge = rows.tenants.length > 1;
  const mostRows = isLarge ? 10 * MAX_GROUPS : MAX_GROUPS + 1;
  const selects = selectsOf(table, rows, mostRows);
  if (failedAt) selects.push(failureSelect(table, failedAt, rows));
  const guards = guardsOf(table, tenants);
  const isGuarded = guards.isSecured ?? guards.isFolded;
  const security = tenantSetting === undefined ? undefined : database.rowSecurity;
  return {
    table,
    rows,
    mostRows,
    database,
    sender: check.sender,
    requests,
    selects: isGuarded
      ? selects.map(({ fields, from }) => ({ fields: { ...guards, ...fields }, from }))
      : selects,
    memo,
    marked: origin.kind === "query" ? undefined : name,
    isLarge,
    isQuickOnly: isHopeful || (isLarge && canSeek(table)),
    wrap: security && ((sql) => security.withSetting(`${tenantSetting}`, `${tenants[0]}`, sql)),
  };
}
