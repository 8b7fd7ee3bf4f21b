import { lengthText } from "../../core/shared.js";
import type { Freshness } from "../../server/index.js";
import type { Entry } from "../../server/observer.js";

/** What a source's checks cost, and how often they will run while it is in use. */
export interface CheckCost {
  /** A check after the first, which may look at new rows only. Where that is billed, the first. */
  routineMs: number;
  /** Until the next check; on an engine that bills, that may be only a free look at the catalog. */
  everyMs: number;
  isBilled: boolean;
  /** Whether a check is put off until a change mark shows a write. */
  waitsForChange: boolean;
}

/** For an entry that has had its first check. */
export async function measureCost(
  entry: Entry,
  freshness: Freshness,
): Promise<CheckCost | undefined> {
  const { source, tenant, reading: first } = entry;
  if (!first) return undefined;
  // The first shared its statement, and so its cost, with others. A pace goes by two checks.
  if (!first.isBilled && !first.problem && source.origin.kind !== "read") {
    await freshness.measure(source.id, { tenant });
    await freshness.measure(source.id, { tenant });
  }
  const { costMs, checkedAtMs, isBilled = false } = entry.reading ?? first;
  return {
    routineMs: costMs,
    everyMs: Math.max(0, entry.nextCheckAtMs - checkedAtMs),
    isBilled,
    waitsForChange: entry.markAt(entry.nextCheckAtMs) !== undefined,
  };
}

export function describePace({ everyMs, isBilled, waitsForChange }: CheckCost): string {
  if (isBilled && waitsForChange) return "billed when its catalog shows a change, and at deadlines";
  const pace = everyMs === 0 ? "at every load" : `every ${lengthText(everyMs)}`;
  if (waitsForChange) return `${pace} while it is written to, and seldom otherwise`;
  return isBilled ? `billed ${pace}` : pace;
}
