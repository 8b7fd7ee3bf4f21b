import type { CheckRequest, Finding } from "./check.js";
import { failureIn, foundForAll, type Findings, type Found } from "./findings.js";
import { failureOf } from "./gate.js";
import { planOf, type Plan } from "./plan.js";
import { refusalOfClockSql, refusalOfTicking } from "./query-time.js";
import { findingOf, readRows, TooManyRows, type Look, type Result } from "./read.js";
import { refusalOfPolicies } from "./row-security.js";
import { canSeek } from "./seek-sql.js";
import { split, type Answer, type Sender } from "./send.js";
import { zoneFor } from "./server-zone.js";
import { refusalOfSessionZone } from "./session-zone.js";
import { SLOW_LOOK_MS, hasIndex, isStoredTable, type Table } from "./table.js";
import { inTimeOrder } from "./text-order.js";
import { earliest } from "./times.js";

function lookIn(table: Table, sender: Sender): Look {
  return async (requests, filter) => {
    const plan = planOf(table, requests, { filter });
    return readRows(plan, await sender.ask(table.database, plan));
  };
}

function hasEveryPart({ origin }: Table, { parts }: Result): boolean {
  const expected = origin.expectGroups?.length ?? 1;
  return parts.length === expected && parts.every(({ asOf }) => asOf !== null);
}

/** Where no row is as new as at the last check, rows have gone, and the older ones count again. */
async function withOlderRows(
  { table, rows }: Plan,
  results: Result[],
  look: Look,
): Promise<Result[]> {
  const lacking = new Set(rows.isRecent ? results.filter((one) => !hasEveryPart(table, one)) : []);
  if (lacking.size === 0) return results;
  const again = await look([...lacking].map(({ request }) => request));
  return [...results.filter((result) => !lacking.has(result)), ...again];
}

/** What the next check of an entry goes by. */
function remember({ table }: Plan, result: Result, mark: string | undefined): void {
  const {
    request: { memo },
    answer,
    parts,
    isText,
  } = result;
  const isCostly = memo.since || memo.isBilled || answer.costMs >= SLOW_LOOK_MS;
  const time =
    isCostly && hasEveryPart(table, result) ? earliest(parts.map(({ asOf }) => asOf)) : null;
  memo.since = time === null ? undefined : { time, isText };
  memo.isApart = false;
  memo.mark = mark;
}

/** Reads an answer, and asks again where its rows alone are not proof enough. */
async function read(plan: Plan, answer: Answer, sender: Sender): Promise<Findings> {
  const { table, marks } = plan;
  const { origin, database } = table;
  const look = lookIn(table, sender);
  const own = answer.rows.find(({ isTable }) => isTable);
  const markOf = (request: CheckRequest): string | undefined => {
    if (database.changeMarks) return marks === null ? request.memo.mark : marks?.get(request);
    // To ask a host that sleeps for its mark would wake it.
    return typeof own?.mark === "string" && !database.billed ? own.mark : undefined;
  };
  if (plan.rows.isHopeful && answer.costMs >= SLOW_LOOK_MS)
    table.memo.learnt.set("sorts slowly", true);
  const greatest = await withOlderRows(plan, readRows(plan, answer), look);
  for (const result of greatest) remember(plan, result, markOf(result.request));

  const results = await inTimeOrder(table, greatest, look);
  const isTable = database.writeMarks ? own !== undefined : isStoredTable(database, table.columns);
  const isStored = isTable && origin.kind === "column";
  const ofClock = isStored ? undefined : await refusalOfClockSql(table, results, sender);
  const ofZone = isStored || ofClock ? undefined : await refusalOfSessionZone(plan, answer, sender);
  const serverZone = await zoneFor(table, plan.requests, answer.rows, sender);
  const isSharedScan =
    origin.tenantColumn && !canSeek(table) && !hasIndex(table, origin.tenantColumn);
  const scanMs = isSharedScan ? answer.costMs : undefined;

  function conclude(result: Result, refusal: Finding | undefined): Found {
    const { request } = result;
    const finding = refusal ?? findingOf(table, result, markOf(request));
    const followsSync = request.sync !== undefined && answer.syncs.has(request.sync);
    return { request, finding: { serverZone, scanMs, followsSync, ...finding } };
  }
  async function confirm(result: Result): Promise<Findings> {
    const refusal = (await refusalOfPolicies(table, result, look, sender)) ?? ofClock;
    if (refusal || isStored) return [conclude(result, refusal)];
    const ofTicking = await refusalOfTicking(table, result, look, sender);
    return [conclude(result, ofTicking ?? ofZone)];
  }
  return results.map((result) =>
    result.refusal || (isStored && !origin.tenantSetting)
      ? conclude(result, result.refusal)
      : confirm(result).catch((error: unknown) => fail(table, [result.request], error)),
  );
}

