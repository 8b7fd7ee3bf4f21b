import { append, HOUR_MS } from "../../core/shared.js";
import { addressOf, openIncidentOf, type Incident, type States } from "./state.js";
import { isOutage, isTrouble, type Case } from "./verdict.js";

// One cause is one alert. An incident is covered, and so not told, while another speaks for it:
//
//   it is in time itself, but was built from late data   the upstream source's incident
//   it is a sync that has stopped, or waits for one      one that tells its owner of that stop

/** How long a table may stay late after its cause has recovered, to be built or checked again. */
const CATCH_UP_MS = HOUR_MS;

type Speaker = Pick<Incident, "sinceMs" | "severity">;

/** Trouble that is not confirmed yet speaks for all, until it is seen what it is. */
const UNCONFIRMED: Speaker = { sinceMs: Infinity, severity: "critical" };

export const isTold = (incident: Incident): boolean => Object.keys(incident.heard).length > 0;

export function isCovered(incident: Incident | null, atMs: number): boolean {
  return Boolean(incident?.cover) && atMs < (incident?.cover?.untilMs ?? Infinity);
}

/** Equal for a sync and for the tables of its owner that wait for it. */
function syncAndOwner(one: Case): string {
  return JSON.stringify([addressOf(one.cause?.isSync ? one.cause : one), one.source.owner]);
}

/** Gives each open incident its cover. `drafts` has those too that are not among the cases. */
export function applyCovers(cases: readonly Case[], drafts: States): void {
  const byAddress = new Map(cases.map((one) => [addressOf(one), one]));
  const causeOf = ({ cause }: Case): Case | undefined =>
    cause ? byAddress.get(addressOf(cause)) : undefined;
  const toldTables = new Map<string, Speaker[]>();
  for (const one of cases) {
    const incident = openIncidentOf(one.state);
    if (incident && isTold(incident) && one.cause?.isSync && !one.mutedBy) {
      append(toldTables, syncAndOwner(one), incident);
    }
  }

  function troubleOfCause(one: Case): Speaker[] {
    const state = one.cause && drafts.get(addressOf(one.cause));
    if (!state || causeOf(one)?.mutedBy === "option") return [];
    if (one.cause?.isSync && state.source.owner !== one.source.owner) return [];
    const incident = openIncidentOf(state);
    if (incident?.recovery === null) return [incident];
    return state.unconfirmedSinceMs === null ? [] : [UNCONFIRMED];
  }

  /** An incident that began before the last sync is about a slow sync, and says nothing of its stop. */
  function speakersOfStop(one: Case, { cover }: Incident): Speaker[] {
    const { cause, lastSyncMs, bestAsOfMs } = one;
    const tables = toldTables.get(syncAndOwner(one)) ?? [];
    const speakers = cause?.isSync ? troubleOfCause(one).concat(tables) : tables;
    if (cover?.untilMs === null) return speakers;
    const stoppedAtMs = (cause?.isSync ? lastSyncMs : bestAsOfMs) ?? -Infinity;
    return speakers.filter(({ sinceMs }) => sinceMs >= stoppedAtMs);
  }

  /** A check that fails says nothing new, until the last record seen is past its own limit. */
  function isHiddenByOutage(one: Case): boolean {
    const cause = causeOf(one);
    return isOutage(one) && (!one.isLateItself || (cause !== undefined && isOutage(cause)));
  }

  function coverOf(one: Case, incident: Incident): Pick<Incident, "cover" | "upstream"> {
    const { diagnosis, cause, isLateItself, isConfirmed, atMs } = one;
    const { cover, severity, upstream } = incident;
    const uncovered = { cover: null, upstream };
    if (diagnosis && diagnosis.reason !== "upstream-unknown") {
      return !isConfirmed || isHiddenByOutage(one) ? incident : uncovered;
    }
    const speakers = isLateItself ? speakersOfStop(one, incident) : troubleOfCause(one);
    // One cause never puts the end off, or a source that hovers would keep this one untold.
    const mayCover = cover?.untilMs == null || cause?.source.id !== upstream;
    if (speakers.length > 0 && mayCover) {
      const isWorse = severity === "critical" && speakers.every((by) => by.severity !== severity);
      if (isLateItself && isWorse) return uncovered;
      return { cover: { untilMs: null }, upstream: cause?.source.id ?? upstream };
    }
    if (!cover || (isLateItself && !cause?.isSync)) return uncovered;
    const untilMs = Math.min(cover.untilMs ?? Infinity, atMs + CATCH_UP_MS);
    return { cover: { untilMs }, upstream };
  }

  for (const one of cases) {
    const incident = openIncidentOf(one.state);
    if (!incident || !isTrouble(one.condition) || isTold(incident)) continue;
    Object.assign(incident, coverOf(one, incident));
  }

  // An incident also names the dashboards of those that it speaks for, directly or through others.
  const speakerOf = (one: Case): Case | undefined =>
    isCovered(openIncidentOf(one.state), one.atMs) ? causeOf(one) : undefined;
  for (const one of cases) {
    for (let speaker = speakerOf(one); speaker; speaker = speakerOf(speaker)) {
      const incident = openIncidentOf(speaker.state);
      for (const named of incident ? [speaker, incident] : []) {
        named.dashboards = [...new Set([...named.dashboards, ...one.dashboards])];
      }
    }
  }
}
