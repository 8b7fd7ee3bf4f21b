import { isCalm, lacksRows, MAX_DRIFT_MS } from "../../core/shared.js";
import type { Source } from "../config/source.js";
import type { CheckMemo } from "../probe/check.js";
import { NO_DEADLINES, type Deadlines, type Sla } from "../sla/sla.js";
import type { Pulse } from "../timers.js";
import type { Assessment } from "./assessment.js";
import { DUE_NOW, dueAfter, type Due } from "./due.js";
import { periodsOf, withPeriods, type Period } from "./periods.js";
import { SKEW_MS, type Reading } from "./reading.js";
import { judgedAt, NO_TIMES, timesOf, type Times } from "./times.js";

/** A check that callers share. */
export interface Check {
  /** Resolves when the reading is in its entry and the store has had its chance. Never rejects. */
  settled: Promise<void>;
  settle(saved?: Promise<void>): void;
  pulse: Pulse;
}

/** One source, for one tenant, in a running instance. */
export class Entry {
  reading: Reading | null = null;
  /** The check that is under way. */
  check: Check | null = null;
  /** It is due, and waits for its turn under the source's ceiling. */
  isHeld = false;
  /** Its last check timed out while the process stood still. */
  hasStalled = false;
  /** When a reader's "Check again" last counted. */
  askedAgainAtMs = -Infinity;
  /** What the checker has learnt, for each replica. */
  memos: CheckMemo[] = [];
  /** The problem that `onError` last heard of. */
  reported: string | null = null;
  /** Whether any instance has seen it with rows. */
  hasHadRows = false;
  /** The store's reading, until this has one of its own. Even unproven, it shows that rows were lost. */
  stored: Reading | null = null;
  /** The last `record(id, { failed: true })`, until a good one. */
  recordedFailureMs: number | null = null;
  /** Only for an upstream source: when its readings showed it in time, and when late. */
  periods: readonly Period[] = [];
  /** What `assess` last made of the reading. */
  assessments: (Assessment | undefined)[] = [];
  /** The reading's own time: its newest record or its sync. */
  judgedAtMs: number | null = null;
  /** Under each of the source's SLAs. A cron's are slow to find, so they are kept until they move. */
  #deadlines: Deadlines[] = [];
  #times: Times[] = [];
  #due: Due = DUE_NOW;
  #isExpired = true;
  #lastTurn = 0;
  #acceptedTurn = 0;
  #demandedTurn = 0;

  constructor(
    public source: Source,
    /** Null for a shared source. */
    readonly tenant: string | null,
    /** The entries of the same tenant, by source id. They last as long as any of them is in use. */
    readonly siblings: Map<string, Entry>,
  ) {}

  /** It has no reading to answer from, so the ceiling does not hold it. */
  get isExpired(): boolean {
    return this.#isExpired;
  }

  /** Its reading is from a check that began before a `demand`. */
  get isDemanded(): boolean {
    return this.#acceptedTurn < this.#demandedTurn;
  }

  get nextCheckAtMs(): number {
    return this.#isExpired || this.isDemanded ? -Infinity : this.#due.checkAtMs;
  }

  get nextDeadlineMs(): number {
    return this.#due.deadlineAtMs;
  }

  /** Whether the reading can be reused. The second test catches a clock that was set back. */
  isCurrent(nowMs: number): boolean {
    return nowMs < this.nextCheckAtMs && nowMs >= (this.reading?.checkedAtMs ?? NaN) - SKEW_MS;
  }

  /** The mark that may put off a check that begins now. */
  markAt(nowMs: number): string | undefined {
    const { reading } = this;
    if (!reading || this.isDemanded) return undefined;
    return reading.askedAtMs <= nowMs && nowMs < this.#due.markUntilMs ? reading.mark : undefined;
  }

  /** `sla` is one of the source's `slas`. */
  timesUnder(sla: Sla): Times {
    return this.#times[this.source.slas.indexOf(sla)] ?? NO_TIMES;
  }

