import { lacksRows, MAX_DRIFT_MS } from "../../core/shared.js";
import type { Source } from "../config/source.js";
import type { CheckMemo } from "../probe/check.js";
import { markAt, nextCheckAt, type Scheduled } from "../schedule/next-check.js";
import { NO_DEADLINES, type Deadlines, type Sla } from "../sla/sla.js";
import type { Pulse } from "../timers.js";
import { periodsOf, withPeriods, type Period } from "./periods.js";
import { SKEW_MS, type Reading } from "./reading.js";
import { NO_TIMES, timesOf, type Times } from "./times.js";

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
  memo: CheckMemo = {};
  /** The problem that `onError` last heard of. */
  reported: string | null = null;
  /** Only for an upstream source: when its readings showed it in time, and when late. */
  periods: readonly Period[] = [];
  /** Under each of the source's SLAs. A cron's are slow to find, so they are kept for each `asOf`. */
  #deadlines: Deadlines[] = [];
  #times: Times[] = [];
  #nextCheckAtMs = -Infinity;
  #lastTurn = 0;
  #heldTurn = 0;

  constructor(
    public source: Source,
    /** Null for a shared source. */
    readonly tenant: string | null,
    private readonly onReading: (entry: Entry) => void,
  ) {}

  get nextCheckAtMs(): number {
    return this.#nextCheckAtMs;
  }

  /** Whether the reading can be reused. The second test catches a clock that was set back. */
  isCurrent(nowMs: number): boolean {
    return nowMs < this.#nextCheckAtMs && nowMs >= (this.reading?.checkedAtMs ?? NaN) - SKEW_MS;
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

  markAt(nowMs: number): string | undefined {
    return this.reading ? markAt(this.#scheduled(this.reading), nowMs) : undefined;
  }

  /** Follows the clock, yet stays after every turn seen, even where clocks stand or disagree. */
  nextTurn(nowMs: number): number {
    // Turns taken under a clock that was far ahead would otherwise outrank all later ones for ever.
    if (this.#lastTurn > nowMs + MAX_DRIFT_MS) this.#lastTurn = this.#heldTurn = 0;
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
    if (this.reading && reading.turn <= this.#heldTurn) return false;
    this.#heldTurn = reading.turn;
    this.follow(reading.turn);
    this.#hold(reading, reading.asOfMs === this.reading?.asOfMs);
    this.onReading(this);
    return true;
  }

  /** Keeps the reading as the last one known, but no longer answers from it. */
  expire(): void {
    this.#nextCheckAtMs = -Infinity;
  }

  /** Goes on under a source that reads the same rows, with whatever names and limits it has now. */
  redefine(source: Source, reading: Reading | null): void {
    this.source = source;
    if (reading) this.#hold(reading, false);
  }

  #hold(reading: Reading, hasSameAsOf: boolean): void {
    const { source } = this;
    const { asOfMs, measuredAtMs, checkedAtMs, problem, lineage } = reading;
    const first = this.reading && lacksRows(this.reading.problem?.reason) ? this.reading : reading;
    if (!hasSameAsOf) {
      this.#deadlines = source.slas.map((sla) =>
        asOfMs === null ? NO_DEADLINES : sla.deadlines(asOfMs),
      );
    }
    this.reading = reading;
    this.#times = this.#deadlines.map((own) => timesOf(reading, own));
    this.#nextCheckAtMs = nextCheckAt(this.#scheduled(reading));
    if (!source.isUpstream) return;
    const shown = periodsOf(source.id, {
      ...this.timesUnder(source.sla),
      // A catalog that shows no change proves nothing fresh, but what was late has stayed so.
      measuredAtMs: reading.billing?.mark == null ? measuredAtMs : checkedAtMs,
      hasProblem: problem !== null,
      upstreamId: lineage?.late?.id ?? null,
      lacking: lacksRows(problem?.reason) ? { fromMs: first.askedAtMs, toMs: checkedAtMs } : null,
    });
    this.periods = withPeriods(this.periods, shown);
  }

  #scheduled(reading: Reading): Scheduled {
    return { source: this.source, reading, deadlines: this.#times };
  }
}
