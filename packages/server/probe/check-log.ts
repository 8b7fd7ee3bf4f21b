import { append, chunk, groupBy } from "../../core/shared.js";
import type { LogOrigin } from "../config/source.js";
import { castToText, quoteTable, type Cell, type Database } from "../database.js";
import { diagnose } from "../problems.js";
import type { Answer, ProbeSender } from "./batches.js";
import type { Finding } from "./check.js";
import { failureOf } from "./gate.js";
import type { Cost } from "./memo.js";
import { serverZoneIn } from "./server-zone.js";
import { asText, isExactly, where, type ProbeRow, type Select } from "./sql.js";
import { failureIn, type Task } from "./task.js";

const ROWS_PER_PROBE = 250;

const NO_RECORD: Finding = { problem: diagnose("no-record") };

function severalRecords({ hasTenantRows }: LogOrigin): Finding {
  const meaning = "The log holds several rows for this source.";
  const fix = `Keep one, and make table_name${hasTenantRows ? " and tenant" : ""} its primary key.`;
  return { problem: diagnose("unreadable-timestamp", { meaning, fix }) };
}

const nameOf = ({ source }: Task): string => (source.origin as LogOrigin).value;

function selectOf(
  database: Database,
  log: LogOrigin,
  names: string[],
  tenants: string[],
  usesKey: boolean,
): Select {
  const listOf = (texts: string[]): string =>
    texts.map((text) => database.literal(text)).join(", ");
  // The database matches rows to names, since its collation decides which row a name finds.
  const cases = names.map((name, at) => `WHEN table_name = ${database.literal(name)} THEN '${at}'`);
  const conditions = [
    `table_name IN (${listOf(names)})`,
    log.hasTenantRows && usesKey && `tenant IN (${listOf(tenants)})`,
    log.hasTenantRows && isExactly(database, "tenant", tenants),
  ];
  return {
    fields: {
      name: `CASE ${cases.join(" ")} ELSE '' END`,
      tenant: log.hasTenantRows ? castToText(database, "tenant") : undefined,
      asOf: asText(database, "newest_record_ts"),
      lastLoadedAt: asText(database, "updated_at"),
    },
    from: `FROM ${quoteTable(database, log.table)}${where(conditions)}`,
  };
}

async function checkRows(
  sender: ProbeSender,
  log: LogOrigin,
  tasks: Task[],
  cost: Cost,
): Promise<void> {
  const { database } = sender;
  const names = [...new Set(tasks.map(nameOf))];
  const tenants = [...new Set(tasks.flatMap(({ tenant }) => tenant ?? []))];
  const keyOf = (at: Cell | undefined, tenant: Cell | undefined): string =>
    `${at} ${log.hasTenantRows ? tenant : ""}`;
  try {
    const isAlone = tenants.length > 1 && log.hasTenantRows;
    const ask = (usesKey: boolean): Promise<Answer> =>
      sender.ask({
        selects: [selectOf(database, log, names, tenants, usesKey)],
        tasks,
        cost,
        isAlone,
      });
    const { rows } = await ask(true).catch((error: unknown) => {
      // One tenant's text may not fit a column of another type or character set, and must fail no other.
      if (log.hasTenantRows && failureOf(database, error) === "query-failed") return ask(false);
      throw error;
    });
    const byKey = new Map<string, ProbeRow[]>();
    for (const row of rows) append(byKey, keyOf(row.name, row.tenant), row);
    for (const task of tasks) {
      const [row, second] = byKey.get(keyOf(names.indexOf(nameOf(task)), task.tenant)) ?? [];
      if (!row || second) task.finish(row ? severalRecords(log) : NO_RECORD);
      else
        task.finish({ asOf: row.asOf, lastLoadedAt: row.lastLoadedAt, ...serverZoneIn(row.zone) });
    }
  } catch (error) {
    const finding = failureIn(database, error);
    for (const task of tasks) task.finish(finding);
  }
}

/** Finishes the tasks that read one log. */
export function checkLog(
  sender: ProbeSender,
  log: LogOrigin,
  tasks: readonly Task[],
  cost: Cost,
): void {
  const byTenant = log.hasTenantRows ? groupBy(tasks, ({ tenant }) => tenant).flat() : tasks;
  for (const part of chunk(byTenant, ROWS_PER_PROBE)) void checkRows(sender, log, part, cost);
}
