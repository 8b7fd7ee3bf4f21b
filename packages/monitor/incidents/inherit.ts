import {
  addressOf,
  openIncidentOf,
  type EntryState,
  type IncidentState,
  type States,
} from "./state.js";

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
    doubtSinceMs: kept.doubtSinceMs ?? other.doubtSinceMs,
    incident: mergedIncident(kept, other),
    sent: [...kept.sent, ...other.sent],
  };
}

/**
 * Moves a state to another key. Of two open incidents the store keeps the one that began first,
 * but it has never seen one under a key that `isLocal`.
 */
export function inherit(states: States, old: EntryState, key: string, isLocal: boolean): void {
  const moved = { ...old, key, turn: 0 };
  const own = states.get(addressOf(moved));
  const beganMs = (state: EntryState): number => openIncidentOf(state)?.sinceMs ?? Infinity;
  const isFirst = own && !isLocal && beganMs(moved) < beganMs(own);
  states.set(addressOf(moved), !own ? moved : isFirst ? merge(moved, own) : merge(own, moved));
  if (isLocal) states.delete(addressOf(old));
  else states.set(addressOf(old), { ...old, doubtSinceMs: null, incident: null });
}
