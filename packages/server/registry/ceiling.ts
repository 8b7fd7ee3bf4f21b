import type { Source } from "../config/source.js";
import type { Report } from "../errors.js";
import { isFailure } from "../problems.js";
import type { Entry } from "./entry.js";

/** Keeps all the checks of a source within 10% of a connection. */
export interface Ceiling {
  /**
   * Of the entries that are due, those that may be checked now. The others are held. Entries that
   * were held before come first, so the answer can have some that were not asked for.
   */
  admit(due: readonly Entry[], nowMs: number): Entry[];
  /** Counts time that a check took, or is expected to. A negative time gives it back. */
  spend(entry: Entry, costMs: number, nowMs: number): void;
}

/** A token bucket of connection time. */
interface Budget {
  leftMs: number;
  filledAtMs: number;
  held: Set<Entry>;
  releasedAtMs: number;
  isReported: boolean;
}

/** Together, these make 10% of any hour. */
const SHARE = 0.09;
const BURST_MS = 36_000;
/** Held entries go in batches, so that they share statements. */
const RELEASE_EVERY_MS = 1000;

const MESSAGE =
  "The checks of this source would take over 10% of a connection, so some wait, and its readings are older. Index its time column, after its tenant column if it has one, or set cacheTtl.";

export const expectedCostMs = ({ reading }: Entry): number => reading?.costMs ?? 0;
const askedAtMs = ({ reading }: Entry): number => reading?.askedAtMs ?? 0;

export function createCeiling(report: Report): Ceiling {
  const budgets = new WeakMap<Source | Entry, Budget>();

  function budgetOf(entry: Entry, nowMs: number): Budget {
    // Calls of `read` for different tenants share no connection.
    const key = entry.source.origin.kind === "read" ? entry : entry.source;
    let budget = budgets.get(key);
    if (!budget) {
      const held = new Set<Entry>();
      budget = { leftMs: BURST_MS, filledAtMs: nowMs, held, releasedAtMs: 0, isReported: false };
      budgets.set(key, budget);
    }
    const earnedMs = SHARE * Math.max(0, nowMs - budget.filledAtMs);
    budget.leftMs = Math.min(BURST_MS, budget.leftMs + earnedMs);
    budget.filledAtMs = nowMs;
    return budget;
  }

  /** The least recently checked, as far as the budget goes. */
  function release(budget: Budget, nowMs: number): Entry[] {
    if (Math.abs(nowMs - budget.releasedAtMs) < RELEASE_EVERY_MS) return [];
    // One that was measured meanwhile is no longer held.
    const queue = [...budget.held].filter(({ isHeld }) => isHeld);
    queue.sort((a, b) => askedAtMs(a) - askedAtMs(b));
    const released: Entry[] = [];
    let { leftMs } = budget;
    for (const entry of queue) {
      if (leftMs <= 0) break;
      leftMs -= expectedCostMs(entry);
      entry.isHeld = false;
      released.push(entry);
    }
    budget.held = new Set(queue.slice(released.length));
    if (budget.leftMs > BURST_MS / 2) budget.isReported &&= budget.held.size > 0;
    const [first] = budget.held;
    if (!first) return released;
    budget.releasedAtMs = nowMs;
    // A source that is costly because it times out has been reported as that.
    if (!budget.isReported && !isFailure(first.reading?.problem)) {
      budget.isReported = true;
      report(MESSAGE, { source: first.source.id, reason: null });
    }
    return released;
  }

  return {
    admit(due, nowMs) {
      const exempt: Entry[] = [];
      const asked = new Set<Budget>();
      for (const entry of due) {
        entry.isHeld = !entry.isExpired && entry.source.cacheTtlMs === null;
        if (!entry.isHeld) exempt.push(entry);
        else {
          const budget = budgetOf(entry, nowMs);
          budget.held.add(entry);
          asked.add(budget);
        }
      }
      return exempt.concat([...asked].flatMap((budget) => release(budget, nowMs)));
    },

    spend(entry, costMs, nowMs) {
      if (costMs !== 0 && entry.source.cacheTtlMs === null) budgetOf(entry, nowMs).leftMs -= costMs;
    },
  };
}
