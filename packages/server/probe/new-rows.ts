import type { Cell } from "../database.js";
import { failureOf } from "./gate.js";
import { look, type Result } from "./look.js";
import type { Witness } from "./memo.js";
import { canSeek } from "./seek-sql.js";
import { timeLiteral } from "./sql.js";
import { timeSql, type Table } from "./table.js";
import type { Task } from "./task.js";
import { earliest, orderOf } from "./times.js";

/** Below this, a look at every row is not worth saving. */
const COSTLY_MS = 25;

/** Without `expectGroups`, only every row can show that no other group is late. */
export function maySave(table: Table): boolean {
  const { origin, database, memo, costs } = table;
  if (origin.kind === "query" || (origin.by && !origin.expectGroups)) return false;
  const isCostly = costs.wholeMs >= COSTLY_MS || database.billed === true;
  return isCostly && database.timeLiteral !== undefined && !memo.cannotSave && !canSeek(table);
}

/** Positions are numbers, or pairs such as `(12,3)`. */
function firstOf(positions: readonly (Cell | undefined)[]): Cell {
  const numbersOf = (position: Cell): number[] =>
    String(position).match(/-?\d+/g)?.map(Number) ?? [];
  return positions
    .filter((position) => position != null)
    .reduce<Cell>((first, position) => {
      const [[a = 0, b = 0], [c = Infinity, d = 0]] = [numbersOf(position), numbersOf(first)];
      return (a - c || b - d) < 0 ? position : first;
    }, null);
}

export function witnessIn({ origin }: Table, result: Result): Witness | undefined {
  const { parts, rows, lastLoadedAt, isText, refusal, task } = result;
  if (refusal || task.memo.hasMixedZones) return undefined;
  const isWhole =
    parts.length === (origin.expectGroups?.length ?? 1) &&
    parts.every(({ asOf }) => asOf !== null) &&
    (!origin.loadedAtColumn || lastLoadedAt !== null);
  if (!isWhole) return undefined;
  const asOf = new Map(parts.map((part) => [part.key, part.asOf]));
  return { asOf, lastLoadedAt, isText, position: firstOf(rows.map((row) => row.position)) };
}

/** Whether each group still has rows that are as new as its witnesses were. */
function isWitnessed(result: Result): boolean {
  const { witness } = result.task.memo;
  if (!witness || result.refusal || result.parts.length !== witness.asOf.size) return false;
  const { asOf, lastLoadedAt } = witness;
  return (
    result.parts.every((part) => orderOf(part.asOf) >= orderOf(asOf.get(part.key))) &&
    (lastLoadedAt === null || orderOf(result.lastLoadedAt) >= orderOf(lastLoadedAt))
  );
}

/** A condition that every witness meets, and every newer row. */
function sinceWitnesses(table: Table, witnesses: readonly Witness[]): string {
  const { database, origin } = table;
  const oldest = earliest(witnesses.flatMap(({ asOf }) => [...asOf.values()]));
  const isText = witnesses.some((witness) => witness.isText);
  const isNew = `${timeSql(table)} >= ${timeLiteral(database, oldest, isText)}`;
  if (!origin.loadedAtColumn) return isNew;
  const loadedAt = timeLiteral(database, earliest(witnesses.map((one) => one.lastLoadedAt)), false);
  return `(${isNew} OR ${database.quote(origin.loadedAtColumn)} >= ${loadedAt})`;
}

async function lookAtFewer(table: Table, tasks: readonly Task[], results: Result[]): Promise<void> {
  const witnesses = tasks.flatMap((task) => task.memo.witness ?? []);
  // One scan for a task without witnesses serves them all.
  if (witnesses.length < tasks.length) return;
  const filter = sinceWitnesses(table, witnesses);
  results.push(...(await look(table, tasks, { filter })).filter(isWitnessed));
}

function without(tasks: readonly Task[], results: readonly Result[]): Task[] {
  const answered = new Set(results.map(({ task }) => task));
  return tasks.filter((task) => !answered.has(task));
}

/** A result for each task, from as few rows as its depth allows. */
export async function lookSparingly(table: Table, tasks: readonly Task[]): Promise<Result[]> {
  const results: Result[] = [];
  if (maySave(table)) {
    await lookAtFewer(table, tasks, results).catch((error: unknown) => {
      const failure = failureOf(table.database, error);
      if (failure !== "not-found" && failure !== "query-failed") throw error;
      // As when a view has taken the table's place.
      table.memo.cannotSave = true;
    });
  }
  const rest = without(tasks, results);
  if (rest.length === 0) return results;
  const whole = await look(table, rest);
  table.costs.wholeMs = whole[0]?.answer.costMs ?? 0;
  return [...results, ...whole];
}
