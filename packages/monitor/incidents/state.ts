import {
  DAY_MS,
  MAX_DRIFT_MS,
  type Reason,
  type SourceFreshness,
  type Trouble,
} from "../../core/shared.js";
import type { Alert, Severity } from "../alert.js";

/** Why an entry is in no trouble. For `calm`, see `conditionOf`. */
export type Outcome = "fresh" | "calm" | "no-limit" | "removed";

/** In `heard`, stands for all notifiers of the owner, where it is not known which were told. */
export const ANY_NOTIFIER = "*";

export interface Incident {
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
  /** By notifier's key, the last alert that it was sent. Null while it is owed its first. */
  heard: Record<string, { severity: Severity; atMs: number } | null>;
  /** Its owner's last word may have been `resolved`, so trouble that is left is told anew. */
  mustRetell?: boolean;
}

/** An alert that an entry was lately part of. */
export interface Sent {
  kind: Alert["kind"];
  to: string;
  atMs: number;
}

/** All that the monitor remembers of an entry. Plain JSON, changed only as a draft. */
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
  incident: Incident | null;
  sent: Sent[];
}

/** By `addressOf`. */
export type States = ReadonlyMap<string, EntryState>;

/**
 * How long an incident is remembered after its end. A source that was paused, or a tenant that had
 * left, may come back as late as it was, and its next incident must not get the same id.
 */
export const REMEMBER_MS = 30 * DAY_MS;

/** Names a source, and for a per-tenant one, a tenant. */
export function addressOf({
  source,
  tenant,
}: {
  source: { id: string };
  tenant: string | null;
}): string {
  return `${source.id}\0${tenant ?? ""}`;
}

export function openIncidentOf(state: EntryState | undefined): Incident | null {
  return state?.incident?.endedAtMs === null ? state.incident : null;
}

export function isQuiet(state: EntryState | undefined): boolean {
  return !state || (state.unconfirmedSinceMs === null && !openIncidentOf(state));
}

/** A copy to write in. Times that a clock wrote while it was ahead would hold everything up until they come. */
export function draftOf(state: EntryState, nowMs: number): EntryState {
  const draft = structuredClone(state);
  const isAhead = (atMs?: number | null): boolean => (atMs ?? 0) > nowMs + MAX_DRIFT_MS;
  const { recovery, heard = {} } = openIncidentOf(draft) ?? {};
  if (isAhead(draft.turn)) draft.turn = 0;
  if (isAhead(draft.unconfirmedSinceMs)) draft.unconfirmedSinceMs = nowMs;
  if (isAhead(draft.missingSinceMs) || isQuiet(draft)) delete draft.missingSinceMs;
  if (recovery && isAhead(recovery.sinceMs)) recovery.sinceMs = nowMs;
  for (const last of Object.values(heard)) if (last && isAhead(last.atMs)) last.atMs = nowMs;
  return draft;
}

export function newState({ source, tenant }: Pick<EntryState, "source" | "tenant">): EntryState {
  return { source, tenant, turn: 0, unconfirmedSinceMs: null, incident: null, sent: [] };
}
