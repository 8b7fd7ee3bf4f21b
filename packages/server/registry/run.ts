import { isCalm } from "../../core/shared.js";
import type { Checker, CheckRequest, Finding } from "../probe/check.js";
import { createChecker } from "../probe/checker.js";
import { explain } from "../problems.js";
import type { Store } from "../store/index.js";
import { inBatches, waitFor, type Pulse } from "../timers.js";
import { expectedCostMs, type Ceiling } from "./ceiling.js";
import type { Check, Entry } from "./entry.js";
import { withLineage, type LineageParts } from "./lineage.js";
import { costOf, nextReading } from "./next-reading.js";
import type { Reading } from "./reading.js";
import type { InstanceParts } from "./registry.js";
import { deadlinesPassed, lastSyncOf, mayShareStatement } from "./sync.js";

export interface CheckParts extends InstanceParts {
  store: Store | undefined;
}

/** Each gives its entry's new reading, or null if that was dropped. */
type Running = Map<Entry, Promise<Reading | null>>;

/** What checks that began together have in common. */
interface Run {
  pulse: Pulse;
  /** Only a routine check is shared with callers, put off by a mark, or counted by the ceiling. */
  kind: "routine" | "measure" | "record";
  /** Reads tables again after their syncs. Left out in that second read, since there is no third. */
  repeat?: (entries: readonly Entry[]) => Promise<Running>;
}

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
  /** The reading of its `syncedBy`. */
  syncReading: Reading | null;
  finished: Promise<Reading | null> | undefined;
}

const NO_REPLICA = [undefined];

/** Takes entries through the checker, and gives each its next reading. */
export class Runner {
  readonly #checker: Checker;
  readonly #lineage: LineageParts;

  constructor(
    private readonly parts: CheckParts,
    private readonly ceiling: Ceiling,
    /** For the entries that a reading depends on: its sync, and what it was built from. */
    private readonly refresh: LineageParts["refresh"],
  ) {
    this.#checker = createChecker(parts.settings);
    this.#lineage = { registry: parts.registry, store: parts.store, refresh };
  }

