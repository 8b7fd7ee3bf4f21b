import { isCalm } from "../../core/shared.js";
import type { Report } from "../errors.js";
import type { Checker, CheckRequest, Finding } from "../probe/check.js";
import { explain } from "../problems.js";
import type { Pulse } from "../timers.js";
import { expectedCostMs, type Ceiling } from "./ceiling.js";
import type { Check, Entry } from "./entry.js";
import { withLineage, type LineageParts } from "./lineage.js";
import { costOf, nextReading } from "./next-reading.js";
import type { Reading } from "./reading.js";
import { deadlinesPassed, lastSyncOf } from "./sync.js";

export interface RunParts extends LineageParts {
  checker: Checker;
  ceiling: Ceiling;
  report: Report;
  /** Stores the entry's reading, where there is a store. */
  save(entry: Entry): Promise<void> | undefined;
}

/** The checks that go to the checker in one call. */
export interface Run {
  pulse: Pulse;
  /** Only a routine check is shared with callers, put off by a mark, or counted by the ceiling. */
  kind: "routine" | "measure" | "record";
  /** These tables are being read again after their syncs. That is done once, however slow a sync. */
  isRepeat?: boolean;
}

/** Checks entries together. Each promise gives the entry's reading, or null if that was dropped. */
type Runner = (entries: readonly Entry[], run: Run) => Promise<Reading | null>[];

/** One entry's check, as things stood when it began. */
interface Attempt {
  entry: Entry;
  /** One for each replica. */
  requests: CheckRequest[];
  memos: Entry["memos"];
  turn: number;
  askedAtMs: number;
  startedMs: number;
  expectedMs: number;
  /** The check that callers were waiting on. */
  shared: Check | null;
  /** Its `syncedBy`, with that one's reading then, and its check if that is in the same run. */
  sync?: { entry: Entry; reading: Reading | null; attempt: Attempt | undefined };
  finished?: Promise<Reading | null>;
}

const NO_REPLICA = [undefined];

function begin(entry: Entry, nowMs: number, startedMs: number, { kind, isRepeat }: Run): Attempt {
  const { source, tenant, memos } = entry;
  const { origin } = source;
  const databases = origin.kind !== "read" && origin.replicas.length ? origin.replicas : NO_REPLICA;
  const isRoutine = kind === "routine";
  const isMeasured = kind === "measure";
  const unlessMark = isRoutine && !isRepeat ? entry.markAt(nowMs) : undefined;
  return {
    entry,
    requests: databases.map((database, at) => {
      const memo = (memos[at] ??= {});
      return { source, tenant, database, unlessMark, isMeasured, memo, sync: undefined };
    }),
    memos,
    // A measurement comes after a routine check that another instance began in the same ms.
    turn: entry.nextTurn(isRoutine ? nowMs : nowMs + 1),
    askedAtMs: nowMs,
    startedMs,
    expectedMs: expectedCostMs(entry),
    shared: isRoutine ? entry.check : null,
  };
}

