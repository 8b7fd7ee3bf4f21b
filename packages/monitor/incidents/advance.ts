import { HOUR_MS, isWorse, MAX_DRIFT_MS, MINUTE_MS } from "../../core/shared.js";
import type { Trouble } from "../../server/store/shared.js";
import { digest } from "../digest.js";
import { seenAgain } from "./breaks.js";
import { openIncidentOf, type EntryState, type IncidentState } from "./state.js";
import { isTrouble, type EntryVerdict } from "./verdict.js";

/**
 * A source that is late again within this time of recovering stays in that incident until it has
 * been fresh for as long.
 */
function holdMsOf({ sla }: EntryVerdict): number {
  return Math.min(Math.max(2 * (sla?.limits?.warnAfterMs ?? 0), 30 * MINUTE_MS), 2 * HOUR_MS);
}

/** Null unless the verdict is one that must be confirmed before it counts. */
export function unconfirmedSince(state: EntryState, verdict: EntryVerdict): number | null {
  const { condition, needsConfirming, atMs } = verdict;
  return isTrouble(condition) && needsConfirming ? (state.unconfirmedSinceMs ?? atMs) : null;
}

/** Without a reading: once the last good one would be stale, or one from when it was lost. */
function isCritical(verdict: EntryVerdict, unconfirmedSinceMs: number | null): boolean {
  const { condition, sla, bestAsOfMs, atMs } = verdict;
  if (condition !== "unknown" || unconfirmedSinceMs === null) return condition === "stale";
  const asOfMs = Math.min(bestAsOfMs ?? Infinity, unconfirmedSinceMs);
  return atMs > (sla?.deadlines(asOfMs).staleAtMs ?? Infinity);
}

/** Replicas agree on when a limit passed, but only roughly on when a reading was lost. */
function idOf(verdict: EntryVerdict, sinceMs: number, last: IncidentState | null): string {
  const { identity, tenant, needsConfirming, source } = verdict;
  const hourOf = (atMs: number): number => Math.floor(atMs / HOUR_MS);
  const followsClosely = last !== null && hourOf(last.endedAtMs ?? 0) >= hourOf(sinceMs);
  const moment = needsConfirming ? hourOf(sinceMs) : source.warnAt;
  return digest([identity, tenant, moment, followsClosely ? sinceMs : null], 24);
}

function open(state: EntryState, verdict: EntryVerdict, status: Trouble): IncidentState {
  const { incident: last, unconfirmedSinceMs } = state;
  const { atMs, source } = verdict;
  const lastEndMs = last?.endedAtMs ?? -Infinity;
  const endedMs = lastEndMs > atMs + MAX_DRIFT_MS ? -Infinity : lastEndMs;
  const beganMs = Math.max(unconfirmedSinceMs ?? Date.parse(source.warnAt ?? ""), endedMs);
  // In the store, `sinceMs` names the incident.
  const sinceMs = beganMs === last?.sinceMs ? beganMs + 1 : beganMs;
  const holdMs = holdMsOf(verdict);
  return {
    id: idOf(verdict, sinceMs, last),
    sinceMs,
    openedAtMs: atMs,
    endedAtMs: null,
    status,
    severity: "warning",
    reason: null,
    dashboards: [],
    dashboard: null,
    upstream: null,
    cover: null,
    holdMs: atMs - endedMs < holdMs ? holdMs : 0,
    recovery: null,
    heard: {},
  };
}

function worsen(state: EntryState, verdict: EntryVerdict, status: Trouble): IncidentState {
  const incident = seenAgain(openIncidentOf(state) ?? open(state, verdict, status), verdict);
  const hasTurned =
    incident.severity === "critical" || isCritical(verdict, state.unconfirmedSinceMs);
  return {
    ...incident,
    status: isWorse(status, incident.status) ? status : incident.status,
    severity: hasTurned ? "critical" : "warning",
    reason: verdict.diagnosis?.reason ?? incident.reason,
    dashboards: [...new Set([...incident.dashboards, ...verdict.dashboards])],
    dashboard: verdict.slaSetBy[0] ?? null,
    upstream: incident.upstream ?? verdict.source.upstream?.id ?? null,
    recovery: null,
  };
}

/** The state after one more verdict. A recovery is only noted: an incident ends when that is told. */
export function advance(
  before: EntryState,
  verdict: EntryVerdict,
  isConfirmed: boolean,
): EntryState {
  const { condition, atMs } = verdict;
  const { id, label, owner } = verdict.source;
  const unconfirmedSinceMs = unconfirmedSince(before, verdict);
  const state = { ...before, source: { id, label, owner }, unconfirmedSinceMs };
  if (isTrouble(condition)) {
    return isConfirmed ? { ...state, incident: worsen(state, verdict, condition) } : state;
  }
  const incident = openIncidentOf(state);
  if (!incident) return state;
  const recovery = { sinceMs: incident.recovery?.sinceMs ?? atMs, outcome: condition };
  return { ...state, incident: { ...incident, recovery } };
}

export function mayEnd(
  { recovery, holdMs }: IncidentState,
  { condition, atMs }: EntryVerdict,
): boolean {
  if (!recovery || isTrouble(condition)) return false;
  return condition === "removed" || condition === "no-limit" || atMs - recovery.sinceMs >= holdMs;
}
