import { HOUR_MS, isWorse, MAX_DRIFT_MS, MINUTE_MS } from "../../core/shared.js";
import { isFailure } from "../../server/observer.js";
import type { Trouble } from "../../server/store/shared.js";
import { digest } from "../digest.js";
import type { Case, Situation } from "./situation.js";
import {
  addressOf,
  broughtBack,
  openIncidentOf,
  type EntryState,
  type IncidentState,
  type States,
} from "./state.js";
import { isTrouble, type EntryVerdict } from "./verdict.js";

/**
 * Time in which no monitor ran is not lateness:
 *
 *     late        |----------|. . . . . . . . .      it recovered, nobody knows when
 *     passes   ++++++++++++++                   +++
 *                            ^ lastSeenMs, and the incident's end
 */
export function noteBreak(state: EntryState, { brokeAtMs }: Situation): EntryState {
  const open = openIncidentOf(state);
  if (brokeAtMs === null || !open || open.recovery || open.lastSeenMs !== undefined) return state;
  // Each decision finds the break, until a pass is complete.
  const lastSeenMs = Math.max(open.seenAgainAtMs ?? open.openedAtMs, brokeAtMs);
  return { ...state, incident: { ...open, lastSeenMs } };
}

/** An incident that is found to go on. Of a break, only the time since its limit passed is proven. */
function seenAgain(incident: IncidentState, verdict: EntryVerdict): IncidentState {
  const { lastSeenMs, ...seen } = incident;
  if (lastSeenMs === undefined) return incident;
  const { diagnosis, source, atMs } = verdict;
  const provenFromMs = diagnosis || !source.warnAt ? atMs : Date.parse(source.warnAt);
  const unobservedMs = (seen.unobservedMs ?? 0) + Math.max(0, provenFromMs - lastSeenMs);
  return { ...seen, unobservedMs, seenAgainAtMs: atMs };
}

/**
 * A source that is late again within this time of recovering stays in that incident until it has
 * been fresh for as long.
 */
function holdMsOf({ sla }: EntryVerdict): number {
  return Math.min(Math.max(2 * (sla?.limits?.warnAfterMs ?? 0), 30 * MINUTE_MS), 2 * HOUR_MS);
}

/** Without a reading: once the last good one would be stale, or one from when it was lost. */
function isCritical({ verdict, state: { unconfirmedSinceMs } }: Case): boolean {
  const { condition, sla, bestAsOfMs, atMs } = verdict;
  if (condition !== "unknown" || unconfirmedSinceMs === null) return condition === "stale";
  const asOfMs = Math.min(bestAsOfMs ?? Infinity, unconfirmedSinceMs);
  return atMs > (sla?.deadlines(asOfMs).staleAtMs ?? Infinity);
}

/** Instances agree on when a limit passed, but only roughly on when a reading was lost. */
function idOf(verdict: EntryVerdict, sinceMs: number, last: IncidentState | null): string {
  const { identity, tenant, needsConfirming, source } = verdict;
  const hourOf = (atMs: number): number => Math.floor(atMs / HOUR_MS);
  const followsClosely = last !== null && hourOf(last.endedAtMs ?? 0) >= hourOf(sinceMs);
  const moment = needsConfirming ? hourOf(sinceMs) : source.warnAt;
  return digest([identity, tenant, moment, followsClosely ? sinceMs : null], 24);
}

function newIncident({ verdict, state }: Case, status: Trouble): IncidentState {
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

/** A recovery is only noted: an incident ends when that is told. */
function incidentAfter(one: Case): IncidentState | null {
  const { verdict, state, isConfirmed } = one;
  const { condition, atMs } = verdict;
  const open = openIncidentOf(state);
  if (!isTrouble(condition)) {
    const recovery = { sinceMs: open?.recovery?.sinceMs ?? atMs, outcome: condition };
    return open ? { ...open, recovery } : state.incident;
  }
  if (!isConfirmed) return state.incident;
  const incident = seenAgain(open ?? newIncident(one, condition), verdict);
  return {
    ...incident,
    status: isWorse(condition, incident.status) ? condition : incident.status,
    severity: isCritical(one) ? "critical" : incident.severity,
    reason: verdict.diagnosis?.reason ?? incident.reason,
    dashboards: [...new Set([...incident.dashboards, ...verdict.dashboards])],
    dashboard: verdict.slaSetBy[0] ?? null,
    upstream: incident.upstream ?? verdict.source.upstream?.id ?? null,
    recovery: null,
  };
}

/** None where another monitor has decided on a later reading. */
function caseOf(verdict: EntryVerdict, states: States, situation: Situation): Case[] {
  const { tenant, condition, needsConfirming, atMs, turn } = verdict;
  const { id, label, owner } = verdict.source;
  const known = states.get(addressOf(verdict));
  const before = known
    ? broughtBack(known, situation.nowMs)
    : { turn: 0, unconfirmedSinceMs: null, incident: null, sent: [] };
  if (turn < before.turn) return [];
  const unconfirmedSinceMs =
    isTrouble(condition) && needsConfirming ? (before.unconfirmedSinceMs ?? atMs) : null;
  const waitMs = situation.isForgetful ? 0 : situation.config.confirmAfterMs;
  const isConfirmed =
    unconfirmedSinceMs === null || Math.max(0, atMs - unconfirmedSinceMs) >= waitMs;
  const state = { ...before, source: { id, label, owner }, tenant, unconfirmedSinceMs };
  return [{ verdict, state, isConfirmed }];
}

/** Opens, worsens or notes the recovery of each entry's incident. */
export function advance(
  verdicts: readonly EntryVerdict[],
  states: States,
  situation: Situation,
): Case[] {
  const cases = verdicts.flatMap((verdict) => caseOf(verdict, states, situation));
  // Once one check has failed for long enough, the owner's others that fail with it count too.
  const isFailing = ({ verdict }: Case): boolean =>
    verdict.sla !== null && isFailure(verdict.diagnosis);
  const opening = cases.filter(
    (one) => isFailing(one) && one.isConfirmed && !openIncidentOf(one.state),
  );
  const owners = new Set(opening.map(({ state }) => state.source.owner));
  return cases.map((one) => {
    const isConfirmed = one.isConfirmed || (isFailing(one) && owners.has(one.state.source.owner));
    const incident = incidentAfter({ ...one, isConfirmed });
    return { ...one, isConfirmed, state: { ...one.state, incident } };
  });
}
