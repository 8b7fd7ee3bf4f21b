import type { Observer } from "../server/observer.js";
import type { Alert } from "./alert.js";
import type { Wave } from "./checks.js";
import { createDelivery, type Delivery } from "./delivery/delivery.js";
import { replaceNotifiers } from "./delivery/replacement.js";
import type { Route } from "./delivery/routes.js";
import type { Announcement } from "./incidents/announce.js";
import { noteBreak } from "./incidents/breaks.js";
import { composeAlert } from "./incidents/compose.js";
import { decide } from "./incidents/decide.js";
import { findRemoved } from "./incidents/removal.js";
import { createSourceFacts } from "./incidents/source-facts.js";
import { addressOf, isQuiet, type States } from "./incidents/state.js";
import { isUntroubled, verdictOn, type EntryVerdict } from "./incidents/verdict.js";
import type { Decision } from "./memory.js";
import type { MonitorConfig } from "./options.js";

/** All that a decision goes by, beside the states. */
export interface Situation {
  observer: Observer;
  config: MonitorConfig;
  wave: Wave;
  waiting: readonly Delivery[];
  passMs: number;
  nowMs: number;
  /** The last pass before this one, if there has been a break since. */
  brokeAtMs: number | null;
  /** It may be this process's only pass, and no store will carry unconfirmed trouble to the next. */
  isForgetful: boolean;
}

function verdictsOf(states: States, situation: Situation): EntryVerdict[] {
  const { observer, config, wave, passMs, nowMs } = situation;
  const factsOf = createSourceFacts(observer);
  const { sources } = observer;
  const verdicts = findRemoved(states, { sources, routes: config.routes, wave, nowMs });
  for (const entry of wave.entries) {
    const { source, reading } = entry;
    // Never later than its own check: a limit that passes while others are awaited needs a new look.
    const atMs = Math.min(Math.max(passMs, reading?.askedAtMs ?? passMs), nowMs);
    const state = states.get(addressOf(entry));
    if (!observer.isDefined(source)) continue;
    if (isQuiet(state) && isUntroubled(observer, entry, atMs)) continue;
    const verdict = verdictOn(observer, entry, { facts: factsOf(source), atMs });
    if (!verdict) continue;
    if (config.isMuted(verdict.source, atMs)) verdict.mutedBy = "option";
    else if (observer.store?.notices.isMuted(entry, atMs)) verdict.mutedBy = "notice";
    verdicts.push(verdict);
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
    return createDelivery({ alert, to, recipients }, nowMs);
  });
  return { alerts: [...alerts.values()], deliveries };
}

/** What a wave of checks changes in `states`, and who must hear of it. It can be made again. */
export function makeDecision(
  states: States,
  situation: Situation,
): Decision & { verdicts: EntryVerdict[] } {
  const { observer, config, wave, waiting, brokeAtMs, passMs, nowMs, isForgetful } = situation;
  const { routes } = config;
  function routesOf(id: string): Route[] {
    const source = observer.sources.get(id);
    return source ? routes.ofOwner(source.owner) : [];
  }
  const { copies, replaced } = replaceNotifiers(waiting, { routes, routesOf, states, nowMs });
  if (brokeAtMs !== null) noteBreak(states, brokeAtMs);
  const verdicts = verdictsOf(states, situation);
  const announcements = decide(verdicts, states, {
    nowMs,
    notifiersOf: (owner) => routes.ofOwner(owner).map(({ key }) => key),
    confirmAfterMs: isForgetful ? 0 : config.confirmAfterMs,
    remindEveryMs: wave.isLast ? config.remindEveryMs : Infinity,
    // The next pass may be hours away, so the early waves of this one must not hold its last back.
    countsUntilMs: wave.isLast && !wave.isFirst ? passMs : Infinity,
  });
  const { alerts, deliveries } = address(announcements, situation);
  return { states, verdicts, alerts, replaced, deliveries: [...copies, ...deliveries] };
}
