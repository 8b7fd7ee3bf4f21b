import { chunk } from "../../core/shared.js";
import { MAX_GROUPS } from "../config/source-options.js";
import { diagnose } from "../problems.js";
import { split } from "./batches.js";
import type { Finding } from "./check.js";
import { failureOf, queriesWithin } from "./gate.js";
import { findingOf, look, TOO_MANY_GROUPS, TooManyRows, type Result } from "./look.js";
import { lookSparingly, maySave, witnessIn } from "./new-rows.js";
import { isStoredTable, refuseQueryTime, suspectIn } from "./query-time.js";
import { groupSampleSql } from "./scan-sql.js";
import { canSeek, MAX_SEEKS } from "./seek-sql.js";
import { describe } from "./shape.js";
import type { Table } from "./table.js";
import { failed, failureIn, type Task } from "./task.js";
import { orderText } from "./text-order.js";
import { isAuto, rankTimeColumns } from "./time-column.js";

/** Each statement is a scan, so it takes as many as fit the shortest limit on a query's text. */
const MAX_SCANNED_TENANTS = 2000;

const NO_ROW_SECURITY: Finding = {
  problem: diagnose("no-tenant", {
    fix: "This tenant's engine has no row-level security for tenantSetting; use tenantColumn.",
  }),
};

function needsShape({ origin, database, memo }: Table): boolean {
  if (memo.shape) return false;
  // Types and indexes decide how keys are found.
  return isAuto(origin) || Boolean((origin.tenantColumn ?? origin.by) && database.catalog);
}

/** Learns the table's columns. Gives a finding where they show that there is nothing to read. */
async function learnShape(table: Table): Promise<Finding | undefined> {
  const { origin, memo, database, name } = table;
  const shape = await describe(table);
  if (isAuto(origin)) {
    if (database.catalog && shape.columns.length === 0)
      return failed("not-found", `no table ${name.join(".")}`);
    const [best] = rankTimeColumns(shape.columns);
    if (!best) return { problem: diagnose("no-time-column") };
    table.column = memo.column = best.name;
  }
  memo.shape = shape;
  if (origin.kind === "column" && isStoredTable(database, shape.columns)) memo.isStored = true;
  return undefined;
}

/** A row store takes long to group by an id, which its first rows already give away. */
function needsSample(table: Table): boolean {
  const { origin, database, memo } = table;
  const isOpen = origin.by && !origin.expectGroups && !origin.tenantColumn && !origin.tenantSetting;
  return Boolean(isOpen && database.seeking && !memo.hasFewGroups && !canSeek(table));
}

async function sampleGroups(table: Table): Promise<Finding | undefined> {
  const sql = groupSampleSql(table, table.origin.by ?? "", 2 * MAX_GROUPS);
  const [[count] = []] = await queriesWithin(table.database, table.sender.budget)(sql);
  table.memo.hasFewGroups = Number(count) <= MAX_GROUPS;
  return table.memo.hasFewGroups ? undefined : TOO_MANY_GROUPS;
}

function conclude(table: Table, result: Result, keepsWitness: boolean): void {
  const { task } = result;
  task.memo.hasFailed = false;
  task.memo.witness = keepsWitness ? witnessIn(table, result) : undefined;
  task.finish(findingOf(table, result));
}

/** dbt names each table's database, which on a replica may be called otherwise. */
function withDatabaseNamed({ name }: Table, finding: Finding): Finding {
  const reason = finding.problem?.reason;
  if (name.length < 3 || (reason !== "not-found" && reason !== "query-failed")) return finding;
  const fix = `Check its names and grants, and that the connection reaches the database ${name[0]}; if dbt's name for that differs, map it in databaseNames.`;
  return { ...finding, problem: diagnose(reason, { fix }) };
}

function fail(table: Table, tasks: readonly Task[], error: unknown): void {
  const finding = withDatabaseNamed(table, failureIn(table.database, error));
  // The column that "auto" picked may have been renamed, or another given a new type.
  if (/^(not-found|query-failed)$/.test(failureOf(table.database, error)))
    table.memo.sinceMs = -Infinity;
  for (const task of tasks) task.finish(finding);
}

/** Whether a statement for several tenants may have failed because of only some of them. */
async function mayBeOwnFault(
  table: Table,
  tasks: readonly Task[],
  error: unknown,
): Promise<boolean> {
  if (error instanceof TooManyRows) return true;
  if (table.sender.budget.deadline.remainingMs() < 1) return false;
  const failure = failureOf(table.database, error);
  if (failure !== "query-failed") return failure === "timeout" && canSeek(table);
  // A statement that fails with no rows and no tenant's text is wrong for everyone.
  const nobody = tasks.slice(0, 1).map((task) => ({ ...task, tenant: "0" }));
  return look(table, nobody, { filter: "1 = 0" }).then(
    () => true,
    () => false,
  );
}

async function checkTogether(table: Table, tasks: readonly Task[], isSplit = false): Promise<void> {
  try {
    const results = await lookSparingly(table, tasks);
    await orderText(table, results);
    const keepsWitness = maySave(table);
    const doubts = results.flatMap((result) => {
      const suspect = suspectIn(table, result);
      if (suspect)
        return refuseQueryTime(table, result, suspect).then(() =>
          conclude(table, result, keepsWitness),
        );
      conclude(table, result, keepsWitness);
      return [];
    });
    await Promise.all(doubts);
  } catch (error) {
    const open = tasks.filter(({ isFinished }) => !isFinished);
    const hasOwnRows = table.origin.tenantColumn !== undefined;
    if (hasOwnRows && tasks.length > 1 && (await mayBeOwnFault(table, open, error))) {
      await Promise.all(split(open).map((part) => checkTogether(table, part, true)));
      return;
    }
    if (isSplit && tasks.length === 1) for (const { memo } of open) memo.hasFailed = true;
    fail(table, open, error);
  }
}

function mostTogether(table: Table): number {
  const { tenantSetting, by, expectGroups } = table.origin;
  const { seeking } = table.database;
  if (tenantSetting) return 1;
  if (!seeking || !canSeek(table)) return MAX_SCANNED_TENANTS;
  const groups = by ? (expectGroups?.length ?? 10) : 1;
  return Math.ceil(MAX_SEEKS[seeking] / groups);
}

/** Finishes the tasks of one source in one table. Never rejects. */
export async function checkTable(table: Table, tasks: readonly Task[]): Promise<void> {
  try {
    // Nothing is awaited unless it must be, so that the probes of one tick share a statement.
    let refusal =
      table.origin.tenantSetting && !table.database.rowSecurity ? NO_ROW_SECURITY : undefined;
    if (!refusal && needsShape(table)) refusal = await learnShape(table);
    if (!refusal && needsSample(table)) refusal = await sampleGroups(table);
    if (refusal) return tasks.forEach((task) => task.finish(refusal));
  } catch (error) {
    return fail(table, tasks, error);
  }
  const healthy = tasks.filter(({ memo }) => !memo.hasFailed);
  const apart = tasks.filter(({ memo }) => memo.hasFailed);
  const parts = [...chunk(healthy, mostTogether(table)), ...chunk(apart, 1)];
  await Promise.all(parts.map((part) => checkTogether(table, part)));
}
