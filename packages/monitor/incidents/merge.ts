import { openIncidentOf, type EntryState, type IncidentState } from "./state.js";

function heardByEither(a: IncidentState, b: IncidentState): IncidentState["heard"] {
  const heard = { ...b.heard };
  for (const [to, last] of Object.entries(a.heard)) {
    const other = heard[to] ?? null;
    const isAhead = last && (last.severity === "critical" || other?.severity !== "critical");
    heard[to] = isAhead ? last : other;
  }
  return heard;
}

/** Whether `ended` is the same incident, and all who heard of `open` have heard of its end. */
function settles(ended: IncidentState | null, open: IncidentState): boolean {
  return ended?.sinceMs === open.sinceMs && Object.keys(open.heard).every((to) => ended.heard[to]);
}

function mergedIncident(kept: EntryState, other: EntryState): IncidentState | null {
  const [first, second] = [openIncidentOf(kept), openIncidentOf(other)];
  if (first && second) return { ...first, heard: heardByEither(first, second) };
  if (first) return settles(other.incident, first) ? other.incident : first;
  if (second) return settles(kept.incident, second) ? kept.incident : second;
  return kept.incident ?? other.incident;
}

/** Two accounts of one entry as one. Two open incidents become that of `kept`. */
export function merge(kept: EntryState, other: EntryState): EntryState {
  return {
    ...kept,
    unconfirmedSinceMs: kept.unconfirmedSinceMs ?? other.unconfirmedSinceMs,
    incident: mergedIncident(kept, other),
    sent: [...kept.sent, ...other.sent],
  };
}
