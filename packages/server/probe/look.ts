import { chunk, MINUTE_MS } from "../../core/shared.js";
import { failureOf } from "./gate.js";
import { gathered, rejectAll, resolveAll, type Calls } from "./gather.js";
import { mostTogether, planOf, type Look } from "./plan.js";
import { readRows, TooManyRows, type Result } from "./read.js";
import { canSeek } from "./seek-sql.js";
import { ask, split, type Answer } from "./send.js";
import type { Table } from "./table.js";
import { orderOf } from "./times.js";

type Looks = [Look, ...Look[]];

export function hasSeconds({ rows }: Answer): boolean {
  return rows.some(({ asOf, newest }) => Math.abs(orderOf(newest ?? asOf) % MINUTE_MS) > 0);
}

/** Plans, sends and reads. Where a quicker form of SQL fails, it tries the plain one, and keeps to that. */
async function resultsOf(table: Table, looks: Looks): Promise<Result[]> {
  const plan = planOf(table, looks);
  try {
    const given = await ask(plan);
    table.memo.hasSeconds ||= hasSeconds(given);
    return readRows(plan, given);
  } catch (error) {
    const failure = error instanceof TooManyRows ? null : failureOf(table.database, error);
    if (failure === "timeout" && plan.rows.isHopeful) {
      table.memo.learnt.set("sorts slowly", true);
      return resultsOf(table, looks);
    }
    // Citus refuses a seek on a distributed table, and a column's type can change under a lower bound.
    if (failure !== "query-failed" || !(canSeek(table) || plan.rows.recent)) throw error;
    const plain = { ...table, isPlain: true };
    const results = await resultsOf(plain, looks);
    table.memo.learnt.set("table", plain);
    return results;
  }
}

/** Whether a statement for several tenants may have failed because of only some of them. */
async function mayBeOwnFault({ check }: Look, error: unknown): Promise<boolean> {
  const { table, request, sender } = check;
  if (!table.origin.tenantColumn || sender.deadline.remainingMs() < 1) return false;
  if (error instanceof TooManyRows) return true;
  const failure = failureOf(table.database, error);
  if (failure !== "query-failed") return failure === "timeout" && canSeek(table);
  // A statement that fails with no rows and no tenant's text is wrong for everyone.
  const nobody = { ...check, request: { ...request, tenant: "0" } };
  return ask(planOf({ ...table, isPlain: true }, [{ check: nobody, filter: "1 = 0" }])).then(
    () => true,
    () => false,
  );
}

/** After a failure, asks for fewer tenants together. `isPart`: these are some of those that failed. */
async function answer(calls: Calls<Look, Result>, isPart: boolean): Promise<unknown> {
  const [{ item: first }] = calls;
  const { table, request } = first.check;
  try {
    return resolveAll(calls, await resultsOf(table, calls.map(({ item }) => item) as Looks));
  } catch (error) {
    if (calls.length > 1 && (await mayBeOwnFault(first, error)))
      return Promise.all(split(calls).map((part) => answer(part, true)));
    if (calls.length === 1 && isPart) request.memo.isApart = true;
    return rejectAll(calls, error);
  }
}

/** Looks at one check's rows. The tenants of a table that look in one tick share a plan. */
export const look = gathered<Look, Result>(
  [
    ({ check }) => check.sender,
    ({ check }) => check.table.memo,
    ({ check: { request } }) => (request.memo.isApart ? request : null),
    ({ filter }) => filter,
  ],
  async (calls) => {
    const parts = chunk(calls, mostTogether(calls[0].item.check.table));
    await Promise.all(parts.map((part) => answer(part, false)));
  },
);
