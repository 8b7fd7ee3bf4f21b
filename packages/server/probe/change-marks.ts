import type { TableName } from "../database.js";
import type { ProbeSender } from "./batches.js";
import { persist } from "./gate.js";
import type { Task } from "./task.js";

/**
 * On an engine that bills: notes each task's mark, and finishes those that the catalog puts off.
 * The marks are taken before the query, so that a load during it shows as a change next time.
 */
export async function putOffUnchanged(
  { database, budget }: ProbeSender,
  located: readonly { task: Task; table: TableName }[],
): Promise<void> {
  // A query can read any table.
  const asked = located.filter(({ task }) => task.source.origin.kind !== "query");
  const tables = new Map(asked.map(({ table }) => [JSON.stringify(table), table]));
  if (tables.size === 0) return;
  const marks = await persist(database, budget, async (limits) =>
    database.changeMarks?.([...tables.values()], limits),
  ).catch(() => undefined);
  const markOf = new Map([...tables.keys()].map((key, at) => [key, marks?.[at] ?? null]));
  for (const { task, table } of asked) {
    task.mark = markOf.get(JSON.stringify(table)) ?? null;
    if (task.unlessMark === task.mark) task.finish({ isUnchanged: true });
  }
}
