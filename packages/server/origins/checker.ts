import { chunk } from "../chunk.js";
import type { Database, Row } from "../database.js";
import { diagnose } from "../problems.js";
import { describeError } from "../errors.js";
import type { Checker, Finding } from "./check.js";
import { callRead } from "./read.js";
import type { LogOrigin, Source, TableOrigin } from "../config/source.js";
import type { Read } from "../config/source-options.js";
import { createDeadline } from "../timers.js";
import { sendProbes, type Probe } from "./batches.js";
import { failureOf, queriesWithin, type Budget } from "./gate.js";
import { logProbe, tableProbe } from "./sql.js";
import { isAuto, rankTimeColumns } from "./time-column.js";

type Finish = (source: Source, finding: Finding) => void;

const failed = (reason: Parameters<typeof diagnose>[0], error: unknown): Finding => ({
  problem: diagnose(reason),
  detail: describeError(error),
});

interface Plan {
  key: string;
  /** Unset while `column: "auto"` has not been looked up. */
  sql: string | undefined;
  habit: Probe["habit"];
}

const LOG_ROWS_PER_PROBE = 250;
const NO_RECORD: Finding = { problem: diagnose("no-record") };
const SEVERAL_RECORDS: Finding = {
  problem: diagnose("unreadable-timestamp", {
    meaning: "The log holds several rows for this source.",
    fix: "Keep one, and make table_name its primary key.",
  }),
};

function findingIn(rows: Row[] | undefined): Finding {
  if (!rows) return NO_RECORD;
  return rows.length > 1 ? SEVERAL_RECORDS : { asOf: rows[0]![1], lastLoadedAt: rows[0]![2] };
}

function failureIn(database: Database, error: unknown): Finding {
  const failure = failureOf(database, error);
  return failed(failure === "locked" ? "timeout" : failure, error);
}

/** The column that `"auto"` stands for, or why there is none. */
async function lookUpColumn(origin: TableOrigin, budget: Budget): Promise<string | Finding> {
  const { database, table } = origin;
  try {
    const columns = await database.catalog?.columns(queriesWithin(database, budget), table);
    if (columns?.length === 0) return failed("not-found", `no table ${table.join(".")}`);
    return rankTimeColumns(columns ?? [])[0]?.name ?? { problem: diagnose("no-time-column") };
  } catch (error) {
    return failureIn(database, error);
  }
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
  const plans = new Map<object, Plan>();

  function planFor(subject: Source | Database): Plan {
    const plan = plans.get("origin" in subject ? subject.origin : subject) ?? {
      key: `${plans.size}`,
      sql: undefined,
      habit: { costMs: 0 },
    };
    plans.set("origin" in subject ? subject.origin : subject, plan);
    return plan;
  }

  function probeTable(source: Source, origin: TableOrigin, finish: Finish): Probe {
    const plan = planFor(source);
    return {
      sql: (plan.sql ??= tableProbe(origin, plan.key)),
      habit: plan.habit,
      answer: (rows) => finish(source, findingIn(rows.get(plan.key))),
      fail(error) {
        // The column that "auto" picked may have been renamed.
        if (failureOf(origin.database, error) === "not-found") plan.sql = undefined;
        finish(source, failureIn(origin.database, error));
      },
    };
  }

  function probeLog(sources: readonly Source[], finish: Finish): Probe {
    const origin = sources[0]!.origin as LogOrigin;
    const nameOf = (source: Source): string => (source.origin as LogOrigin).value;
    const keys = new Map(sources.map((source) => [nameOf(source), planFor(source).key]));
    return {
      sql: logProbe(origin, keys),
      habit: planFor(origin.database).habit,
      answer(rows) {
        for (const source of sources)
          finish(source, findingIn(rows.get(keys.get(nameOf(source))!)));
      },
      fail(error) {
        const finding = failureIn(origin.database, error);
        for (const source of sources) finish(source, finding);
      },
    };
  }

  return (requests, onFinding) => {
    const sources = requests.map(({ source }) => ({ ...source }));
    const requestOf = new Map(sources.map((source, at) => [source, requests[at]!]));
    const open = new Set(sources);
    const finish: Finish = (source, finding) => {
      if (!open.delete(source)) return;
      if (open.size === 0) deadline.clear();
      onFinding(requestOf.get(source)!, finding);
    };
    const deadline = createDeadline(timeoutMs, (error) => {
      const finding = failed("timeout", error);
      for (const source of open) finish(source, finding);
    });
    const budget: Budget = { deadline, quickMs };

    const due = new Map<Database, { probes: Probe[]; logged: Source[] }>();
    for (const source of sources) {
      const { origin } = source;
      if (origin.kind === "read") {
        void callRead(origin.read, requestOf.get(source)!.tenant, deadline.signal).then((finding) =>
          finish(source, finding),
        );
      } else if (origin.kind !== "log" && isAuto(origin) && !planFor(source).sql) {
        void lookUpColumn(origin, budget).then((value) => {
          if (typeof value !== "string") return finish(source, value);
          sendProbes(origin.database, budget, [probeTable(source, { ...origin, value }, finish)]);
        });
      } else {
        const group = due.get(origin.database) ?? { probes: [], logged: [] };
        due.set(origin.database, group);
        if (origin.kind === "log") group.logged.push(source);
        else group.probes.push(probeTable(source, origin, finish));
      }
    }
    for (const [database, { probes, logged }] of due) {
      const logProbes = chunk(logged, LOG_ROWS_PER_PROBE).map((part) => probeLog(part, finish));
      sendProbes(database, budget, [...logProbes, ...probes]);
    }
  };
}
