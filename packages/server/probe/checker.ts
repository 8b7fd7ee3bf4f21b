import { groupBy } from "../../core/shared.js";
import { createDeadline, waitFor } from "../timers.js";
import { callRead } from "./call-read.js";
import { planLog, readLog, type LogPlan } from "./check-log.js";
import { checkTable } from "./check-table.js";
import type { Checker, CheckRequest, Finding } from "./check.js";
import { failed, foundForAll, type Findings, type Found, type Step } from "./findings.js";
import { locate, type Located } from "./location.js";
import { readMarks } from "./marks.js";
import { Memos } from "./memo.js";
import { planTable, type Plan } from "./plan.js";
import { Sender } from "./send.js";

/**
 * Goes on with the steps that are ready, so that they share statements. Those that must await
 * something, such as the catalog, go on together too, but for any that takes longer than `waitMs`.
 */
function proceed<Next>(
  steps: readonly (Step<Next> | Promise<Step<Next>>)[],
  waitMs: number,
  goOn: (next: Next[]) => Findings,
): Findings {
  const run = (ready: readonly Step<Next>[]): Findings => [
    ...ready.flatMap(({ found }) => found),
    ...goOn(ready.flatMap(({ next }) => next)),
  ];
  const coming = steps.filter((step) => step instanceof Promise);
  const now = run(steps.filter((step): step is Step<Next> => !(step instanceof Promise)));
  if (coming.length === 0) return now;

  const arrived = new Map<Promise<Step<Next>>, Step<Next>>();
  const all = Promise.all(coming.map(async (step) => arrived.set(step, await step)));
  const later = waitFor(all, waitMs).then(() => [
    ...run([...arrived.values()]),
    ...coming.filter((step) => !arrived.has(step)).map(async (step) => run([await step])),
  ]);
  return [...now, later];
}

/** Plans, sends and reads the checks of one database. */
function checkDatabase(located: [Located, ...Located[]], sender: Sender, memos: Memos): Findings {
  const [{ database }] = located;
  const marks = readMarks(database, located, sender);
  const byTable = groupBy(located, ({ origin, name }) =>
    origin.kind === "log" ? name : origin,
  ).flatMap((same) =>
    typeof same[0].origin.table === "function"
      ? groupBy(same, ({ name }) => JSON.stringify(name))
      : [same],
  );
  const steps = byTable.map((same) => {
    const [{ origin, name, memo }] = same;
    const requests = same.map(({ request }) => request);
    const place = { database, name, memo, ofDatabase: memos.of(database).learnt };
    if (origin.kind === "log") return planLog({ origin, ...place }, requests);
    return planTable({ origin, ...place }, requests, marks, sender);
  });
  return proceed<Plan | LogPlan>(steps, sender.quickMs, (plans) =>
    sender
      .send(database, plans)
      .map(([plan, answer]) =>
        "log" in plan ? readLog(plan, answer, sender) : checkTable(plan, answer, sender),
      ),
  );
}

async function checkAll(
  requests: readonly CheckRequest[],
  sender: Sender,
  memos: Memos,
): Promise<Findings> {
  const called: Promise<Findings>[] = [];
  const steps = requests.flatMap((request) => {
    const { origin } = request.source;
    if (origin.kind !== "read") return locate(request, origin, memos);
    const calling = callRead(origin.read, request.tenant, sender.deadline.signal);
    called.push(calling.then((finding) => foundForAll([request], finding)));
    return [];
  });
  const checked = proceed(steps, sender.quickMs, (located) =>
    groupBy(located, ({ database }) => database).flatMap((same) =>
      checkDatabase(same, sender, memos),
    ),
  );
  return [...called, ...checked];
}

export function createChecker(limits: { waitMs: number; timeoutMs: number }): Checker {
  const { waitMs, timeoutMs } = limits;
  // A batch, its part and a single table can each run out of time, and the rest still answer.
  const quickMs = Math.min(Math.max(waitMs / 5, 50), timeoutMs / 5, 1000);
  const memos = new Memos();

  return (requests) => {
    if (requests.length === 0) return [];
    const startedMs = performance.now();
    const open = new Map<CheckRequest, (finding: Finding) => void>();
    const findings = requests.map(
      (request) => new Promise<Finding>((resolve) => open.set(request, resolve)),
    );
    const deadline = createDeadline(timeoutMs, (error) => {
      sender.abandon();
      giveUp(failed("timeout", error));
    });
    const sender = new Sender(deadline, quickMs, open);

    function settle({ request, finding }: Found): void {
      const isCalled = request.source.origin.kind === "read";
      const costMs = isCalled ? performance.now() - startedMs : sender.costOf(request);
      open.get(request)?.({ costMs, isBilled: request.memo.isBilled === true, ...finding });
      open.delete(request);
      if (open.size === 0) deadline.clear();
    }
    function giveUp(finding: Finding): void {
      foundForAll([...open.keys()], finding).forEach(settle);
    }
    function collect(all: Findings): void {
      for (const one of all) {
        if (!(one instanceof Promise)) settle(one);
        else one.then(collect, (error: unknown) => giveUp(failed("query-failed", error)));
      }
    }
    collect([checkAll(requests, sender, memos)]);
    return findings;
  };
}
