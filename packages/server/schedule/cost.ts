import { HOUR_MS } from "../../core/shared.js";
import type { Source } from "../config/source.js";

/** A little over 100, so that the looks at deadlines also fit into 1% of a connection's time. */
const REST_PER_COST = 110;

/** Gives how long an entry rests after a check that took `costMs`, when its last took `lastCostMs`. */
export type Pacer = (
  source: Source,
  check: { costMs: number; lastCostMs: number; nowMs: number },
) => number;

/** Each check is paid for with rest. A source's tenants rest one after another, and so share its 1%. */
export function createPacer(): Pacer {
  const restsUntilMs = new WeakMap<Source, number>();
  return (source, { costMs, lastCostMs, nowMs }) => {
    // One slow check may be a cold connection or a stall; a second shows that the source is costly.
    const ownMs = Math.ceil(REST_PER_COST * Math.min(costMs, 2 * lastCostMs));
    if (!source.isPerTenant || source.origin.kind === "read") return ownMs;
    // The bound holds where the clock was set back, or where `record` is called without pause.
    const owedMs = Math.min(Math.max(0, (restsUntilMs.get(source) ?? 0) - nowMs), HOUR_MS);
    restsUntilMs.set(source, nowMs + owedMs + ownMs);
    return owedMs + ownMs;
  };
}