  /** A table that cannot share a statement with its sync is read after it, unless the sync is slow. */
  async run(entries: readonly Entry[], { pulse, kind }: Run): Promise<unknown> {
    const { registry, settings } = this.parts;
    const repeat = inBatches((again: Entry[]) => this.#send(again, { pulse, kind }));
    const run = { pulse, kind, repeat };
    const syncs = new Map<Entry, Entry>();
    let due: Set<Entry> | undefined;
    for (const entry of entries) {
      const sync = registry.syncOf(entry);
      if (sync && (due ??= new Set(entries)).has(sync) && !mayShareStatement(entry, sync))
        syncs.set(entry, sync);
    }
    const first = entries.filter((entry) => !syncs.has(entry));
    const running = this.#send(first, run);
    if (syncs.size === 0) return Promise.all(running.values());

    const tables = [...syncs.keys()];
    // A page waits for a table, but a second read of a billed one costs money.
    const isPatient = kind !== "routine" || tables.every(({ reading }) => reading?.isBilled);
    const synced = Promise.all([...syncs.values()].flatMap((sync) => running.get(sync) ?? []));
    await waitFor(synced, isPatient ? settings.timeoutMs : settings.waitMs / 2);
    return Promise.all([...running.values(), ...this.#send(tables, run).values()]);
  }

  #begin(entry: Entry, { kind, repeat }: Run, nowMs: number, startedMs: number): Attempt {
    const { source, tenant, memos } = entry;
    const { origin } = source;
    const hasReplicas = origin.kind !== "read" && origin.replicas.length > 0;
    const isRoutine = kind === "routine";
    const isMeasured = kind === "measure";
    const unlessMark = isRoutine && repeat ? entry.markAt(nowMs) : undefined;
    return {
      entry,
      requests: (hasReplicas ? origin.replicas : NO_REPLICA).map((database, at) => {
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
      syncReading: this.parts.registry.syncOf(entry)?.reading ?? null,
      finished: undefined,
    };
  }

  /** One call of the checker. */
  #send(entries: readonly Entry[], run: Run): Running {
    const { registry } = this.parts;
    const [nowMs, startedMs] = [registry.now(), performance.now()];
    const attempts = new Map<Entry | undefined, Attempt>();
    for (const entry of entries) attempts.set(entry, this.#begin(entry, run, nowMs, startedMs));
    const requests: CheckRequest[] = [];
    for (const attempt of attempts.values()) {
      const ofSync = attempts.get(registry.syncOf(attempt.entry))?.requests;
      for (const request of attempt.requests) {
        request.sync = ofSync?.find(({ database }) => database === request.database);
        requests.push(request);
      }
    }

    const findings = this.#checker(requests);
    const running: Running = new Map();
    let at = 0;
    for (const attempt of attempts.values()) {
      const { entry, shared, expectedMs } = attempt;
      if (shared) this.ceiling.spend(entry, expectedMs, nowMs);
      const answers = findings.slice(at, (at += attempt.requests.length));
      attempt.finished = this.#finish(attempt, answers, attempts.get(registry.syncOf(entry)), run);
      running.set(entry, attempt.finished);
    }
    return running;
  }

  async #finish(
    attempt: Attempt,
    answers: Promise<Finding>[],
    ofSync: Attempt | undefined,
    { pulse, repeat }: Run,
  ): Promise<Reading | null> {
    const { entry, turn, askedAtMs, shared } = attempt;
    const { registry, store } = this.parts;
    const findings: Finding[] = [];
    for (const answer of answers) findings.push(await answer);
    const nowMs = registry.now();
    // After a freeze, an answer is as old as its question, and a timeout is not the source's fault.
    // A second in a row is, since a long statement on SQLite stops the process too.
    const hasStalled =
      pulse.isBroken() && findings.some(({ problem }) => problem?.reason === "timeout");
    const wasFrozen = pulse.isBroken() && !(hasStalled && entry.hasStalled);
    if (entry.check === shared) entry.hasStalled = hasStalled;
    const checkedAtMs = wasFrozen ? askedAtMs : nowMs;
    if (shared && !wasFrozen)
      this.ceiling.spend(entry, costOf(findings) - attempt.expectedMs, nowMs);
    // New memos mean that a reload has given the source another function meanwhile.
    if ((wasFrozen && hasStalled && shared) || entry.memos !== attempt.memos) {
      shared?.settle();
      return null;
    }

    const followsSync = ofSync && findings.every((finding) => finding.followsSync);
    const sync = (followsSync ? await ofSync.finished : null) ?? attempt.syncReading;
    const outcome = { findings, sync, turn, askedAtMs, checkedAtMs, nowMs };
    let reading = nextReading(entry, outcome);
    if (store && !entry.reading && reading.problem?.reason === "first-load") {
      // Only the store tells an emptied table from a new one, so it is asked even when it is slow.
      await store.sharing.recall([entry]);
      reading = nextReading(entry, outcome);
    }
    if (repeat && entry.source.sync?.by && (await this.#hasMissedSync(attempt, reading, ofSync)))
      return (await repeat([entry])).get(entry) ?? null;
    if (entry.source.dependsOn.length > 0)
      reading = await withLineage(entry, reading, this.#lineage);
    this.#conclude(attempt, findings, reading);
    return reading;
  }

  /**
   * Before a table is said to be late, its sync is read after that deadline. True if that answer
   * came too late to count:
   *
   *     sync   |------------| 4 minutes old
   *     table     |----| 3 days old         |----| read again, and fresh
   */
  async #hasMissedSync(attempt: Attempt, reading: Reading, ofSync?: Attempt): Promise<boolean> {
    const { entry, askedAtMs } = attempt;
    const { source } = entry;
    const passed = deadlinesPassed(source, reading, reading.lastSyncMs, askedAtMs);
    const sync = this.parts.registry.syncOf(entry);
    if (!sync || passed.length === 0) return false;
    await ofSync?.finished;
    // Rows that have just been lost may have gone in a sync that is not seen yet.
    const isNewLoss = reading.lostSyncMs !== entry.reading?.lostSyncMs;
    sync.insist(isNewLoss ? askedAtMs : Math.max(...passed) + 1);
    if (sync.check || sync.isDemanded) await this.refresh(sync);
    const isPutOff = reading.askedAtMs < askedAtMs;
    const ifReadNow = isPutOff ? { ...reading, measuredAtMs: askedAtMs } : reading;
    const lastSyncMs = lastSyncOf(source, ifReadNow, sync.reading, null, reading.lostSyncMs);
    // A table that a mark has put off is costly, and is read only if that changes its status.
    return isPutOff
      ? deadlinesPassed(source, reading, lastSyncMs, askedAtMs).length < passed.length
      : (lastSyncMs ?? 0) > (reading.lastSyncMs ?? 0);
  }

  #conclude({ entry, shared, startedMs }: Attempt, findings: Finding[], reading: Reading): void {
    const { registry, store } = this.parts;
    if (registry.accept(entry, reading)) {
      const saved = store?.readings.save(entry);
      entry.check?.settle(saved);
      this.#reportNewProblem(entry, reading, findings.find(({ detail }) => detail)?.detail);
    }
    // Overtaken, it still releases its own callers, but not those of a check opened since.
    shared?.settle();
    registry.publish({
      kind: "check",
      entry,
      durationMs: performance.now() - startedMs,
      costMs: costOf(findings),
      problem: reading.problem,
    });
  }

  #reportNewProblem(entry: Entry, { problem }: Reading, detail: string | undefined): void {
    const { registry, report } = this.parts;
    const { source, tenant, reported } = entry;
    // Any request may name a tenant, and one that has no data is no fault.
    const isEmpty = problem?.reason === "no-rows" || problem?.reason === "no-record";
    const fault = isCalm(problem) || (isEmpty && !registry.isKept(entry)) ? null : problem;
    entry.reported = fault?.reason ?? detail ?? null;
    if (entry.reported === null || entry.reported === reported) return;
    const context = { source: source.id, reason: fault?.reason ?? null };
    const message = [fault && explain(fault), detail].filter(Boolean).join(" Details: ");
    report(message, tenant === null ? context : { ...context, tenant });
  }
}
