import { lengthText } from "../../core/shared.js";
import type { Entry, Observer } from "../../server/observer.js";

/** What a source's checks cost, and how often they will run while it is in use. */
export interface CheckCosts {
  /** A check that looks at every row, as the first does and the one at a deadline. */
  wholeMs: number;
  /** A routine check, which may look at new rows only. Null where no second check was made. */
  routineMs: number | null;
  /** Until the next check; on an engine that bills, that may be only a free look at the catalog. */
  everyMs: number;
  isBilled: boolean;
  /** Whether a billed query waits for the catalog to show a change. */
  followsCatalog: boolean;
}

/** For an entry that has had its first check. A second shows the routine, where it costs no money. */
export async function measureCost(
  entry: Entry,
  observer: Observer,
): Promise<CheckCosts | undefined> {
  const first = entry.reading;
  if (!first) return undefined;
  const isBilled = first.isBilled === true;
  if (!isBilled && !first.problem && entry.source.origin.kind !== "read") {
    entry.expire();
    await observer.refresh(entry);
  }
  const last = entry.reading ?? first;
  return {
    wholeMs: first.costMs,
    routineMs: last === first ? null : last.costMs,
    everyMs: Math.max(0, entry.nextCheckAtMs - last.checkedAtMs),
    isBilled,
    followsCatalog: isBilled && last.mark !== undefined && entry.source.cacheTtlMs === null,
  };
}

export function describeCostMs(costMs: number | null): string {
  if (costMs === null) return "";
  return costMs < 1000
    ? `${costMs.toFixed(costMs < 10 ? 1 : 0)} ms`
    : `${(costMs / 1000).toFixed(1)} s`;
}

export function describePace({ everyMs, isBilled, followsCatalog }: CheckCosts): string {
  if (followsCatalog) return "billed when its catalog shows a change, and at deadlines";
  const pace = everyMs === 0 ? "at every load" : `every ${lengthText(everyMs)}`;
  return isBilled ? `billed ${pace}` : pace;
}
