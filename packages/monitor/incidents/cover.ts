import { append, HOUR_MS } from "../../core/shared.js";
import type { Case } from "./situation.js";
import { addressOf, openIncidentOf, type IncidentState, type States } from "./state.js";
import { isOutage, isTrouble, type EntryVerdict } from "./verdict.js";

// One cause is one alert. An incident is covered, and so not told, while another speaks for it:
//
//   it is in time itself, but was built from late data   the upstream source's incident
//   it is a sync that has stopped, or waits for one      one that tells its owner of that stop

/** How long a table may stay late after its cause has recovered, to be built or checked again. */
const CATCH_UP_MS = HOUR_MS;

type Speaker = Pick<IncidentState, "sinceMs" | "severity">;

/** Trouble that is not confirmed yet speaks for all, until it is seen what it is. */
const UNCONFIRMED: Speaker = { sinceMs: Infinity, severity: "critical" };

const isTold = (incident: IncidentState): boolean => Object.keys(incident.heard).length > 0;

export function isCovered(incident: IncidentState | null, atMs: number): boolean {
  return Boolean(incident?.cover) && atMs < (incident?.cover?.untilMs ?? Infinity);
}

/** Equal for a sync and for the tables of its owner that wait for it. */
function syncAndOwner(verdict: EntryVerdict): string {
  const { cause, source } = verdict;
  return JSON.stringify([addressOf(cause?.isSync ? cause : verdict), source.owner]);
}

/** `cases` are by address. `states` has those too that are not among them. */
function createCover(
  cases: ReadonlyMap<string, Case>,
  states: States,
): (one: Case, incident: IncidentState) => IncidentState {
  const toldTables = new Map<string, Speaker[]>();
  for (const { verdict, state } of cases.values()) {
    const incident = openIncidentOf(state);
    if (incident && isTold(incident) && verdict.cause?.isSync && !verdict.mutedBy) {
      append(toldTables, syncAndOwner(verdict), incident);
    }
  }

  function troubleOfCause({ cause, source }: EntryVerdict): Speaker[] {
    if (!cause) return [];
    const current = cases.get(addressOf(cause));
    const state = current?.state ?? states.get(addressOf(cause));
    if (!state || current?.verdict.mutedBy === "option") return [];
    if (cause.isSync && state.source.owner !== source.owner) return [];
    const incident = openIncidentOf(state);
    if (incident?.recovery === null) return [incident];
    return state.unconfirmedSinceMs === null ? [] : [UNCONFIRMED];
  }

  /** An incident that began before the last sync is about a slow sync, and says nothing of its stop. */
  function speakersOfStop(verdict: EntryVerdict, { cover }: IncidentState): Speaker[] {
    const { cause, lastSyncMs, bestAsOfMs } = verdict;
    const tables = toldTables.get(syncAndOwner(verdict)) ?? [];
    const speakers = cause?.isSync ? troubleOfCause(verdict).concat(tables) : tables;
    if (cover?.untilMs === null) return speakers;
    const stoppedAtMs = (cause?.isSync ? lastSyncMs : bestAsOfMs) ?? -Infinity;
    return speakers.filter(({ sinceMs }) => sinceMs >= stoppedAtMs);
  }

  /** A check that fails says nothing new, until the last record seen is past its own limit. */
  function isHiddenByOutage(verdict: EntryVerdict): boolean {
    const cause = verdict.cause && cases.get(addressOf(verdict.cause));
    const isShared = cause ? isOutage(cause.verdict) : false;
    return isOutage(verdict) && (!verdict.isLateItself || isShared);
  }

  return ({ verdict, isConfirmed }, incident) => {
    const { condition, diagnosis, cause, isLateItself, atMs } = verdict;
    const { cover, severity, upstream } = incident;
    const uncovered = { ...incident, cover: null };
    if (!isTrouble(condition) || isTold(incident)) return incident;
    if (diagnosis && diagnosis.reason !== "upstream-unknown") {
      return !isConfirmed || isHiddenByOutage(verdict) ? incident : uncovered;
    }
    const speakers = isLateItself ? speakersOfStop(verdict, incident) : troubleOfCause(verdict);
    // One cause never puts the end off, or a source that hovers would keep this one untold.
    const mayCover = cover?.untilMs == null || cause?.source.id !== upstream;
    if (speakers.length > 0 && mayCover) {
      const isWorse = severity === "critical" && speakers.every((one) => one.severity !== severity);
      if (isLateItself && isWorse) return uncovered;
      return { ...incident, upstream: cause?.source.id ?? upstream, cover: { untilMs: null } };
    }
    if (!cover || (isLateItself && !cause?.isSync)) return uncovered;
    const untilMs = Math.min(cover.untilMs ?? Infinity, atMs + CATCH_UP_MS);
    return { ...incident, cover: { untilMs } };
  };
}

/** An incident also names the dashboards of those that it speaks for, directly or through others. */
function withCoveredDashboards(cases: ReadonlyMap<string, Case>): Case[] {
  function speakerOf({ verdict: { cause, atMs }, state }: Case): Case | undefined {
    return cause && isCovered(openIncidentOf(state), atMs)
      ? cases.get(addressOf(cause))
      : undefined;
  }
  const added = new Map<Case, string[][]>();
  for (const one of cases.values()) {
    for (let speaker = speakerOf(one); speaker; speaker = speakerOf(speaker)) {
      append(added, speaker, one.verdict.dashboards);
    }
  }
  return [...cases.values()].map((one) => {
    const [incident, more] = [openIncidentOf(one.state), added.get(one)?.flat()];
    if (!incident || !more) return one;
    const joined = <T extends { dashboards: string[] }>(to: T): T => ({
      ...to,
      dashboards: [...new Set([...to.dashboards, ...more])],
    });
    const state = { ...one.state, incident: joined(incident) };
    return { ...one, verdict: joined(one.verdict), state };
  });
}

/** Gives each open incident its cover. */
export function applyCovers(cases: readonly Case[], states: States): Case[] {
  const byAddress = new Map(cases.map((one) => [addressOf(one.verdict), one]));
  const withCover = createCover(byAddress, states);
  const covered = new Map<string, Case>();
  for (const [address, one] of byAddress) {
    const open = openIncidentOf(one.state);
    const state = open ? { ...one.state, incident: withCover(one, open) } : one.state;
    covered.set(address, { ...one, state });
  }
  return withCoveredDashboards(covered);
}
