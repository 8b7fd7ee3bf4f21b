import { append } from "../../core/shared.js";
import { MAX_GROUPS } from "../config/source-options.js";
import type { Cell } from "../database.js";
import { diagnose } from "../problems.js";
import type { Answer } from "./batches.js";
import type { Finding, GroupFinding } from "./check.js";
import type { Cost } from "./memo.js";
import { groupedSelect, newestSelect, querySelect } from "./scan-sql.js";
import { canSeek, seekSelects } from "./seek-sql.js";
import { serverZoneIn } from "./server-zone.js";
import { flag, type ProbeRow, type Select } from "./sql.js";
import type { Rows, Table } from "./table.js";
import type { Task } from "./task.js";
import { latest } from "./times.js";

/** A group's rows, or all of a tenant's. */
export interface Part {
  key: string | null;
  asOf: Cell;
  /** The same as `asOf`, except with `minRows`. */
  newest: Cell;
}

/** What one statement showed of one task's rows. */
export interface Result {
  task: Task;
  parts: Part[];
  lastLoadedAt: Cell;
  rows: ProbeRow[];
  isText: boolean;
  answer: Answer;
  /** Where it is set, nothing else counts. */
  refusal?: Finding | undefined;
}

/** The tenants of one statement have more groups than it may give, so they must be asked for apart. */
export class TooManyRows extends Error {}

export const TOO_MANY_GROUPS: Finding = {
  problem: diagnose("query-failed", {
    meaning: "This source has too many groups to check.",
    fix: `The column in by has over ${MAX_GROUPS} values. Name a coarser one, list those that matter in expectGroups, or use tenantColumn if they are customers.`,
  }),
};

const SEVERAL_ROWS: Finding = {
  problem: diagnose("query-failed", {
    fix: "Its query gives several rows; make it give one value.",
  }),
};

const NOT_SECURED: Finding = {
  problem: diagnose("no-tenant", {
    fix: "Row-level security is not active on this table for this role, so tenantSetting would read every tenant's rows. Enable it, and connect as a role that neither owns the table nor bypasses it; or use tenantColumn.",
  }),
};

function selectsOf(table: Table, rows: Rows, mostRows: number): Select[] {
  const { kind, by } = table.origin;
  if (kind === "query") return [querySelect(table)];
  if (canSeek(table)) return seekSelects(table, rows, mostRows);
  return [
    by || rows.tenants.length > 1
      ? groupedSelect(table, rows, mostRows)
      : newestSelect(table, rows),
  ];
}

function partsIn({ origin }: Table, rows: readonly ProbeRow[]): Part[] {
  const parts = rows.map(({ group, asOf = null, newest = null }) => ({
    key: group == null ? null : String(group),
    asOf,
    newest: origin.minRows ? newest : asOf,
  }));
  if (!origin.expectGroups) return parts;
  const expected = new Set<string | null>(origin.expectGroups);
  return parts.filter(({ key, newest }) => expected.has(key) && newest !== null);
}

function refusalOf({ origin }: Table, rows: readonly ProbeRow[]): Finding | undefined {
  if (origin.tenantSetting && rows.some(({ isSecured }) => !isSecured)) return NOT_SECURED;
  if (origin.by) return rows.length > MAX_GROUPS ? TOO_MANY_GROUPS : undefined;
  return rows.length > 1 ? SEVERAL_ROWS : undefined;
}

/** Asks for the newest rows of some tasks, in one statement. */
export async function look(
  table: Table,
  tasks: readonly Task[],
  { cost, ...options }: Omit<Rows, "tenants"> & { cost?: Cost } = {},
): Promise<Result[]> {
  const { database, origin, costs } = table;
  const { tenantColumn, tenantSetting } = origin;
  const tenants = tasks.flatMap(({ tenant }) => tenant ?? []);
  const isShared = tenantColumn !== undefined && tenants.length > 1;
  const mostRows = isShared ? 10 * MAX_GROUPS : MAX_GROUPS + 1;
  const selects = selectsOf(table, { tenants: tenantColumn ? tenants : [], ...options }, mostRows);
  const security = tenantSetting === undefined ? undefined : database.rowSecurity;
  for (const { fields } of selects) fields.isSecured = flag(security?.isActive(table.name));

  const answer: Answer =
    selects.length === 0
      ? { rows: [], clockMs: NaN, elapsedMs: 0, costMs: 0 }
      : await table.sender.ask({
          selects,
          tasks,
          cost: cost ?? (isShared ? costs.ofMany : costs.ofOne),
          isAlone: isShared,
          isQuickOnly: isShared && canSeek(table),
          wrap:
            security && ((sql) => security.withSetting(`${tenantSetting}`, `${tenants[0]}`, sql)),
        });
  // Skipping spends a row of the limit on each tenant's end.
  if (isShared && answer.rows.length + tenants.length >= mostRows) throw new TooManyRows();

  const byTenant = new Map<string | null, ProbeRow[]>();
  if (isShared) for (const row of answer.rows) append(byTenant, String(row.tenant), row);
  return tasks.map((task) => {
    const rows = isShared ? (byTenant.get(task.tenant) ?? []) : answer.rows;
    const isText = rows.some((row) => row.isText);
    return {
      task,
      parts: partsIn(table, rows),
      lastLoadedAt: origin.loadedAtColumn ? latest(rows.map((row) => row.lastLoadedAt)) : null,
      rows,
      isText,
      answer,
      refusal: refusalOf(table, rows),
    };
  });
}

export function findingOf({ origin }: Table, result: Result): Finding {
  const { parts, rows, refusal, lastLoadedAt } = result;
  if (refusal) return refusal;
  const { serverZone } = serverZoneIn(rows.find((row) => row.zone != null)?.zone);
  const groups = parts.map(({ key, asOf, newest }): GroupFinding =>
    origin.minRows
      ? { key, asOf, newest, hasTooFewRows: asOf === null && newest !== null }
      : { key, asOf },
  );
  if (origin.by) return { groups, lastLoadedAt, serverZone };
  const [all] = groups;
  if (all?.hasTooFewRows) return { problem: diagnose("too-few-rows"), newest: all.newest };
  return { asOf: all?.asOf ?? null, newest: all?.newest, lastLoadedAt, serverZone };
}
