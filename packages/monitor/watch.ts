import { HOUR_MS, isWorse, MINUTE_MS, type Reason, type Status } from "../core/shared.js";
import type { IncidentFacts, Trouble } from "../server/shared.js";
import type { Severity } from "./alert.js";

export interface TrackedIncident extends IncidentFacts {
  /** What the owner last heard. Null while muted. */
  told: Severity | null;
  /** When it was last part of an outage message. */
  outageToldAtMs: number | null;
  dashboards: string[];
  /** How many incidents led up to it, each soon after the last. */
  relapses: number;
  /** From the newest record to its first deadline; 0 if it opened without a reading. */
  limitMs: number;
  /** When the latest bad stretch began. */
  troubleSinceMs: number;
  /** Set while a recovery waits to see whether it lasts. */
  freshSinceMs: number | null;
}

/** All that the monitor remembers of a source. Plain JSON, never changed in place. */
export interface Watch {
  /** Of the reading that last changed it, so that another monitor's older one cannot undo that. */
  turn: number;
  unknownSinceMs: number | null;
  /** The latest, whether open or over. */
  incident: TrackedIncident | null;
}

/** What one check says of a source, under its strictest SLA. */
export interface Observation {
  atMs: number;
  status: Status;
  reason: Reason | null;
  asOfMs: number | null;
  warnAtMs: number | null;
  dashboards: string[];
}

export const UNEVENTFUL: Watch = { turn: 0, unknownSinceMs: null, incident: null };

const MAX_RELAPSES = 4;

export function openIncidentOf({ incident }: Watch): TrackedIncident | null {
  return incident?.endedAtMs === null ? incident : null;
}

/** Longer than one round of load and lateness, which is what hovering repeats. */
export function holdMsOf({ limitMs }: Pick<TrackedIncident, "limitMs">): number {
  return Math.min(Math.max(2 * limitMs, 30 * MINUTE_MS), 6 * HOUR_MS);
}

/** A relapse that was over before it got serious, or one of many. */
function isHovering(incident: TrackedIncident, freshSinceMs: number): boolean {
  const { relapses, troubleSinceMs, limitMs } = incident;
  const wasBrief = freshSinceMs - troubleSinceMs < Math.max(limitMs / 2, 15 * MINUTE_MS);
  return relapses >= MAX_RELAPSES || (relapses > 0 && wasBrief);
}

function recover(incident: TrackedIncident, { atMs, warnAtMs }: Observation): TrackedIncident {
  const freshSinceMs = incident.freshSinceMs ?? Math.max(atMs, incident.sinceMs);
  const mayRelapse = warnAtMs !== null && isHovering(incident, freshSinceMs);
  const isOver = !mayRelapse || atMs - freshSinceMs >= holdMsOf(incident);
  return { ...incident, freshSinceMs, endedAtMs: isOver ? freshSinceMs : null };
}

function open(last: TrackedIncident | null, seen: Observation, sinceMs: number): TrackedIncident {
  const { atMs, asOfMs, warnAtMs, reason } = seen;
  const limitMs = reason === null ? warnAtMs! - asOfMs! : 0;
  const isRelapse = last !== null && atMs - last.endedAtMs! < holdMsOf({ limitMs });
  return {
    // `sinceMs` names the incident, so it must differ from the last one's.
    sinceMs: last ? Math.max(sinceMs, last.endedAtMs!, last.sinceMs + 1) : sinceMs,
    openedAtMs: atMs,
    endedAtMs: null,
    status: seen.status as Trouble,
    reason,
    told: null,
    outageToldAtMs: null,
    dashboards: seen.dashboards,
    relapses: isRelapse ? last.relapses + 1 : 0,
    limitMs,
    troubleSinceMs: sinceMs,
    freshSinceMs: null,
  };
}

function worsen(incident: TrackedIncident, seen: Observation, sinceMs: number): TrackedIncident {
  return {
    ...incident,
    status: isWorse(seen.status, incident.status) ? (seen.status as Trouble) : incident.status,
    reason: seen.reason ?? incident.reason,
    dashboards: [...new Set([...incident.dashboards, ...seen.dashboards])],
    troubleSinceMs: incident.freshSinceMs === null ? incident.troubleSinceMs : sinceMs,
    freshSinceMs: null,
  };
}

/** The watch after one more check. A lost reading changes no incident until it is confirmed. */
export function advance(watch: Watch, seen: Observation, isConfirmed: boolean): Watch {
  const current = openIncidentOf(watch);
  if (seen.status === "fresh") {
    const incident = current ? recover(current, seen) : watch.incident;
    return { ...watch, unknownSinceMs: null, incident };
  }
  const unknownSinceMs = seen.reason === null ? null : (watch.unknownSinceMs ?? seen.atMs);
  if (unknownSinceMs !== null && !isConfirmed) return { ...watch, unknownSinceMs };
  const sinceMs = unknownSinceMs ?? seen.warnAtMs!;
  const incident = current ? worsen(current, seen, sinceMs) : open(watch.incident, seen, sinceMs);
  return { ...watch, unknownSinceMs, incident };
}
