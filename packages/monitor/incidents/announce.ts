import { groupBy, kept, MINUTE_MS } from "../../core/shared.js";
import { LOG_KEY } from "../delivery/routes.js";
import { isCovered, isTold } from "./cover.js";
import type { Situation } from "./situation.js";
import { ANY_NOTIFIER, openIncidentOf, type Incident, type Sent, type States } from "./state.js";
import { isTrouble, type Case } from "./verdict.js";
import type { News, NewsList } from "./wording.js";

type Kind = Sent["kind"];
type MaySend = (one: Case, kind: Kind, to: string) => boolean;

/** In the order to hear them in. */
const KINDS: Kind[] = ["opened", "escalated", "reminder", "resolved"];

/** Each notifier of an owner gets two alerts of a kind in five minutes. The rest go into the next. */
const MAX_ALERTS = 2;
const WINDOW_MS = 5 * MINUTE_MS;

/** In either direction, since clocks disagree and jump. */
const isRecent = ({ atMs }: Sent, nowMs: number): boolean => Math.abs(nowMs - atMs) < WINDOW_MS;

function createAllowance(states: States, { isFirst, isLast, passMs, nowMs }: Situation): MaySend {
  // The next pass may be hours away, so the early waves of this one must not hold its last back.
  const countsUntilMs = isLast && !isFirst ? passMs : Infinity;
  const times = new Map<string, Set<number>>();
  for (const { source, sent } of states.values()) {
    for (const one of sent) {
      if (!isRecent(one, nowMs) || one.atMs >= countsUntilMs) continue;
      const key = `${one.kind} ${one.to} ${source.owner}`;
      kept(times, key, () => new Set<number>()).add(one.atMs);
    }
  }
  return ({ source }, kind, to) =>
    (times.get(`${kind} ${to} ${source.owner}`)?.size ?? 0) < MAX_ALERTS;
}

/** `heard`, with this monitor's notifiers where they are owed the incident. The log only stands in for others. */
function enlisted(one: Case, incident: Incident, own: string[], nowMs: number): Incident["heard"] {
  const { [LOG_KEY]: logged, [ANY_NOTIFIER]: unnamed, ...heard } = incident.heard;
  const inherited = unnamed ? { ...unnamed, atMs: nowMs } : null;
  const isNews = !isCovered(incident, one.atMs) && !incident.recovery;
  const isDue = !one.mutedBy && one.condition !== "removed" && (isTold(incident) || isNews);
  if (!isDue && !inherited) return incident.heard;
  if (own.includes(LOG_KEY)) {
    const isUntold = logged === undefined && Object.keys(heard).length === 0;
    return isUntold ? { ...incident.heard, [LOG_KEY]: inherited } : incident.heard;
  }
  for (const to of own) heard[to] ??= inherited;
  return heard;
}

/** An incident ends in one step for all its notifiers, and none hears of its end alone. */
function isEnding(one: Case, { recovery, holdMs, heard }: Incident, maySend: MaySend): boolean {
  const { condition, atMs } = one;
  if (!recovery || isTrouble(condition)) return false;
  const isWatched = condition !== "removed" && condition !== "no-limit";
  if (isWatched && atMs - recovery.sinceMs < holdMs) return false;
  return Object.entries(heard).every(
    ([to, last]) => maySend(one, "resolved", to) && (last !== null || maySend(one, "opened", to)),
  );
}

/** What a notifier has not heard yet of an incident that goes on. */
function kindOwed({ mutedBy, condition }: Case, incident: Incident, to: string): Kind | undefined {
  const last = incident.heard[to];
  if (last === undefined || mutedBy) return undefined;
  if (last === null) return "opened";
  if (!isTrouble(condition)) return undefined;
  const hasWorsened = incident.severity === "critical" && last.severity === "warning";
  return hasWorsened ? "escalated" : "reminder";
}

/** The news for one owner's notifiers, which the drafts note as heard. */
function tellOwner(cases: [Case, ...Case[]], maySend: MaySend, situation: Situation): News[] {
  const { config, isLast, nowMs } = situation;
  const own = config.routes.keysOf(cases[0].source.owner);
  const news: News[] = [];
  const reminders: [Case, Incident, to: string][] = [];
  const reminded = new Set<string>();

  function tell(kind: Kind, one: Case, incident: Incident, to: string): void {
    const previous = incident.heard[to]?.severity ?? null;
    const severity = (kind === "resolved" && previous) || incident.severity;
    const recent = one.state.sent.filter((sent) => isRecent(sent, nowMs));
    one.state.sent = [...recent, { kind, to, atMs: nowMs }];
    incident.heard[to] = { severity, atMs: nowMs };
    news.push({ ...one, incident, kind, to, severity, previous });
  }

  for (const one of cases) {
    const incident = openIncidentOf(one.state);
    if (!incident) continue;
    incident.heard = enlisted(one, incident, own, nowMs);
    if (isEnding(one, incident, maySend)) {
      const { sinceMs, lastSeenMs, recovery, heard } = incident;
      incident.endedAtMs = Math.max(sinceMs, lastSeenMs ?? recovery?.sinceMs ?? nowMs);
      // Even when muted: whoever heard of the incident must hear of its end.
      for (const [to, last] of Object.entries(heard)) {
        if (!last) tell("opened", one, incident, to);
        tell("resolved", one, incident, to);
      }
      continue;
    }
    for (const to of own) {
      const kind = kindOwed(one, incident, to);
      if (!kind || !maySend(one, kind, to)) continue;
      const silentMs = nowMs - (incident.heard[to]?.atMs ?? nowMs);
      if (kind !== "reminder") tell(kind, one, incident, to);
      else if (silentMs > 0) reminders.push([one, incident, to]);
      if (kind === "reminder" && isLast && silentMs >= config.remindEveryMs) reminded.add(to);
    }
  }
  // One reminder holds all of an owner's incidents, so that they come due together from then on.
  for (const [one, incident, to] of reminders) {
    if (reminded.has(to)) tell("reminder", one, incident, to);
  }
  return news;
}

/** What the owners' notifiers must hear, in order. Each list is one alert to one notifier. */
export function announce(cases: readonly Case[], known: States, situation: Situation): NewsList[] {
  const maySend = createAllowance(known, situation);
  return groupBy(cases, ({ source }) => source.owner).flatMap((owned) => {
    const news = tellOwner(owned, maySend, situation);
    const alerts = groupBy(news, ({ kind, to }) => `${kind} ${to}`);
    return alerts.sort(([a], [b]) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  });
}
