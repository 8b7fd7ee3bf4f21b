import { openIncidentOf, type IncidentState, type States } from "./state.js";
import type { EntryVerdict } from "./verdict.js";

// Time in which no monitor ran is not lateness:
//
//   late        |----------|. . . . . . . . .      it recovered, nobody knows when
//   passes   ++++++++++++++                   +++
//                          ^ lastSeenMs, and the incident's end

/** Notes in each open incident the last pass before a break. */
export function noteBreak(states: States, passedAtMs: number): void {
  for (const [address, state] of states) {
    const open = openIncidentOf(state);
    if (!open || open.recovery || open.lastSeenMs !== undefined) continue;
    const lastSeenMs = Math.max(open.openedAtMs, passedAtMs);
    states.set(address, { ...state, incident: { ...open, lastSeenMs } });
  }
}

/** An incident that is found to go on. Of a break, only the time since its limit passed is proven. */
export function seenAgain(incident: IncidentState, verdict: EntryVerdict): IncidentState {
  const { lastSeenMs, ...seen } = incident;
  if (lastSeenMs === undefined) return incident;
  const { diagnosis, source, atMs } = verdict;
  const provenFromMs = diagnosis || !source.warnAt ? atMs : Date.parse(source.warnAt);
  const unobservedMs = (seen.unobservedMs ?? 0) + Math.max(0, provenFromMs - lastSeenMs);
  return { ...seen, unobservedMs };
}
