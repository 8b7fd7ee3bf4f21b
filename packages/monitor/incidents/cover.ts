import { HOUR_MS } from "../../core/shared.js";
import { addressOf, openIncidentOf, type EntryState, type IncidentState } from "./state.js";
import { isOutage, isTrouble, type EntryVerdict } from "./verdict.js";

// One cause is one alert. An incident is covered, and so not told, while another speaks for it:
//
//   it is in time itself, but was built from late data     the upstream source's incident
//   it is late because its sync is                         one that tells its owner of that sync

/** How long a table may stay late after its cause has recovered, to be built or checked again. */
const CATCH_UP_MS = HOUR_MS;

/** An entry with its verdict applied. */
export interface Advanced {
  verdict: EntryVerdict;
  state: EntryState;
  isConfirmed: boolean;
}

const isTold = (incident: IncidentState): boolean => Object.keys(incident.heard).length > 0;

function syncAndOwner({ cause, source }: EntryVerdict): string | null {
  return cause?.isSync ? JSON.stringify([addressOf(cause), source.owner]) : null;
}

/** Gives an entry's open incident its cover. `all` and `states` are by address. */
export function createCover(
  all: ReadonlyMap<string, Advanced>,
  states: ReadonlyMap<string, EntryState>,
): (entry: Advanced, incident: IncidentState) => IncidentState {
  const toldSyncs = new Set<string | null>();
  for (const { verdict, state } of all.values()) {
    const incident = openIncidentOf(state);
    if (incident && isTold(incident) && !verdict.mutedBy) toldSyncs.add(syncAndOwner(verdict));
  }

  function isSpokenFor(verdict: EntryVerdict): boolean {
    const { cause, source } = verdict;
    if (!cause) return false;
    if (cause.isSync && toldSyncs.has(syncAndOwner(verdict))) return true;
    const current = all.get(addressOf(cause));
    const state = current?.state ?? states.get(addressOf(cause));
    if (!state || current?.verdict.mutedBy === "option") return false;
    if (cause.isSync && state.source.owner !== source.owner) return false;
    // Trouble that is not confirmed yet will speak once it is.
    return openIncidentOf(state)?.recovery === null || state.unconfirmedSinceMs !== null;
  }

  /** A check that fails says nothing new, until the last record seen is past its own limit. */
  function isHiddenByOutage(verdict: EntryVerdict): boolean {
    const cause = verdict.cause && all.get(addressOf(verdict.cause));
    const isShared = cause ? isOutage(cause.verdict) : false;
    return isOutage(verdict) && (!verdict.isLateItself || isShared);
  }

  return ({ verdict, isConfirmed }, incident) => {
    const { condition, diagnosis, cause, isLateItself, atMs } = verdict;
    const { cover } = incident;
    if (!isTrouble(condition) || isTold(incident)) return incident;
    if (diagnosis && diagnosis.reason !== "upstream-unknown") {
      return !isConfirmed || isHiddenByOutage(verdict) ? incident : { ...incident, cover: null };
    }
    if (isLateItself && !cause?.isSync) return { ...incident, cover: null };
    // One cause never puts the end off, or a source that hovers would keep this one untold.
    const mayCover = cover?.untilMs == null || cause?.source.id !== incident.upstream;
    if (cause && mayCover && isSpokenFor(verdict)) {
      return { ...incident, upstream: cause.source.id, cover: { untilMs: null } };
    }
    const untilMs = Math.min(cover?.untilMs ?? Infinity, atMs + CATCH_UP_MS);
    return { ...incident, cover: cover && { untilMs } };
  };
}

export function isCovered({ cover }: IncidentState, atMs: number): boolean {
  return cover !== null && atMs < (cover.untilMs ?? Infinity);
}
