import { isFailure } from "../problems.js";
import type { Reading } from "./reading.js";
import type { Sla } from "../sla/sla.js";
import type { Source } from "../config/source.js";
import { View } from "./view.js";

const FAILURE_TTL_MS = 5000;
/** How far ahead another instance's clock may be while its readings still count as current. */
const SKEW_MS = 2000;

/** A reading with its place in the order in which the checks began, on any instance. */
export interface OrderedReading extends Reading {
  turn: number;
}

/** One source's place in the cache: its latest reading, and its view under each SLA. */
export class Slot {
  reading: OrderedReading | null = null;
  /** The source's own SLA first. */
  readonly views: [View, ...View[]];
  #expiresAtMs = -Infinity;
  #lastTurn = 0;

  constructor(readonly source: Source) {
    this.views = [new View(source, source.sla)];
  }

  viewUnder(sla: Sla): View {
    const view = this.views.find((known) => known.sla === sla) ?? new View(this.source, sla);
    if (!this.views.includes(view)) this.views.push(view);
    return view;
  }

  isCurrent(nowMs: number): boolean {
    // The second test catches a clock that was set back.
    return nowMs < this.#expiresAtMs && nowMs >= this.reading!.checkedAtMs - SKEW_MS;
  }

  /** Follows the clock, yet stays after every turn seen, even where clocks stand or disagree. */
  nextTurn(nowMs: number): number {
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
  accept(reading: OrderedReading): boolean {
    if (this.reading && reading.turn <= this.reading.turn) return false;
    this.reading = reading;

    const { checkedAtMs, problem } = reading;
    const ttlMs = Math.min(this.source.cacheTtlMs, isFailure(problem) ? FAILURE_TTL_MS : Infinity);
    this.#expiresAtMs = checkedAtMs + ttlMs;
    for (const view of this.views) {
      view.show(reading);
      // Past a deadline, the source gets one more look before anyone is told that it is late.
      for (const deadlineMs of [view.deadlines.warnAtMs, view.deadlines.staleAtMs]) {
        if (deadlineMs !== null && deadlineMs >= checkedAtMs) {
          this.#expiresAtMs = Math.min(this.#expiresAtMs, deadlineMs + 1);
        }
      }
    }
    return true;
  }

  /** Keeps the reading as the last one known, but no longer answers from it. */
  expire(): void {
    this.#expiresAtMs = -Infinity;
  }
}
