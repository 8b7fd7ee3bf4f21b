import type { EntryState, IncidentState } from "./state.js";

function heardByEither(a: IncidentState, b: IncidentState): IncidentState["heard"] {
  const heard = { ...b.heard };
  for (const [to, last] of Object.entries(a.heard)) {
    const other = heard[to] ?? null;
    const isAhead = last && (last.severity === "critical" || other?.severity !== "critical");
    heard[to] = isAhead ? last : other;
  }
  return heard;
}

/** Whether all who heard of `open` have heard of the end of `ended`. */
function isHeardEnd(ended: IncidentState, open: IncidentState): boolean {
  return Object.keys(open.heard).every((to) => ended.heard[to]);
}

function mergedIncident(
  stored: IncidentState,
  own: IncidentState,
  isAllSent: boolean,
): IncidentState {
  const isSame = stored.sinceMs === own.sinceMs;
  if (stored.endedAtMs === null) {
    if (own.endedAtMs === null) return { ...stored, heard: heardByEither(stored, own) };
    return isSame && isHeardEnd(own, stored) ? own : stored;
  }
  if (own.endedAtMs !== null) return own.endedAtMs > stored.endedAtMs ? own : stored;
  // Where the owner's last word was `resolved`, any trouble that is left must be told anew.
  const wasEndLast = Object.entries(own.heard).every(
    ([to, last]) => last && last.atMs <= (stored.heard[to]?.atMs ?? -Infinity),
  );
  const isOver = isAllSent && (isSame || wasEndLast);
  return isOver && isHeardEnd(stored, own) ? stored : own;
}

/**
 * What the store says of an entry and what this monitor could not save, as one. `isAllSent`: none of
 * the alerts that it raised meanwhile still waits.
 */
export function merge(stored: EntryState, own: EntryState, isAllSent: boolean): EntryState {
  const [a, b] = [stored.incident, own.incident];
  return {
    ...stored,
    unconfirmedSinceMs: stored.unconfirmedSinceMs ?? own.unconfirmedSinceMs,
    incident: a && b ? mergedIncident(a, b, isAllSent) : (a ?? b),
    sent: [...stored.sent, ...own.sent],
  };
}
