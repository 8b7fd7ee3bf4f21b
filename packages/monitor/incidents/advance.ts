import { HOUR_MS, isWorse, MAX_DRIFT_MS, MINUTE_MS, type Trouble } from "../../core/shared.js";
import { isFailure } from "../../server/observer.js";
import { digest } from "../digest.js";
import type { Situation } from "./situation.js";
import { openIncidentOf, type EntryState, type Incident } from "./state.js";
import { isTrouble, type Verdict, type Case } from "./verdict.js";

/**
 * Time in which no monitor ran is not lateness:
 *
 *     late        |----------|. . . . . . . . .      it recovered, nobody knows when
 *     passes   ++++++++++++++                   +++
 *                            ^ lastSeenMs, and the incident's end
 */
export function noteBreak(draft: EntryState, { brokeAtMs }: Situation): void {
  const open = openIncidentOf(draft);
  if (brokeAtMs === null || !open || open.recovery) return;
  // Each decision finds the break, until a pass is complete.
  open.lastSeenMs ??= Math.max(open.seenAgainAtMs ?? open.openedAtMs, brokeAtMs);
}

/** For an incident that is found to go on. Of a break, only the time since its limit passed is proven. */
function endBreak(incident: Incident, { diagnosis, source, atMs }: Verdict): void {
  const { lastSeenMs, unobservedMs = 0 } = incident;
  if (lastSeenMs === undefined) return;
  const provenFromMs = diagnosis || !source.warnAt ? atMs : Date.parse(source.warnAt);
  incident.unobservedMs = unobservedMs + Math.max(0, provenFromMs - lastSeenMs);
  incident.seenAgainAtMs = atMs;
  delete incident.lastSeenMs;
}

/**
 * A source that is late again within this time of recovering stays in that incident until it has
 * been fresh for as long.
 */
function holdMsOf({ sla }: Verdict): number {
  return Math.min(Math.max(2 * (sla?.limits?.warnAfterMs ?? 0), 30 * MINUTE_MS), 2 * HOUR_MS);
}

/** Without a reading: once the last good one would be stale, or one from when it was lost. */
function isCritical({ condition, sla, bestAsOfMs, atMs, state }: Case): boolean {
  if (condition !== "unknown" || state.unconfirmedSinceMs === null) return condition === "stale";
  const asOfMs = Math.min(bestAsOfMs ?? Infinity, state.unconfirmedSinceMs);
  return atMs > (sla?.deadlines(asOfMs).staleAtMs ?? Infinity);
}

/** Instances agree on when a limit passed, but only roughly on when a reading was lost. */
function idOf({ identity, tenant, needsConfirming, source, state }: Case, sinceMs: number): string {
  const hourOf = (atMs: number): number => Math.floor(atMs / HOUR_MS);
  const followsClosely = hourOf(state.incident?.endedAtMs ?? -Infinity) >= hourOf(sinceMs);
  const moment = needsConfirming ? hourOf(sinceMs) : source.warnAt;
  return digest([identity, tenant, moment, followsClosely ? sinceMs : null], 24);
}

function newIncident(one: Case, status: Trouble): Incident {
  const { atMs, source } = one;
  const { incident: last, unconfirmedSinceMs } = one.state;
  const lastEndMs = last?.endedAtMs ?? -Infinity;
  const endedMs = lastEndMs > atMs + MAX_DRIFT_MS ? -Infinity : lastEndMs;
  const beganMs = Math.max(unconfirmedSinceMs ?? Date.parse(source.warnAt ?? ""), endedMs);
  // In the store, `sinceMs` names the incident.
  const sinceMs = beganMs === last?.sinceMs ? beganMs + 1 : beganMs;
  const holdMs = holdMsOf(one);
  return {
    id: idOf(one, sinceMs),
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

function noteTrouble(one: Case, status: Trouble): void {
  const incident = (one.state.incident = openIncidentOf(one.state) ?? newIncident(one, status));
  endBreak(incident, one);
  if (isWorse(status, incident.status)) incident.status = status;
  if (isCritical(one)) incident.severity = "critical";
  incident.reason = one.diagnosis?.reason ?? incident.reason;
  incident.dashboards = [...new Set([...incident.dashboards, ...one.dashboards])];
  incident.dashboard = one.slaSetBy[0] ?? null;
  incident.upstream ??= one.source.upstream?.id ?? null;
  incident.recovery = null;
  if (incident.mustRetell) for (const to of Object.keys(incident.heard)) incident.heard[to] = null;
  delete incident.mustRetell;
}

export function caseOf(verdict: Verdict, state: EntryState, situation: Situation): Case {
  const { source, condition, needsConfirming, atMs } = verdict;
  const isDoubtful = isTrouble(condition) && needsConfirming;
  const sinceMs = isDoubtful ? (state.unconfirmedSinceMs ?? atMs) : null;
  state.source = { id: source.id, label: source.label, owner: source.owner };
  state.unconfirmedSinceMs = sinceMs;
  const waitMs = situation.isForgetful ? 0 : situation.config.confirmAfterMs;
  const isConfirmed = sinceMs === null || Math.max(0, atMs - sinceMs) >= waitMs;
  return { ...verdict, state, isConfirmed };
}

/** Opens, worsens or notes the recovery of each incident. One ends only when that is told. */
export function advance(cases: readonly Case[]): void {
  // Once one check has failed for long enough, the owner's others that fail with it count too.
  const failing = cases.filter(({ sla, diagnosis }) => sla !== null && isFailure(diagnosis));
  const opening = failing.filter(({ isConfirmed, state }) => isConfirmed && !openIncidentOf(state));
  const owners = new Set(opening.map(({ source }) => source.owner));
  for (const one of failing) one.isConfirmed ||= owners.has(one.source.owner);

  for (const one of cases) {
    const { condition, atMs, isConfirmed, state } = one;
    const open = openIncidentOf(state);
    if (isTrouble(condition)) {
      if (isConfirmed) noteTrouble(one, condition);
    } else if (open) {
      open.recovery = { sinceMs: open.recovery?.sinceMs ?? atMs, outcome: condition };
    }
  }
}
