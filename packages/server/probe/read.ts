import { append } from "../../core/shared.js";
import { MAX_GROUPS } from "../config/source-options.js";
import type { Cell } from "../database.js";
import { diagnose } from "../problems.js";
import type { Finding, GroupFinding } from "./check.js";
import type { Plan } from "./plan.js";
import { countsAllRows } from "./scan-sql.js";
import type { Answer } from "./send.js";
import type { ProbeRow } from "./statement.js";
import { MAX_COUNTED_ROWS, type Table } from "./table.js";
import { latest } from "./times.js";

/** A group's rows, or all of a tenant's. */
export interface Part {
  key: string | null;
  asOf: Cell;
  /** The same as `asOf`, except with `minRows`. */
  newest: Cell;
  /** Changes when further rows arrive at the newest time. */
  count: number;
}

/** What one statement showed of one check's rows. */
export interface Result {
  plan: Plan;
  answer: Answer;
  parts: readonly Part[];
  lastLoadedAt: Cell;
  failedAt: Cell;
  isText: boolean;
  /** Where it is set, nothing else counts. */
  refusal: Finding | undefined;
}

/** The tenants of one statement have more groups than it may give, so they must be asked for apart. */
export class TooManyRows extends Error {}

const refused = (fix: string, meaning?: string): Finding => ({
  problem: diagnose("query-failed", { fix, meaning }),
});

const TOO_MANY_GROUPS = refused(
  `The column in by has over ${MAX_GROUPS} values. Name a coarser one, list those that matter in expectGroups, or use tenantColumn if they are customers.`,
  "This source has too many groups to check.",
);
const SEVERAL_ROWS = refused("Its query gives several rows; make it give one value.");
const FOLDED_NAME = refused(
  "This server ignores the case of a table's name; if no two tenants differ only by case, have table use tenant.toLowerCase().",
);
const NOT_SECURED: Finding = {
  problem: diagnose("no-tenant", {
    fix: "Row-level security is not active on this table for this role, so tenantSetting would read every tenant's rows. Enable it, and connect as a role that neither owns the table nor bypasses it; or use tenantColumn.",
  }),
};

function partsIn(table: Table, rows: readonly ProbeRow[]): Part[] {
  const { minRows, expectGroups } = table.origin;
  const mostRows = countsAllRows(table) ? Infinity : MAX_COUNTED_ROWS;
  const parts = rows.map(({ group, asOf = null, newest = null, count }) => ({
    key: group == null ? null : String(group),
    asOf,
    newest: minRows ? newest : asOf,
    count: Math.min(Number(count ?? 0), mostRows),
  }));
  if (!expectGroups) return parts;
  const expected = new Set<string | null>(expectGroups);
  return parts.filter(({ key, newest }) => expected.has(key) && newest !== null);
}

function refusalOf(
  { origin }: Table,
  all: readonly ProbeRow[],
  count: number,
): Finding | undefined {
  if (origin.tenantSetting && all.some(({ isSecured }) => !isSecured)) return NOT_SECURED;
  if (all.some(({ isFolded }) => isFolded)) return FOLDED_NAME;
  if (origin.by) return count > MAX_GROUPS ? TOO_MANY_GROUPS : undefined;
  return count > 1 ? SEVERAL_ROWS : undefined;
}

/** A result for each check of a plan, in order. */
export function readRows(plan: Plan, answer: Answer): Result[] {
  const { table, requests, isLarge, mostRows } = plan;
  // Skipping spends a row of the limit on each tenant's end.
  if (isLarge && answer.rows.length + requests.length >= mostRows) throw new TooManyRows();
  const byTenant = new Map<string | null, ProbeRow[]>();
  if (isLarge) for (const row of answer.rows) append(byTenant, String(row.tenant), row);

  return requests.map(({ tenant }) => {
    const all = isLarge ? (byTenant.get(tenant) ?? []) : answer.rows;
    const failure = all.find(({ failedAt }) => failedAt !== undefined);
    const rows = failure ? all.filter((row) => row !== failure) : all;
    return {
      plan,
      answer,
      parts: partsIn(table, rows),
      lastLoadedAt: table.origin.loadedAtColumn
        ? latest(rows.map((row) => row.lastLoadedAt))
        : null,
      failedAt: failure?.failedAt ?? null,
      isText: rows.some((row) => row.isText),
      refusal: refusalOf(table, all, rows.length),
    };
  });
}

/** What a result says of the rows. `mark` becomes a part of the revision. */
export function findingOf({ origin }: Table, result: Result, mark = ""): Finding {
  const { parts, lastLoadedAt, failedAt } = result;
  const counts = parts.filter(({ count }) => count > 0).map(({ key, count }) => `${key}:${count}`);
  const revision = `${counts.sort().join()} ${mark}`;
  const groups = parts.map(({ key, asOf, newest }): GroupFinding =>
    origin.minRows
      ? { key, asOf, newest, hasTooFewRows: asOf === null && newest !== null }
      : { key, asOf },
  );
  if (origin.by) return { groups, lastLoadedAt, failedAt, revision };
  const { asOf = null, newest, hasTooFewRows } = groups[0] ?? {};
  if (hasTooFewRows) return { problem: diagnose("too-few-rows"), newest, failedAt, revision };
  return { asOf, newest, lastLoadedAt, failedAt, revision };
}
