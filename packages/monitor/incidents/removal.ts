import { DAY_MS, MINUTE_MS } from "../../core/shared.js";
import { LOG_KEY } from "../delivery/routes.js";
import type { Situation } from "./situation.js";
import { openIncidentOf, type EntryState, type States } from "./state.js";
import { verdictOnRemoved, type Verdict } from "./verdict.js";

/** Longer than a deploy, during which only some of an app's instances have a source or a tenant. */
const REMOVED_AFTER_MS = 10 * MINUTE_MS;
/** A monitor without notifiers, such as a status page's, waits for the app's, which may be a daily job. */
const LEFT_TO_OTHERS_MS = 2 * DAY_MS;

function isWatched({ source: { id }, tenant }: EntryState, situation: Situation): boolean {
  const source = situation.observer.sources.get(id);
  if (!source) return false;
  return tenant === null
    ? !source.isPerTenant
    : source.isPerTenant && situation.tenants.has(tenant);
}

/**
 * Notes since when each entry in trouble has been missing, which any monitor that has it takes back.
 * Gives the verdicts that end the trouble of those that are gone.
 */
export function verdictsOnRemoved(drafts: States, situation: Situation): Verdict[] {
  const { config, isLast, nowMs } = situation;
  const verdicts: Verdict[] = [];
  for (const state of drafts.values()) {
    if (isWatched(state, situation)) delete state.missingSinceMs;
    else if (isLast) {
      const sinceMs = (state.missingSinceMs ??= nowMs);
      const isOurs = config.routes.notifiers.length > 0 || openIncidentOf(state)?.heard[LOG_KEY];
      const isGone = nowMs - sinceMs >= (isOurs ? REMOVED_AFTER_MS : LEFT_TO_OTHERS_MS);
      if (isGone) verdicts.push(verdictOnRemoved(state, sinceMs));
    }
  }
  return verdicts;
}
