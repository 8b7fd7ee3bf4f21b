import { kept } from "../../core/shared.js";
import type { Source } from "../config/source.js";
import type { Report } from "../errors.js";
import { isFailure } from "../problems.js";
import type { Entry } from "./entry.js";

/** Together, these make 10% of any hour. */
const SHARE = 0.09;
const BURST_MS = 36_000;
/** Held entries go in batches, so that they share statements. */
const RELEASE_EVERY_MS = 1000;

const MESSAGE =
  "The checks of this source would take over 10% of a connection, so some wait, and its readings are older. Index its time column, after its tenant column if it has one, or set cacheTtl.";

export const expectedCostMs = ({ reading }: Entry): number => reading?.costMs ?? 0;
const askedAtMs = ({ reading }: Entry): number => reading?.askedAtMs ?? 0;

/** A token bucket of connection time, and the entries that wait for it. */
class Budget {
  leftMs = BURST_MS;
  filledAtMs = -Infinity;
  readonly held = new Set<Entry>();
  releasedAtMs = 0;
  isReported = false;
}

/** Keeps all the checks of a source within 10% of a connection. */
export class Ceiling {
  readonly #budgets = new WeakMap<Source | Entry, Budget>();

  constructor(private readonly report: Report) {}

  /**
   * Of the entries that are due, those that may be checked now. The others are held. Entries that
   * were held before come first, so the answer can have some that were not asked for.
   */
  admit(due: readonly Entry[], nowMs: number): Entry[] {
    const asked = new Set<Budget>();
    for (const entry of due) {
      entry.isHeld = !entry.isExpired && entry.source.cacheTtlMs === null;
      if (!entry.isHeld) continue;
      const budget = this.#budgetOf(entry, nowMs);
      budget.held.add(entry);
      asked.add(budget);
    }
    const exempt = due.filter(({ isHeld }) => !isHeld);
    return exempt.concat([...asked].flatMap((budget) => this.#release(budget, nowMs)));
  }

  /** Counts time that a check took, or is expected to. A negative time gives it back. */
  spend(entry: Entry, costMs: number, nowMs: number): void {
    if (costMs !== 0 && entry.source.cacheTtlMs === null)
      this.#budgetOf(entry, nowMs).leftMs -= costMs;
  }

  #budgetOf(entry: Entry, nowMs: number): Budget {
    // Calls of `read` for different tenants share no connection.
    const key = entry.source.origin.kind === "read" ? entry : entry.source;
    const budget = kept(this.#budgets, key, () => new Budget());
    const earnedMs = SHARE * Math.max(0, nowMs - budget.filledAtMs);
    budget.leftMs = Math.min(BURST_MS, budget.leftMs + earnedMs);
    budget.filledAtMs = nowMs;
    return budget;
  }

  /** The least recently checked, as far as the budget goes. */
  #release(budget: Budget, nowMs: number): Entry[] {
    if (Math.abs(nowMs - budget.releasedAtMs) < RELEASE_EVERY_MS) return [];
    const { held } = budget;
    // One that was measured meanwhile is no longer held.
    for (const entry of held) if (!entry.isHeld) held.delete(entry);
    const released: Entry[] = [];
    let { leftMs } = budget;
    for (const entry of [...held].sort((a, b) => askedAtMs(a) - askedAtMs(b))) {
      if (leftMs <= 0) break;
      leftMs -= expectedCostMs(entry);
      entry.isHeld = false;
      held.delete(entry);
      released.push(entry);
    }
    if (budget.leftMs > BURST_MS / 2) budget.isReported &&= held.size > 0;
    const [first] = held;
    if (!first) return released;
    budget.releasedAtMs = nowMs;
    // A source that is costly because it times out has been reported as that.
    if (!budget.isReported && !isFailure(first.reading?.problem)) {
      budget.isReported = true;
      this.report(MESSAGE, { source: first.source.id, reason: null });
    }
    return released;
  }
}
