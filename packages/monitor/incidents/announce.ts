import { groupBy, MINUTE_MS } from "../../core/shared.js";
import { LOG_KEY } from "../delivery/routes.js";
import { isCovered } from "./cover.js";
import type { Case, Situation } from "./situation.js";
import {
  ANY_NOTIFIER,
  openIncidentOf,
  type IncidentState,
  type Sent,
  type States,
} from "./state.js";
import { isTrouble, type EntryVerdict } from "./verdict.js";
import type { News } from "./wording.js";

type Kind = Sent["kind"];

/** What one notifier must hear, in one alert. */
export interface Announcement {
  kind: Kind;
  to: string;
  news: News[];
}

/** One owner's notifiers, at one moment. */
interface Audience {
  /** The keys of those that this monitor has. */
  own: readonly string[];
  /** Those of them that a reminder is due to. */
  reminded: readonly string[];
  maySend: (kind: Kind, to: string) => boolean;
  nowMs: number;
}

/** In the order to hear them in. */
const KINDS: Kind[] = ["opened", "escalated", "reminder", "resolved"];

/** Each notifier of an owner gets two alerts of a kind in five minutes. The rest go into the next. */
const MAX_ALERTS = 2;
const WINDOW_MS = 5 * MINUTE_MS;

/** In either direction, since clocks disagree and jump. */
const isRecent = ({ atMs }: Sent, nowMs: number): boolean => Math.abs(nowMs - atMs) < WINDOW_MS;

function createAllowance(
  states: States,
  { wave, passMs, nowMs }: Situation,
): (owner: string | null, kind: Kind, to: string) => boolean {
  // The next pass may be hours away, so the early waves of this one must not hold its last back.
  const countsUntilMs = wave.isLast && !wave.isFirst ? passMs : Infinity;
  const times = new Map<string, Set<number>>();
  for (const { source, sent } of states.values()) {
    for (const one of sent) {
      if (!isRecent(one, nowMs) || one.atMs >= countsUntilMs) continue;
      const key = `${one.kind} ${one.to} ${source.owner}`;
      times.set(key, (times.get(key) ?? new Set<number>()).add(one.atMs));
    }
  }
  return (owner, kind, to) => (times.get(`${kind} ${to} ${owner}`)?.size ?? 0) < MAX_ALERTS;
}

/** `heard`, with this monitor's notifiers where they are owed the incident. The log only stands in for others. */
function enlisted(
  incident: IncidentState,
  { mutedBy, condition, atMs }: EntryVerdict,
  { own, nowMs }: Audience,
): IncidentState["heard"] {
  const { [LOG_KEY]: logged, [ANY_NOTIFIER]: unnamed, ...heard } = incident.heard;
  const inherited = unnamed ? { ...unnamed, atMs: nowMs } : null;
  const isKnown = Object.keys(incident.heard).length > 0;
  const isNews = !isCovered(incident, atMs) && !incident.recovery;
  const isDue = mutedBy === null && condition !== "removed" && (isKnown || isNews);
  if (!isDue && !inherited) return incident.heard;
  if (own.includes(LOG_KEY)) {
    const isUntold = logged === undefined && Object.keys(heard).length === 0;
    return isUntold ? { ...incident.heard, [LOG_KEY]: inherited } : incident.heard;
  }
  for (const to of own) heard[to] ??= inherited;
  return heard;
}

/** An incident ends in one step for all its notifiers, and none hears of its end alone. */
function isEnding(
  { recovery, holdMs, heard }: IncidentState,
  { condition, atMs }: EntryVerdict,
  { maySend }: Audience,
): boolean {
  if (!recovery || isTrouble(condition)) return false;
  const isWatched = condition !== "removed" && condition !== "no-limit";
  if (isWatched && atMs - recovery.sinceMs < holdMs) return false;
  return Object.entries(heard).every(
    ([to, last]) => maySend("resolved", to) && (last !== null || maySend("opened", to)),
  );
}

