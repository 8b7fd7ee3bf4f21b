import { groupBy, MINUTE_MS } from "../../core/shared.js";
import type { LogOrigin, TableOrigin } from "../config/source.js";
import type { Database, TableName } from "../database.js";
import { isFailure } from "../problems.js";
import { createDeadline } from "../timers.js";
import { createSender, type ProbeSender } from "./batches.js";
import { putOffUnchanged } from "./change-marks.js";
import { checkLog } from "./check-log.js";
import { checkTable } from "./check-table.js";
import type { Checker, CheckRequest, Finding } from "./check.js";
import { gather } from "./gather.js";
import { databaseFor, tableFor } from "./location.js";
import { allowLogin } from "./login.js";
import type { Cost, TableState } from "./memo.js";
import { callRead } from "./read.js";
import { failed, type Task } from "./task.js";

/** A task whose database and table are known. */
interface Located {
  task: Task;
  origin: TableOrigin | LogOrigin;
  database: Database;
  table: TableName;
}

/** How long a new index, or a view in a table's place, can go unnoticed. */
const RELEARN_AFTER_MS = 10 * MINUTE_MS;

function createState(): TableState {
  const costs = {
    ofOne: { lastMs: 0 },
    ofMany: { lastMs: 0 },
    ofNewRows: { lastMs: 0 },
    wholeMs: 0,
  };
  return { costs, memo: { sinceMs: performance.now() } };
}

function kept<Key extends object, T>(map: WeakMap<Key, T>, key: Key, create: () => T): T {
  const value = map.get(key) ?? create();
  map.set(key, value);
  return value;
}

function createTask(request: CheckRequest, onFinding: (finding: Finding) => void): Task {
  const task: Task = {
    ...request,
    costMs: 0,
    isFinished: false,
    finish(finding) {
      if (task.isFinished) return;
      task.isFinished = true;
      if (finding.isUnchanged) return onFinding(finding);
      const whole = Object.assign({ costMs: task.costMs }, finding);
      if (task.isBilled) whole.isBilled = true;
      if (task.mark && !isFailure(finding.problem)) whole.mark = task.mark;
      onFinding(whole);
    },
  };
  return task;
}

export function createChecker({
  waitMs,
  timeoutMs,
}: {
  waitMs: number;
  timeoutMs: number;
}): Checker {
  // A batch, its part and a single table can each run out of time, and the rest still answer.
  const quickMs = Math.min(Math.max(waitMs / 5, 50), timeoutMs / 5, 1000);
  const states = new WeakMap<Database, WeakMap<object, TableState>>();
  const logCosts = new WeakMap<Database, Record<"shared" | "ofTenants", Cost>>();

  function stateOf({ task: { memo }, origin, database, table }: Located): TableState {
    let state: TableState;
    if (typeof origin.table === "function") {
      const name = JSON.stringify(table);
      if (memo.table?.name !== name) memo.table = { ...createState(), name };
      state = memo.table;
    } else {
      state = kept(
        kept(states, database, () => new WeakMap()),
        origin,
        createState,
      );
    }
    const nowMs = performance.now();
    if (nowMs - state.memo.sinceMs > RELEARN_AFTER_MS) state.memo = { sinceMs: nowMs };
    return state;
  }

  function checkIn(sender: ProbeSender, located: readonly Located[]): void {
    const { database } = sender;
    const open = located.filter(({ task }) => !task.isFinished);
    const ofOneOrigin = ({ origin }: Located): unknown =>
      origin.kind === "log" ? origin.hasTenantRows : origin;
    const ofOneTable = ({ origin, table }: Located): unknown =>
      typeof origin.table === "function" && JSON.stringify(table);
    for (const group of groupBy(open, ofOneOrigin).flatMap((same) => groupBy(same, ofOneTable))) {
      const [{ origin, table: name }] = group;
      const tasks = group.map(({ task }) => task);
      if (origin.kind === "log") {
        const costs = kept(logCosts, database, () => ({
          shared: { lastMs: 0 },
          ofTenants: { lastMs: 0 },
        }));
        checkLog(sender, origin, tasks, origin.hasTenantRows ? costs.ofTenants : costs.shared);
        continue;
      }
      const { memo, costs } = stateOf(group[0]);
      const column = origin.kind === "column" ? (memo.column ?? origin.value) : undefined;
      void checkTable({ origin, database, name, sender, column, memo, costs }, tasks);
    }
  }

  function check(
    requests: readonly CheckRequest[],
    onFinding: (request: CheckRequest, finding: Finding) => void,
  ): void {
    if (requests.length === 0) return;
    let open = requests.length;
    const tasks = requests.map((request) =>
      createTask(request, (finding) => {
        if (--open === 0) deadline.clear();
        onFinding(request, finding);
      }),
    );
    const senders = new Map<Database, ProbeSender>();
    const deadline = createDeadline(timeoutMs, (error) => {
      for (const sender of senders.values()) sender.abandon();
      const finding = failed("timeout", error);
      for (const task of tasks) {
        if (task.source.origin.kind === "read") task.costMs = timeoutMs;
        task.finish(finding);
      }
    });

    const add = gather<Located>((all) => {
      for (const located of groupBy(all, ({ database }) => database)) {
        const [{ database }] = located;
        const sender = senders.get(database) ?? createSender(database, { deadline, quickMs });
        senders.set(database, sender);
        if (database.changeMarks)
          void putOffUnchanged(sender, located).then(() => checkIn(sender, located));
        else checkIn(sender, located);
      }
    });

    async function start(task: Task): Promise<void> {
      const { source, tenant } = task;
      const { origin } = source;
      if (origin.kind === "read") {
        const startedMs = performance.now();
        const finding = await callRead(origin.read, tenant, deadline.signal);
        task.costMs = performance.now() - startedMs;
        return task.finish(finding);
      }
      const database = await databaseFor(task.database ?? origin.database, tenant);
      if (task.isMeasured) allowLogin(database);
      task.isBilled = database.billed === true;
      add({ task, origin, database, table: tableFor(origin.table, tenant, database) });
    }
    for (const task of tasks) {
      start(task).catch((error: unknown) => task.finish(failed("query-failed", error)));
    }
  }

  return (requests) => {
    const resolvers = new Map<CheckRequest, (finding: Finding) => void>();
    const findings = requests.map(
      (request) => new Promise<Finding>((resolve) => resolvers.set(request, resolve)),
    );
    check(requests, (request, finding) => resolvers.get(request)?.(finding));
    return findings;
  };
}
