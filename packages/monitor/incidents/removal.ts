import { DAY_MS, MINUTE_MS } from "../../core/shared.js";
import { LOG_KEY } from "../delivery/routes.js";
import type { Situation } from "./situation.js";
import { isQuiet, openIncidentOf, type EntryState, type States } from "./state.js";
import { verdictOnRemoved, type EntryVerdict } from "./verdict.js";

/** Longer than a deploy, during which only some of an app's instances have a source or a tenant. */
const REMOVED_AFTER_MS = 10 * MINUTE_MS;
/** A monitor without notifiers, such as a status page's, waits for the app's, which may be a daily job. */
const LEFT_TO_OTHERS_MS = 2 * DAY_MS;

function isWatched({ source: { id }, tenant }: EntryState, { observer, wave }: Situation): boolean {
  const source = observer.sources.get(id);
  if (!source) return false;
  return tenant === null ? !source.isPerTenant : source.isPerTenant && wave.tenants.has(tenant);
}

/** Notes since when an entry in trouble has been missing. Any monitor that has it takes that back. */
export function noteMissing(state: EntryState, situation: Situation): EntryState {
  const { wave, nowMs } = situation;
  const { missingSinceMs, ...present } = state;
  if (isWatched(state, situation)) return missingSinceMs === undefined ? state : present;
  // The second test catches a clock that was ahead.
  const isNoted = missingSinceMs !== undefined && missingSinceMs <= nowMs + REMOVED_AFTER_MS;
  return isNoted || isQuiet(state) || !wave.isLast ? state : { ...state, missingSinceMs: nowMs };
}

/** The verdicts that end the trouble of sources and tenants that are gone. */
export function verdictsOnRemoved(states: States, situation: Situation): EntryVerdict[] {
  const { config, wave, nowMs } = situation;
  return [...states.values()].flatMap((state) => {
    const { missingSinceMs } = state;
    if (missingSinceMs === undefined || isQuiet(state) || !wave.isLast) return [];
    const isOurs = config.routes.notifiers.length > 0 || openIncidentOf(state)?.heard[LOG_KEY];
    const isGone = nowMs - missingSinceMs >= (isOurs ? REMOVED_AFTER_MS : LEFT_TO_OTHERS_MS);
    return isGone ? [verdictOnRemoved(state, missingSinceMs)] : [];
  });
}