  /** Whether a limit has passed since the origin was last asked. Newer rows may be there. */
  hasPassedUnseen(sla: Sla, nowMs: number): boolean {
    const { warnAtMs } = this.timesUnder(sla);
    return (
      warnAtMs !== null && warnAtMs < nowMs && (this.reading?.askedAtMs ?? Infinity) <= warnAtMs
    );
  }

  /** Follows the clock, yet stays after every turn seen, even where clocks stand or disagree. */
  nextTurn(nowMs: number): number {
    // Turns taken under a clock that was far ahead would otherwise outrank all later ones for ever.
    if (this.#lastTurn > nowMs + MAX_DRIFT_MS)
      this.#lastTurn = this.#acceptedTurn = this.#demandedTurn = 0;
    return (this.#lastTurn = Math.max(nowMs, this.#lastTurn + 1));
  }

  /** Notes a turn that another instance has taken. */
  follow(turn: number): void {
    this.#lastTurn = Math.max(this.#lastTurn, turn);
  }

  /**
   * Takes a reading unless one that began later is already here:
   *
   *     slow check   |------------------| dropped
   *     measure          |----| kept
   */
  accept(reading: Reading): boolean {
    if (this.reading && reading.turn <= this.#acceptedTurn) return false;
    this.#acceptedTurn = reading.turn;
    this.follow(reading.turn);
    this.#isExpired = this.isHeld = false;
    if (!reading.isUnproven) this.stored = null;
    const { asOfMs, futureMs, problem } = reading;
    this.hasHadRows ||= (asOfMs ?? futureMs) !== null || problem?.reason === "too-few-rows";
    this.#take(reading);
    return true;
  }

  /** Keeps the reading as the last one known, but no longer answers from it. */
  expire(): void {
    this.#isExpired = true;
    this.isHeld = false;
  }

  /** Only a check that reads the table in this turn or later will do, on whichever instance. */
  demand(turn: number): void {
    this.#demandedTurn = Math.max(this.#demandedTurn, turn);
    this.follow(turn - 1);
  }

  /** A demand that the ceiling does not hold. */
  insist(turn: number): void {
    this.demand(turn);
    if (this.isDemanded) this.expire();
  }

  /** Goes on under a source that reads the same rows, with whatever names and limits it has now. */
  redefine(source: Source, reading: Reading | null): void {
    this.source = source;
    this.#deadlines = [];
    this.assessments = [];
    if (reading) this.#take(reading);
  }

  #take(reading: Reading): void {
    const { source, reading: previous } = this;
    const judgedAtMs = judgedAt(source, reading.asOfMs, reading.lastSyncMs);
    if (judgedAtMs !== this.judgedAtMs || this.#deadlines.length === 0) {
      this.#deadlines = source.slas.map((sla) =>
        judgedAtMs === null ? NO_DEADLINES : sla.deadlines(judgedAtMs),
      );
    }
    this.reading = reading;
    this.judgedAtMs = judgedAtMs;
    this.assessments = [];
    this.#times = this.#deadlines.map((own) =>
      timesOf(reading, judgedAtMs, isCalm(reading.problem) ? NO_DEADLINES : own),
    );
    this.#due = dueAfter(source, reading, this.#times);
    if (source.isUpstream) this.#addPeriods(reading, previous);
  }

  #addPeriods(reading: Reading, previous: Reading | null): void {
    const { askedAtMs, checkedAtMs, problem } = reading;
    const first = previous && lacksRows(previous.problem?.reason) ? previous : reading;
    const shown = periodsOf(this.source.id, {
      ...this.timesUnder(this.source.sla),
      seenAtMs: askedAtMs,
      // A warehouse's catalog that shows no change proves nothing fresh, but what was late has stayed so.
      measuredAtMs: reading.isBilled && reading.mark ? checkedAtMs : reading.measuredAtMs,
      hasProblem: problem !== null,
      upstreamId: reading.lineage?.late?.id ?? null,
      lacking: lacksRows(problem?.reason) ? { fromMs: first.askedAtMs, toMs: checkedAtMs } : null,
    });
    this.periods = withPeriods(this.periods, shown);
  }
}
