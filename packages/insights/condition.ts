import type { Status } from "../core/shared.js";
import type { Assessment } from "../server/observer.js";

/** A status as alerts and metrics take it. `calm` is never fresh, and is no alarm either. */
export type Condition = Status | "calm";

/**
 * A source is calm while it is paused, awaits its first load, or is in time itself and lacks only
 * the history of what it was built from.
 */
export function conditionOf({ status, ownStatus, isCalm, lacksHistory }: Assessment): Condition {
  if (status !== "unknown") return status;
  if (lacksHistory) return ownStatus === "fresh" ? "calm" : ownStatus;
  return isCalm ? "calm" : status;
}
