import { kept } from "../../core/shared.js";
import type { Alert } from "../alert.js";
import { createDelivery, type Delivery } from "../delivery/delivery.js";
import { replaceNotifiers } from "../delivery/replacement.js";
import { advance, caseOf, noteBreak } from "./advance.js";
import { announce } from "./announce.js";
import { composeAlert } from "./compose.js";
import { applyCovers } from "./cover.js";
import { verdictsOnRemoved } from "./removal.js";
import type { Situation } from "./situation.js";
import { addressOf, draftOf, isQuiet, newState, type EntryState, type States } from "./state.js";
import { verdictsOf, type Case } from "./verdict.js";

/** What a decision reads of the monitor's memory. */
interface Known {
  states: States;
  deliveries: ReadonlyMap<string, Delivery>;
  behind: ReadonlySet<string>;
}

/** What follows from a wave of checks. */
export interface Decision {
  /** With those that another monitor has decided, since their incidents are open here too. */
  cases: Case[];
  /** Those that it changes. */
  states: EntryState[];
  alerts: Alert[];
  deliveries: Delivery[];
  /** Waiting deliveries whose notifier is gone. Their copies are among `deliveries`. */
  replaced: Delivery[];
}

/**
 * What a wave of checks changes, and who must hear of it. Its steps write only in drafts of the
 * states, so it can be made again when another monitor has been quicker.
 */
export function decide(memory: Known, situation: Situation): Decision {
  const { states: known, deliveries: waiting } = memory;
  const { observer, config, passMs, nowMs } = situation;
  // A monitor that is cut off may tell the same story, and sooner. A receiver that took the end of
  // this one for a repeat would then be left with its beginning.
  const needsOwnId = observer.store !== undefined && memory.behind.size + waiting.size > 0;
  const writing = { statusUrl: config.statusUrl, nowMs, salt: needsOwnId ? passMs : null };
  const drafts = new Map<string, EntryState>();
  for (const [address, state] of known) {
    if (!isQuiet(state)) drafts.set(address, draftOf(state, nowMs));
  }
  const { copies, replaced } = replaceNotifiers(waiting.values(), drafts, situation);
  for (const state of drafts.values()) noteBreak(state, situation);

  const cases: Case[] = [];
  const overtaken: Case[] = [];
  for (const verdict of [
    ...verdictsOnRemoved(drafts, situation),
    ...verdictsOf(known, situation),
  ]) {
    const address = addressOf(verdict);
    const state = kept(drafts, address, () =>
      draftOf(known.get(address) ?? newState(verdict), nowMs),
    );
    // Another monitor may have decided on a later reading.
    if (verdict.turn >= state.turn) cases.push(caseOf(verdict, state, situation));
    else overtaken.push({ ...verdict, state, isConfirmed: true });
  }
  advance(cases);
  applyCovers(cases, drafts);
  const raised = announce(cases, known, situation).map((news) => {
    const alert = composeAlert(news, writing);
    const told = news.flatMap(({ incident }) => Object.keys(incident.heard));
    const recipients = [...new Set([...told, ...config.routes.keysOf(alert.owner)])];
    return createDelivery({ alert, to: news[0].to, recipients }, nowMs);
  });

  const changed = new Set(
    [...drafts.values()].filter((state) => {
      const before = known.get(addressOf(state));
      return before ? JSON.stringify(state) !== JSON.stringify(before) : !isQuiet(state);
    }),
  );
  for (const { state, turn } of cases) if (changed.has(state)) state.turn = turn;
  return {
    cases: cases.concat(overtaken),
    states: [...changed],
    // Notifiers that must hear the same share one alert.
    alerts: [...new Map(raised.map(({ alert }) => [alert.id, alert])).values()],
    deliveries: [...copies, ...raised],
    replaced,
  };
}
