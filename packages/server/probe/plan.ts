import { chunk } from "../../core/shared.js";
import { MAX_GROUPS } from "../config/source-options.js";
import { diagnose } from "../problems.js";
import type { CheckRequest, Finding } from "./check.js";
import { failureIn, foundForAll, type Step } from "./findings.js";
import { queriesWithin } from "./gate.js";
import { needsMark, type Marks } from "./marks.js";
import { refusalOfSetting } from "./row-security.js";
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
import { SLOW_LOOK_MS, timeSql, type Place, type Rows, type Shape, type Table } from "./table.js";
import { isAuto, noTimeColumnIn, rankTimeColumns } from "./time-column.js";
import { earliest } from "./times.js";

/** What to ask of one table, for one check or for several tenants. */
export interface Plan extends Question {
  table: Table;
  rows: Rows;
  /** The most rows that it may give. */
  mostRows: number;
  /** The catalog's, from before it is sent. */
  marks?: Marks | null | undefined;
}

/** Each statement is a scan, so it takes as many as fit the shortest limit on a query's text. */
const MAX_SCANNED_TENANTS = 2000;

const NO_SHAPE: Shape = { columns: [], indexes: [] };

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
    policies: origin.tenantSetting && database.rowSecurity?.policiesOf(name),
    isFolded: flag(
      typeof origin.table === "function" && tenants.some(isInName) && database.foldsNames,
    ),
  };
}

/** Asks for the newest rows of some checks, among those that meet a filter. */
export function planOf(
  table: Table,
  requests: readonly CheckRequest[],
  only: Omit<Rows, "tenants"> = {},
): Plan {
  const { database, origin, memo, name } = table;
  const { tenantColumn, tenantSetting, failedAt } = origin;
  const tenants = requests.flatMap(({ tenant }) => tenant ?? []);
  const rows = { tenants: tenantColumn ? tenants : [], ...only };
  const isLarge = rows.tenants.length > 1;
  const mostRows = isLarge ? 10 * MAX_GROUPS : MAX_GROUPS + 1;
  const { policies, isFolded } = guardsOf(table, tenants);
  const selects = [
    ...selectsOf(table, rows, mostRows),
    ...(failedAt ? [failureSelect(table, failedAt, rows)] : []),
  ].map(({ fields, from }) => ({ fields: { policies, isFolded, ...fields }, from }));
  const security = tenantSetting === undefined ? undefined : database.rowSecurity;
  return {
    table,
    rows,
    mostRows,
    requests,
    selects,
    memo,
    marked: origin.kind === "query" ? undefined : name,
    isLarge,
    isQuickOnly: rows.isHopeful === true || (isLarge && canSeek(table)),
    wrap: security && ((sql) => security.withSetting(`${tenantSetting}`, `${tenants[0]}`, sql)),
  };
}

/**
 * Leaves out the rows before the last check's newest, which lets partitions be skipped. That is exact
 * whenever it finds a row, but a load time or an unlisted group could be on any row.
 */
function recentRows(table: Table, requests: readonly CheckRequest[]): Omit<Rows, "tenants"> {
  const { database, origin, isPlain } = table;
  const since = requests.map(({ memo }) => memo.since);
  if (since.includes(undefined) || isPlain || origin.kind === "query") return {};
  if (origin.loadedAtColumn || countsAllRows(table) || canSeek(table)) return {};
  const isText = since.some((one) => one?.isText);
  const literal = timeLiteral(database, earliest(since.map((one) => one?.time)), isText);
  return literal ? { filter: `${timeSql(table)} >= ${literal}`, isRecent: true } : {};
}

/** A batch's time goes into planning it, and a sort is planned in half the time of two looks. */
function isWorthSorting({ database, origin, memo }: Table): boolean {
  const { kind, tenantColumn, tenantSetting, by, minRows } = origin;
  const isSimple = kind !== "query" && !(tenantColumn ?? tenantSetting ?? by ?? minRows);
  const isSlow = memo.lastMs >= SLOW_LOOK_MS || memo.learnt.get("sorts slowly") === true;
  return isSimple && !isSlow && database.probing === "batched" && !database.columnar;
}