/** What a notifier has not heard yet of an incident that goes on. */
function kindOwed(incident: IncidentState, verdict: EntryVerdict, to: string): Kind | undefined {
  const last = incident.heard[to];
  if (last === undefined || verdict.mutedBy !== null) return undefined;
  if (last === null) return "opened";
  if (!isTrouble(verdict.condition)) return undefined;
  const hasWorsened = incident.severity === "critical" && last.severity === "warning";
  return hasWorsened ? "escalated" : "reminder";
}

function silentMs(incident: IncidentState, to: string, nowMs: number): number {
  return nowMs - (incident.heard[to]?.atMs ?? nowMs);
}

/** One reminder holds all of an owner's incidents, so that they come due together from then on. */
function isReminderDue(cases: readonly Case[], to: string, situation: Situation): boolean {
  const { wave, config, nowMs } = situation;
  return cases.some(({ verdict, state }) => {
    const incident = openIncidentOf(state);
    if (!wave.isLast || !incident || kindOwed(incident, verdict, to) !== "reminder") return false;
    return silentMs(incident, to, nowMs) >= config.remindEveryMs;
  });
}

/** What each notifier must hear of one entry, and the entry's case once they have. */
function tell(one: Case, audience: Audience): { told: Case; news: (News & Sent)[] } {
  const { verdict, state } = one;
  const { own, reminded, maySend, nowMs } = audience;
  const open = openIncidentOf(state);
  if (!open) return { told: one, news: [] };
  const incident = { ...open, heard: enlisted(open, verdict, audience) };
  const isOver = isEnding(incident, verdict, audience);
  const endMs = Math.max(open.sinceMs, open.lastSeenMs ?? open.recovery?.sinceMs ?? nowMs);
  const after = { ...incident, endedAtMs: isOver ? endMs : null };

  function kindsFor(to: string): Kind[] {
    // Even when muted: whoever heard of the incident must hear of its end.
    if (isOver) return incident.heard[to] ? ["resolved"] : ["opened", "resolved"];
    const kind = kindOwed(incident, verdict, to);
    if (!kind || !own.includes(to) || !maySend(kind, to)) return [];
    const isDue =
      kind !== "reminder" || (reminded.includes(to) && silentMs(incident, to, nowMs) > 0);
    return isDue ? [kind] : [];
  }

  const heard = { ...incident.heard };
  const news = Object.keys(heard).flatMap((to) =>
    kindsFor(to).map((kind): News & Sent => {
      const previous = heard[to]?.severity ?? null;
      const severity = (kind === "resolved" && previous) || incident.severity;
      heard[to] = { severity, atMs: nowMs };
      const shown = kind === "resolved" ? after : incident;
      return { kind, to, atMs: nowMs, verdict, incident: shown, severity, previous };
    }),
  );
  const kept = state.sent.filter((sent) => news.length === 0 || isRecent(sent, nowMs));
  const sent = [...kept, ...news.map(({ kind, to, atMs }) => ({ kind, to, atMs }))];
  return { told: { ...one, state: { ...state, incident: { ...after, heard }, sent } }, news };
}

/** What the owners' notifiers must hear, in order, and the cases once they have. */
export function announce(
  cases: readonly Case[],
  states: States,
  situation: Situation,
): { cases: Case[]; announcements: Announcement[] } {
  const { config, nowMs } = situation;
  const allows = createAllowance(states, situation);
  const byOwner = groupBy(cases, ({ state }) => state.source.owner).map((owned) => {
    const { owner } = owned[0].state.source;
    const own = config.routes.keysOf(owner);
    const reminded = own.filter((to) => isReminderDue(owned, to, situation));
    const maySend = (kind: Kind, to: string): boolean => allows(owner, kind, to);
    return owned.map((one) => tell(one, { own, reminded, maySend, nowMs }));
  });
  const announcements = byOwner.flatMap((results) => {
    const all = results.flatMap(({ news }) => news);
    return groupBy(all, ({ kind, to }) => `${kind} ${to}`)
      .map((news) => ({ kind: news[0].kind, to: news[0].to, news }))
      .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  });
  return { cases: byOwner.flat().map(({ told }) => told), announcements };
}
