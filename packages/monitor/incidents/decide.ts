import { isDeepStrictEqual } from "node:util";
import type { Alert } from "../alert.js";
import { createDelivery, type Delivery } from "../delivery/delivery.js";
import { replaceNotifiers } from "../delivery/replacement.js";
import { advance, noteBreak } from "./advance.js";
import { announce, type Announcement } from "./announce.js";
import { composeAlert } from "./compose.js";
import { applyCovers } from "./cover.js";
import { noteMissing, verdictsOnRemoved } from "./removal.js";
import type { Situation } from "./situation.js";
import { createSourceFacts } from "./source-facts.js";
import { addressOf, isQuiet, type EntryState, type States } from "./state.js";
import { isUntroubled, verdictOn, type EntryVerdict } from "./verdict.js";

/** What follows from a wave of checks. */
export interface Decision {
  verdicts: EntryVerdict[];
  /** The states that it changes. */
  changed: States;
  alerts: Alert[];
  deliveries: Delivery[];
  /** Waiting deliveries whose notifier is gone. Their copies are among `deliveries`. */
  replaced: Delivery[];
}

function verdictsOf(states: States, situation: Situation): EntryVerdict[] {
  const { observer, config, wave, passMs, nowMs } = situation;
  const factsOf = createSourceFacts(observer);
  return wave.entries.flatMap((entry): EntryVerdict[] => {
    const { source, reading } = entry;
    // Never later than its own check: a limit that passes while others are awaited needs a new look.
    const atMs = Math.min(Math.max(passMs, reading?.askedAtMs ?? passMs), nowMs);
    if (!observer.isDefined(source)) return [];
    if (isQuiet(states.get(addressOf(entry))) && isUntroubled(observer, entry, atMs)) return [];
    const verdict = verdictOn(observer, entry, { facts: factsOf(source), atMs });
    if (!verdict) return [];
    if (config.isMuted(verdict.source, atMs)) return [{ ...verdict, mutedBy: "option" }];
    if (observer.store?.notices.isMuted(entry, atMs)) return [{ ...verdict, mutedBy: "notice" }];
    return [verdict];
  });
}

function deliveryOf({ kind, to, news }: Announcement, { config, nowMs }: Situation): Delivery {
  const alert = composeAlert(kind, news, { statusUrl: config.statusUrl, nowMs });
  const told = news.flatMap(({ incident }) => Object.keys(incident.heard));
  const recipients = [...new Set([...told, ...config.routes.keysOf(alert.owner)])];
  return createDelivery({ alert, to, recipients }, nowMs);
}

/**
 * What a wave of checks changes, and who must hear of it. It changes nothing itself, so it can be
 * made again when another monitor has been quicker.
 */
export function decide(
  known: States,
  waiting: readonly Delivery[],
  situation: Situation,
): Decision {
  const { copies, replaced, passOn } = replaceNotifiers(waiting, situation);
  const states = new Map<string, EntryState>();
  for (const [address, state] of known) {
    states.set(address, noteMissing(noteBreak(passOn(state), situation), situation));
  }
  const verdicts = [...verdictsOnRemoved(states, situation), ...verdictsOf(states, situation)];
  const advanced = advance(verdicts, states, situation);
  const { cases, announcements } = announce(applyCovers(advanced, states), states, situation);

  for (const { verdict, state } of cases) {
    const before = states.get(addressOf(verdict));
    const isSame = before ? isDeepStrictEqual(before, state) : isQuiet(state);
    if (!isSame) states.set(addressOf(verdict), { ...state, turn: verdict.turn });
  }
  const raised = announcements.map((announcement) => deliveryOf(announcement, situation));
  return {
    verdicts,
    changed: new Map([...states].filter(([address, state]) => state !== known.get(address))),
    // Notifiers that must hear the same share one alert.
    alerts: [...new Map(raised.map(({ alert }) => [alert.id, alert])).values()],
    deliveries: [...copies, ...raised],
    replaced,
  };
}