export function createRunner(parts: RunParts): Runner {
  const { registry, checker, ceiling, report, now } = parts;
  const repeats = new WeakMap<Run, { entries: Entry[]; started: Promise<ReturnType<Runner>> }>();

  function reportNewProblem(entry: Entry, { problem }: Reading, detail: string | undefined): void {
    const { source, tenant, reported } = entry;
    // Any request may name a tenant, and one that has no data is no fault.
    const isEmpty = problem?.reason === "no-rows" || problem?.reason === "no-record";
    const fault = isCalm(problem) || (isEmpty && !registry.isKnown(entry)) ? null : problem;
    entry.reported = fault?.reason ?? detail ?? null;
    if (entry.reported === null || entry.reported === reported) return;
    const context = {
      source: source.id,
      reason: fault?.reason ?? null,
      ...(tenant !== null && { tenant }),
    };
    report([fault && explain(fault), detail].filter(Boolean).join(" Details: "), context);
  }

  function conclude(attempt: Attempt, findings: Finding[], reading: Reading): void {
    const { entry, shared, startedMs } = attempt;
    if (entry.accept(reading)) {
      const saved = parts.save(entry);
      entry.check?.settle(saved);
      reportNewProblem(entry, reading, findings.find(({ detail }) => detail)?.detail);
    }
    // Overtaken, it still releases its own callers, but not those of a check opened since.
    shared?.settle();
    registry.publish({
      kind: "check",
      entry,
      durationMs: performance.now() - startedMs,
      costMs: costOf(findings),
      problem: reading.problem,
      isPutOff: findings[0]?.isUnchanged === true,
    });
  }

  /**
   * Whether a table is late, and its sync has an answer that came too late to count:
   *
   *     sync   |------------| 4 minutes old
   *     table     |----| 3 days old         |----| read again, and fresh
   */
  async function hasMissedSync(
    attempt: Attempt,
    reading: Reading,
    isPutOff: boolean,
  ): Promise<boolean> {
    const { entry, sync, askedAtMs } = attempt;
    const { source } = entry;
    if (!sync) return false;
    const passed = deadlinesPassed(source, reading, reading.lastSyncMs, askedAtMs);
    if (passed === 0) return false;
    await (sync.attempt?.finished ?? (sync.entry.check && parts.refresh(sync.entry)));
    const ifReadNow = isPutOff ? { ...reading, measuredAtMs: askedAtMs } : reading;
    const lastSyncMs = lastSyncOf(source, ifReadNow, sync.entry.reading, null);
    // A table that a mark has put off is costly, and is read only if that changes its status.
    return isPutOff
      ? deadlinesPassed(source, reading, lastSyncMs, askedAtMs) < passed
      : (lastSyncMs ?? 0) > (reading.lastSyncMs ?? 0);
  }

  /** Reads a table again, together with the others of its run that ask for that in this tick. */
  async function repeat(entry: Entry, run: Run): Promise<void> {
    let next = repeats.get(run);
    if (!next) {
      const entries: Entry[] = [];
      const started = Promise.resolve().then(() => {
        repeats.delete(run);
        return runTogether(entries, { ...run, isRepeat: true });
      });
      repeats.set(run, (next = { entries, started }));
    }
    const at = next.entries.push(entry) - 1;
    await (
      await next.started
    )[at];
  }

  async function finish(
    attempt: Attempt,
    answers: Promise<Finding>[],
    run: Run,
  ): Promise<Reading | null> {
    const findings: Finding[] = [];
    for (const answer of answers) findings.push(await answer);
    const { entry, turn, askedAtMs, shared } = attempt;
    const nowMs = now();
    // After a freeze, an answer is as old as its question, and a timeout is not the source's fault.
    const wasFrozen = run.pulse.isBroken();
    if (shared && !wasFrozen) ceiling.spend(entry, costOf(findings) - attempt.expectedMs, nowMs);
    const hasTimedOut = findings.some(({ problem }) => problem?.reason === "timeout");
    // New memos mean that a reload has given the source another function meanwhile.
    if ((wasFrozen && hasTimedOut && shared) || entry.memos !== attempt.memos) {
      shared?.settle();
      return null;
    }
    let sync = attempt.sync?.reading ?? null;
    if (attempt.sync?.attempt && findings.every(({ followsSync }) => followsSync))
      sync = (await attempt.sync.attempt.finished) ?? sync;
    const checkedAtMs = wasFrozen ? askedAtMs : nowMs;
    let reading = nextReading(entry, { findings, sync, turn, askedAtMs, checkedAtMs, nowMs });
    const isPutOff = findings[0]?.isUnchanged === true;
    if (attempt.sync && !run.isRepeat && (await hasMissedSync(attempt, reading, isPutOff))) {
      await repeat(entry, run);
      return null;
    }
    if (entry.source.dependsOn.length > 0) reading = await withLineage(entry, reading, parts);
    conclude(attempt, findings, reading);
    return reading;
  }

  function linkSyncs(attempts: readonly Attempt[]): void {
    const synced = attempts.filter(({ entry }) => entry.source.sync?.by);
    if (synced.length === 0) return;
    const byEntry = new Map(attempts.map((attempt) => [attempt.entry, attempt]));
    for (const attempt of synced) {
      const entry = registry.syncOf(attempt.entry);
      if (!entry) continue;
      const together = byEntry.get(entry);
      attempt.sync = { entry, reading: entry.reading, attempt: together };
      attempt.requests.forEach((request, at) => (request.sync = together?.requests[at]));
    }
  }

  function runTogether(entries: readonly Entry[], run: Run): Promise<Reading | null>[] {
    const [nowMs, startedMs] = [now(), performance.now()];
    const attempts = entries.map((entry) => begin(entry, nowMs, startedMs, run));
    linkSyncs(attempts);
    const requests: CheckRequest[] = [];
    for (const attempt of attempts) requests.push(...attempt.requests);
    const findings = checker(requests);
    let at = 0;
    return attempts.map((attempt) => {
      const answers = findings.slice(at, (at += attempt.requests.length));
      if (attempt.shared) ceiling.spend(attempt.entry, attempt.expectedMs, nowMs);
      return (attempt.finished = finish(attempt, answers, run));
    });
  }

  return runTogether;
}
