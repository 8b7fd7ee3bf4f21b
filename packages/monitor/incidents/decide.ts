import { append } from "../../core/shared.js";
import { isFailure } from "../../server/observer.js";
import { advance, unconfirmedSince } from "./advance.js";
import { announce, type Announcement, type Case } from "./announce.js";
import { createCover, isCovered, type Advanced } from "./cover.js";
import { createAllowance, isRecent } from "./allowance.js";
import {
  addressOf,
  broughtBack,
  openIncidentOf,
  type EntryState,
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
    const sinceMs = unconfirmedSince(before, verdict);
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

/** The open incidents, by address. One that speaks for others also names their dashboards. */
function casesOf(all: ReadonlyMap<string, Advanced>, states: States): Map<string, Case> {
  const withCover = createCover(all, states);
  const cases = new Map<string, Case>();
  for (const [address, one] of all) {
    const { verdict, state } = one;
    const open = openIncidentOf(state);
    if (open) cases.set(address, { verdict, incident: withCover(one, open), sent: state.sent });
  }
  for (const { verdict, incident } of cases.values()) {
    const speaker = verdict.cause && cases.get(addressOf(verdict.cause));
    if (!speaker || !isCovered(incident, verdict.atMs)) continue;
    const joined = <T extends { dashboards: string[] }>(to: T): T => ({
      ...to,
      dashboards: [...new Set([...to.dashboards, ...verdict.dashboards])],
    });
    speaker.verdict = joined(speaker.verdict);
    speaker.incident = joined(speaker.incident);
  }
  return cases;
}

/** Puts what the verdicts change into `states`, and gives what notifiers must hear. */
export function decide(
  verdicts: readonly EntryVerdict[],
  states: States,
  rules: Rules,
): Announcement[] {
  const { nowMs, remindEveryMs } = rules;
  const steps = verdicts.flatMap((verdict) => stepOf(verdict, states, nowMs));
  const confirms = createConfirmation(steps, rules);
  const advanced = new Map<string, Advanced>();
  for (const step of steps) {
    const { verdict, before } = step;
    const isConfirmed = confirms(step);
    const state = advance(before, verdict, isConfirmed);
    advanced.set(addressOf(verdict), { verdict, state, isConfirmed });
  }
  const cases = casesOf(advanced, states);
  const byOwner = new Map<string | null, Case[]>();
  for (const one of cases.values()) append(byOwner, one.verdict.source.owner, one);

  const recent = recentByOwner(states, rules);
  const announcements = [...byOwner].flatMap(([owner, owned]) => {
    const maySend = createAllowance(recent.get(owner) ?? []);
    return announce(owned, { own: rules.notifiersOf(owner), maySend, remindEveryMs, nowMs });
  });

  for (const [address, { verdict, state }] of advanced) {
    const open = cases.get(address);
    const after = open ? { ...state, incident: open.incident, sent: open.sent } : state;
    const known = states.get(address);
    const hasChanged = known
      ? JSON.stringify(known) !== JSON.stringify(after)
      : after.unconfirmedSinceMs !== null || after.incident !== null;
    if (hasChanged) states.set(address, { ...after, turn: verdict.turn });
  }
  return announcements;
}
