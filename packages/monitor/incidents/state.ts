import { DAY_MS, MAX_DRIFT_MS, type Reason, type SourceFreshness } from "../../core/shared.js";
import type { Trouble } from "../../server/store/shared.js";
import type { Alert, Severity } from "../alert.js";

/** Why an entry is in no trouble. For `calm`, see `conditionOf`. */
export type Outcome = "fresh" | "calm" | "no-limit" | "removed";

/** The last alert about an incident that one notifier was sent. */
export interface Heard {
  severity: Severity;
  atMs: number;
}

/** In `heard`, stands for all notifiers of the owner, where it is not known which were told. */
export const ANY_NOTIFIER = "*";

export interface IncidentState {
  /** The same in every instance. The ids of its alerts follow from it. */
  id: string;
  sinceMs: number;
  openedAtMs: number;
  /** Set together with its `resolved` alert. */
  endedAtMs: number | null;
  /** The worst that it got. */
  status: Trouble;
  severity: Severity;
  reason: Reason | null;
  dashboards: string[];
  /** The dashboard whose limit it is under. */
  dashboard: string | null;
  /** The id of the upstream source, or of the sync, that caused it. */
  upstream: string | null;
  /** Set while another incident speaks for it. The end is set when that one recovers. */
  cover: { untilMs: number | null } | null;
  /** How long a recovery must last. Zero unless it is a relapse. */
  holdMs: number;
  recovery: { sinceMs: number; outcome: Outcome } | null;
  /** The last pass before a break in the passes, until it is seen in trouble again. */
  lastSeenMs?: number;
  /** When it was first seen in trouble after the latest break. */
  seenAgainAtMs?: number;
  /** How much of such breaks nothing shows it in trouble for. */
  unobservedMs?: number;
  /** By notifier's key. Null while the notifier is owed its first alert. */
  heard: Record<string, Heard | null>;
}

/** An alert that an entry was lately part of. */
export interface Sent {
  kind: Alert["kind"];
  to: string;
  atMs: number;
}

/** All that the monitor remembers of an entry. Plain JSON, never changed in place. */
export interface EntryState {
  tenant: string | null;
  /** Enough to tell its owner after it was removed. */
  source: Pick<SourceFreshness, "id" | "label" | "owner">;
  /** Of the reading that last changed it, so that another monitor's older one cannot undo that. */
  turn: number;
  /** Since when its reading has been lost, or has moved back. */
  unconfirmedSinceMs: number | null;
  /** Since when the app's monitors have lacked its source or its tenant. */
  missingSinceMs?: number;
  /** The latest, whether open or over. */
  incident: IncidentState | null;
  sent: Sent[];
}

/** By `addressOf`. An entry that has had no trouble of late has none. */
export type States = ReadonlyMap<string, EntryState>;

/**
 * How long an incident is remembered after its end. A source that was paused, or a tenant that had
 * left, may come back as late as it was, and its next incident must not get the same id.
 */
export const REMEMBER_MS = 30 * DAY_MS;

/** A source, and for a per-tenant one, a tenant. */
export interface Addressed {
  source: { id: string };
  tenant: string | null;
}

export function addressOf({ source, tenant }: Addressed): string {
  return `${source.id}\0${tenant ?? ""}`;
}

export function openIncidentOf(state: EntryState | undefined): IncidentState | null {
  return state?.incident?.endedAtMs === null ? state.incident : null;
}

export function isQuiet(state: EntryState | undefined): boolean {
  return !state || (state.unconfirmedSinceMs === null && !openIncidentOf(state));
}

/** Times that a clock wrote while it was ahead would hold everything up until they come. */
export function broughtBack(state: EntryState, nowMs: number): EntryState {
  const back = (atMs: number): number => (atMs > nowMs + MAX_DRIFT_MS ? nowMs : atMs);
  const open = openIncidentOf(state);
  const heard = Object.entries(open?.heard ?? {}).map(([to, last]): [string, Heard | null] => [
    to,
    last && { ...last, atMs: back(last.atMs) },
  ]);
  return {
    ...state,
    turn: back(state.turn) === state.turn ? state.turn : 0,
    unconfirmedSinceMs: state.unconfirmedSinceMs === null ? null : back(state.unconfirmedSinceMs),
    incident: open
      ? {
          ...open,
          recovery: open.recovery && { ...open.recovery, sinceMs: back(open.recovery.sinceMs) },
          heard: Object.fromEntries(heard),
        }
      : state.incident,
  };
}