function mostTogether(table: Table): number {
  const { tenantSetting, by, expectGroups } = table.origin;
  const { seeking } = table.database;
  if (tenantSetting) return 1;
  if (!seeking || !canSeek(table)) return MAX_SCANNED_TENANTS;
  return Math.ceil(MAX_SEEKS[seeking] / (by ? (expectGroups?.length ?? 10) : 1));
}

function plansFor(
  place: Place,
  shape: Shape,
  requests: readonly CheckRequest[],
  marks?: Marks | null,
): Step<Plan> {
  const { origin, database, memo, name } = place;
  const [best] = isAuto(origin)
    ? rankTimeColumns(shape.columns, origin.where)
    : [{ name: origin.value }];
  if (!best) {
    memo.learnt.forget();
    const isMissing = database.catalog && shape.columns.length === 0;
    const finding: Finding = isMissing
      ? { problem: diagnose("not-found"), detail: `no table ${name.join(".")}` }
      : { problem: noTimeColumnIn(shape.columns) };
    return { found: foundForAll(requests, finding), next: [] };
  }
  const column = origin.kind === "column" ? best.name : undefined;
  const table = { column, isPlain: memo.learnt.get("is plain") === true, ...place, ...shape };
  const isUnchanged = (request: CheckRequest): boolean =>
    request.unlessMark !== undefined && request.unlessMark === marks?.get(request);
  const open = requests.filter((request) => !isUnchanged(request));
  const parts = [
    ...chunk(
      open.filter((request) => !request.memo.isApart),
      mostTogether(table),
    ),
    ...chunk(
      open.filter((request) => request.memo.isApart),
      1,
    ),
  ];
  const rowsOf = (part: CheckRequest[]): Omit<Rows, "tenants"> => {
    const recent = recentRows(table, part);
    return recent.isRecent ? recent : { isHopeful: isWorthSorting(table) };
  };
  return {
    found: foundForAll(requests.filter(isUnchanged), { isUnchanged: true }),
    next: parts.map((part) => ({ marks, ...planOf(table, part, rowsOf(part)) })),
  };
}

async function learnShape({ database, name, memo }: Place, sender: Sender): Promise<Shape> {
  const run = queriesWithin(database, sender);
  return memo.learnt.once("shape", sender.deadline, async () => {
    const { catalog } = database;
    const [columns = [], indexes = []] = await Promise.all([
      catalog?.columns(run, name),
      catalog?.indexes?.(run, name),
    ]);
    return { columns, indexes };
  });
}

/** Plans the checks of one table: at once, unless something must be learnt first. Never rejects. */
export function planTable(
  place: Place,
  requests: readonly CheckRequest[],
  marks: Promise<Marks | null>,
  sender: Sender,
): Step<Plan> | Promise<Step<Plan>> {
  const { origin, database, memo } = place;
  // Types and indexes decide how keys are found.
  const needsShape = isAuto(origin) || ((origin.tenantColumn ?? origin.by) && database.catalog);
  const shape = needsShape ? memo.learnt.get<Shape>("shape") : NO_SHAPE;
  const awaitsMarks = requests.some((request) => needsMark(database, request));
  if (shape && !awaitsMarks && !origin.tenantSetting) return plansFor(place, shape, requests);

  async function learnFirst(): Promise<Step<Plan>> {
    const refusal = refusalOfSetting(place);
    if (refusal) return { found: foundForAll(requests, refusal), next: [] };
    const known = shape ?? (await learnShape(place, sender));
    return plansFor(place, known, requests, awaitsMarks ? await marks : undefined);
  }
  return learnFirst().catch((error: unknown) => ({
    found: foundForAll(requests, failureIn(database, error)),
    next: [],
  }));
}