function fail(
  { database, name }: Table,
  requests: readonly CheckRequest[],
  error: unknown,
): Findings {
  // dbt names each table's database, which on a replica may be called otherwise.
  const mayBeMisnamed = name.length > 2 && isWrongSql(database, error);
  const fix = `Check its names and grants, and that the connection reaches the database ${name[0]}; if dbt's name for that differs, map it in databaseNames.`;
  return foundForAll(requests, failureIn(database, error, mayBeMisnamed ? fix : undefined));
}

function isWrongSql(database: Table["database"], error: unknown): boolean {
  return ["not-found", "query-failed"].includes(failureOf(database, error));
}

/** Whether a statement for several tenants may have failed because of only some of them. */
async function mayBeOwnFault(
  { table, requests, isQuickOnly }: Plan,
  error: unknown,
  sender: Sender,
): Promise<boolean> {
  if (error instanceof TooManyRows) return true;
  const failure = failureOf(table.database, error);
  if (failure !== "query-failed") return failure === "timeout" && isQuickOnly === true;
  // A statement that fails with no rows and no tenant's text is wrong for everyone.
  const nobody = requests.slice(0, 1).map((request) => ({ ...request, tenant: "0" }));
  return lookIn(table, sender)(nobody, "1 = 0").then(
    () => true,
    () => false,
  );
}

/** After a failure: tries plainer SQL, then fewer tenants together, and then gives up. */
async function recover(
  plan: Plan,
  error: unknown,
  sender: Sender,
  isPart: boolean,
): Promise<Findings> {
  const { table, requests, rows, marks } = plan;
  const { database, memo } = table;
  const again = (next: Plan, isOwnPart: boolean, onAnswer?: () => void): Promise<Findings> => {
    const sent = sender.ask(database, next).then((answer) => (onAnswer?.(), answer));
    return checkTable({ ...next, marks }, sent, sender, isOwnPart);
  };
  if (sender.deadline.remainingMs() < 1) return fail(table, requests, error);
  if (rows.isHopeful && failureOf(database, error) === "timeout") {
    memo.learnt.set("sorts slowly", true);
    return again(planOf(table, requests), isPart);
  }
  const isRefused =
    !(error instanceof TooManyRows) && failureOf(database, error) === "query-failed";
  // Citus refuses a seek on a distributed table, and a column's type can change under a lower bound.
  if (isRefused && (canSeek(table) || rows.isRecent)) {
    const plain = planOf({ ...table, isPlain: true }, requests);
    return again(plain, isPart, () => memo.learnt.set("is plain", true));
  }
  if (plan.isLarge && (await mayBeOwnFault(plan, error, sender)))
    return split(requests).map((part) => again(planOf(table, part), true));

  // Unless it is one tenant's fault, a column may have been renamed or retyped, or an index dropped.
  const isOwnFault = !plan.isLarge && (isPart || requests[0]?.memo.isApart);
  if (isOwnFault) for (const request of requests) request.memo.isApart = true;
  else if (isWrongSql(database, error) || canSeek(table)) memo.learnt.forget();
  return fail(table, requests, error);
}

/** The findings of a plan that has been sent. `isPart`: it is a part of one that failed. */
export async function checkTable(
  plan: Plan,
  sent: Promise<Answer>,
  sender: Sender,
  isPart = false,
): Promise<Findings> {
  try {
    return await read(plan, await sent, sender);
  } catch (error) {
    return recover(plan, error, sender, isPart);
  }
}
