import { append } from "../../core/shared.js";
import { isFailure } from "../../server/observer.js";
import { advance, doubtSince } from "./advance.js";
import { announce, type Announcement, type Case } from "./announce.js";
import { isCovered, withCover } from "./cover.js";
import { createAllowance, isRecent } from "./allowance.js";
import {
  addressOf,
  broughtBack,
  openIncidentOf,
  type Addressed,
  type EntryState,
  type IncidentState,
  type Sent,
  type States,
} from "./state.js";
import type { EntryVerdict } from "./verdict.js";

export interface Rules {
  confirmAfterMs: number;
  remindEveryMs: number;
  /** The keys of this monitor's notifiers for an owner. */
  notifiersOf(owner: string | null): string[];
  /** Alerts from then on do not count against the allowance. */
  countsUntilMs: number;
  nowMs: number;
}

interface Step {
  verdict: EntryVerdict;
  before: EntryState;
}

function stepOf(verdict: EntryVerdict, states: States, nowMs: number): Step[] {
  const { tenant, source, turn } = verdict;
  const known = states.get(addressOf(verdict));
  const before = known
    ? broughtBack(known, nowMs)
    : { tenant, source, turn: 0, unconfirmedSinceMs: null, incident: null, sent: [] };
  return turn < before.turn ? [] : [{ verdict, before }];
}

/** Once one check has failed for long enough, the owner's others that fail with it count too. */
function createConfirmation(steps: readonly Step[], rules: Rules): (step: Step) => boolean {
  function hasLasted({ verdict, before }: Step): boolean {
    const sinceMs = doubtSince(before, verdict);
    return sinceMs === null || Math.max(0, verdict.atMs - sinceMs) >= rules.confirmAfterMs;
  }
  const isFailing = ({ verdict }: Step): boolean =>
    verdict.sla !== null && isFailure(verdict.diagnosis);
  const opening = steps.filter(
    (step) => isFailing(step) && !openIncidentOf(step.before) && hasLasted(step),
  );
  const owners = new Set(opening.map(({ verdict }) => verdict.source.owner));
  return (step) => hasLasted(step) || (isFailing(step) && owners.has(step.verdict.source.owner));
}

function recentByOwner(states: States, rules: Rules): Map<string | null, Sent[]> {
  const recent = new Map<string | null, Sent[]>();
  for (const { source, sent } of states.values()) {
    for (const one of sent) {
      const counts = isRecent(one, rules.nowMs) && one.atMs < rules.countsUntilMs;
      if (counts) append(recent, source.owner, one);
    }
  }
  return recent;
}

/** Puts what the verdicts change into `states`, and gives what notifiers must hear. */
export function decide(
  verdicts: readonly EntryVerdict[],
  states: States,
  rules: Rules,
): Announcement[] {
  const { nowMs, remindEveryMs } = rules;
  const steps = verdicts.flatMap((verdict) => stepOf(verdict, states, nowMs));
  const isConfirmed = createConfirmation(steps, rules);
  const advanced = new Map<string, { verdict: EntryVerdict; state: EntryState; open?: Case }>();
  for (const step of steps) {
    const { verdict, before } = step;
    advanced.set(addressOf(verdict), {
      verdict,
      state: advance(before, verdict, isConfirmed(step)),
    });
  }

  /** What it was built from is late too, and will speak for it once that is confirmed. */
  function awaitsUpstream({ source, upstream, tenant }: EntryVerdict): boolean {
    const cause = upstream.find(({ id }) => id === source.upstream?.id);
    if (!cause) return false;
    const address = addressOf({ source: cause, tenant: cause.isPerTenant ? tenant : null });
    const state = advanced.get(address)?.state ?? states.get(address);
    return state?.unconfirmedSinceMs != null && !openIncidentOf(state);
  }
  function upstreamIncident(entry: Addressed): IncidentState | null {
    const { verdict, state = states.get(addressOf(entry)) } = advanced.get(addressOf(entry)) ?? {};
    return verdict?.mutedBy === "option" ? null : openIncidentOf(state);
  }
  const byOwner = new Map<string | null, Case[]>();
  for (const one of advanced.values()) {
    const { verdict, state } = one;
    const open = openIncidentOf(state);
    if (!open) continue;
    const incident = withCover(open, verdict, upstreamIncident);
    const isSpokenFor = isCovered(incident, verdict.atMs) || awaitsUpstream(verdict);
    one.open = { verdict, incident, isSpokenFor, sent: state.sent };
    append(byOwner, verdict.source.owner, one.open);
  }

  const recent = recentByOwner(states, rules);
  const announcements = [...byOwner].flatMap(([owner, cases]) => {
    const maySend = createAllowance(recent.get(owner) ?? []);
    return announce(cases, { own: rules.notifiersOf(owner), maySend, remindEveryMs, nowMs });
  });

  for (const [address, { verdict, state, open }] of advanced) {
    const after = open ? { ...state, incident: open.incident, sent: open.sent } : state;
    const known = states.get(address);
    const hasChanged = known
      ? JSON.stringify(known) !== JSON.stringify(after)
      : after.unconfirmedSinceMs !== null || after.incident !== null;
    if (hasChanged) states.set(address, { ...after, turn: verdict.turn });
  }
  return announcements;
}
