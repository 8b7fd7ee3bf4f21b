import type { Observer } from "../server/observer.js";
import type { Alert } from "./alert.js";
import type { Wave } from "./checks.js";
import { createDelivery, type Delivery } from "./delivery/delivery.js";
import { replaceNotifiers } from "./delivery/replacement.js";
import type { Route } from "./delivery/routes.js";
import type { Announcement } from "./incidents/announce.js";
import { composeAlert } from "./incidents/compose.js";
import { decide } from "./incidents/decide.js";
import { inherit } from "./incidents/inherit.js";
import { isLocal, type Keys } from "./incidents/keys.js";
import type { Relations } from "./incidents/relations.js";
import { isGone } from "./incidents/removal.js";
import { createSourceFacts } from "./incidents/source-facts.js";
import { addressOf, isQuiet, type States } from "./incidents/state.js";
import {
  isUntroubled,
  verdictOn,
  verdictOnRemoved,
  type EntryVerdict,
} from "./incidents/verdict.js";
import type { Decision } from "./memory.js";
import type { MonitorConfig } from "./options.js";

/** All that a decision goes by, beside the states. */
export interface Situation {
  observer: Observer;
  config: MonitorConfig;
  keys: Keys;
  relations: Relations;
  wave: Wave;
  waiting: readonly Delivery[];
  passMs: number;
  nowMs: number;
  isStarted: boolean;
  /** It may be this process's only pass, and no store will carry a doubt to the next. */
  isForgetful: boolean;
}

/** Hands the states under keys that have been followed to their successors. */
function passOn(states: States, keys: Keys): Map<string, string> {
  const moves = new Map<string, string>();
  for (const state of Array.from(states.values())) {
    const successor = keys.successorOf(state.key);
    if (successor === undefined || (isQuiet(state) && !isLocal(state.key))) continue;
    inherit(states, state, successor, isLocal(state.key));
    moves.set(state.key, successor);
  }
  return moves;
}

function verdictsOf(states: States, situation: Situation): EntryVerdict[] {
  const { observer, config, keys, relations, wave, passMs, nowMs, isStarted } = situation;
  const factsOf = createSourceFacts({ observer, keys, relations, mayAwaitSuccession: isStarted });
  const verdicts: EntryVerdict[] = [];
  for (const entry of wave.entries) {
    const { source, tenant, reading } = entry;
    // Never later than its own check: a limit that passes while others are awaited needs a new look.
    const atMs = Math.min(Math.max(passMs, reading?.askedAtMs ?? passMs), nowMs);
    const state = states.get(addressOf({ key: keys.of(source.id), tenant }));
    if (!observer.isDefined(source)) continue;
    if (isQuiet(state) && isUntroubled(observer, entry, atMs)) continue;
    const verdict = verdictOn(observer, entry, { facts: factsOf(source), atMs });
    if (!verdict) continue;
    if (config.isMuted(verdict.source, atMs)) verdict.mutedBy = "option";
    else if (observer.store?.notices.isMuted(entry, atMs)) verdict.mutedBy = "notice";
    verdicts.push(verdict);
  }
  const around = { keys, routes: config.routes, listed: wave.listed, nowMs };
  for (const state of states.values()) {
    if (!isQuiet(state) && isGone(state, around)) verdicts.push(verdictOnRemoved(state, nowMs));
  }
  return verdicts;
}

/** Notifiers that must hear the same share one alert. */
function address(
  announcements: readonly Announcement[],
  { config: { routes, statusUrl }, nowMs }: Situation,
): Pick<Decision, "alerts" | "deliveries"> {
  const alerts = new Map<string, Alert>();
  const deliveries = announcements.map(({ kind, to, news }) => {
    const alert = composeAlert(kind, news, { statusUrl, nowMs });
    alerts.set(alert.id, alert);
    const known = news.flatMap(({ incident }) => Object.keys(incident.heard));
    const recipients = [
      ...new Set([...known, ...routes.ofOwner(alert.owner).map(({ key }) => key)]),
    ];
    const sourceKeys = [...new Set(news.map(({ verdict }) => verdict.key))];
    return createDelivery({ alert, to, recipients, sourceKeys }, nowMs);
  });
  return { alerts: [...alerts.values()], deliveries };
}

/** What a wave of checks changes in `states`, and who must hear of it. It can be made again. */
export function makeDecision(
  states: States,
  situation: Situation,
): Decision & { verdicts: EntryVerdict[] } {
  const { config, keys, wave, waiting, passMs, nowMs, isForgetful } = situation;
  const { routes } = config;
  function routesOf(key: string): Route[] {
    const source = keys.sourceOf(key);
    return source ? routes.ofOwner(source.owner) : [];
  }
  const { copies, replaced } = replaceNotifiers(waiting, { routes, routesOf, states, nowMs });
  const moves = passOn(states, keys);
  const verdicts = verdictsOf(states, situation);
  const announcements = decide(verdicts, states, {
    nowMs,
    isOwn: keys.isOwn,
    notifiersOf: (owner) => routes.ofOwner(owner).map(({ key }) => key),
    confirmAfterMs: isForgetful ? 0 : config.confirmAfterMs,
    remindEveryMs: wave.isLast ? config.remindEveryMs : Infinity,
    // The next pass may be hours away, so the early waves of this one must not hold its last back.
    countsUntilMs: wave.isLast && !wave.isFirst ? passMs : Infinity,
  });
  const { alerts, deliveries } = address(announcements, situation);
  return { states, moves, verdicts, alerts, replaced, deliveries: [...copies, ...deliveries] };
}
