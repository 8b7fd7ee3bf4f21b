import { createDeadline } from "../timers.js";
import { callRead } from "./call-read.js";
import { checkLog } from "./check-log.js";
import { checkTable } from "./check-table.js";
import type { Checker, CheckRequest, Finding } from "./check.js";
import { failed } from "./failure.js";
import { inStep } from "./gather.js";
import { databaseFor, Places } from "./location.js";
import { allowLogin } from "./login.js";
import { Sender } from "./send.js";

/** One check, written as if it were alone. Those of one tick share their statements further down. */
async function check(request: CheckRequest, sender: Sender, places: Places): Promise<Finding> {
  const { source, tenant, memo } = request;
  const { origin } = source;
  if (origin.kind === "read") return callRead(origin.read, tenant, sender.deadline.signal);
  const option = request.database ?? origin.database;
  const database =
    typeof option === "function" ? await inStep(sender, databaseFor(option, tenant)) : option;
  memo.isBilled = database.billed;
  if (request.isMeasured) allowLogin(database);
  const place = places.of(request, origin, database, sender);
  return origin.kind === "log"
    ? checkLog({ place, origin, request, sender })
    : checkTable({ place, origin, request, sender });
}

export function createChecker(limits: { waitMs: number; timeoutMs: number }): Checker {
  const { waitMs, timeoutMs } = limits;
  // A batch, its part and a single table can each run out of time, and the rest still answer.
  const quickMs = Math.min(Math.max(waitMs / 5, 50), timeoutMs / 5, 1000);
  const places = new Places();

  return (requests) => {
    if (requests.length === 0) return [];
    const startedMs = performance.now();
    const open = new Map<CheckRequest, (finding: Finding) => void>();
    const findings = requests.map(
      (request) => new Promise<Finding>((resolve) => open.set(request, resolve)),
    );
    const deadline = createDeadline(timeoutMs, (error) => {
      sender.abandon();
      for (const request of open.keys()) settle(request, failed("timeout", error));
    });
    const sender = new Sender(deadline, quickMs, open);

    function settle(request: CheckRequest, finding: Finding): void {
      const isCalled = request.source.origin.kind === "read";
      const costMs = isCalled ? performance.now() - startedMs : sender.costOf(request);
      open.get(request)?.({ costMs, isBilled: request.memo.isBilled === true, ...finding });
      open.delete(request);
      if (open.size === 0) deadline.clear();
    }
    for (const request of requests) {
      check(request, sender, places).then(
        (finding) => settle(request, finding),
        (error: unknown) => settle(request, failed("query-failed", error)),
      );
    }
    return findings;
  };
}
