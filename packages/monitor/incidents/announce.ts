import { append } from "../../core/shared.js";
import type { Alert, Severity } from "../alert.js";
import { LOG_KEY } from "../delivery/routes.js";
import { mayEnd } from "./advance.js";
import { isRecent } from "./allowance.js";
import { isCovered } from "./cover.js";
import { ANY_NOTIFIER, type EntryState, type IncidentState, type Sent } from "./state.js";
import { isTrouble, type EntryVerdict } from "./verdict.js";
import type { News } from "./wording.js";

/** An open incident in one decision. Telling replaces its `incident` and `sent`. */
export interface Case extends Pick<EntryState, "sent"> {
  verdict: EntryVerdict;
  incident: IncidentState;
}

/** What one notifier must hear, in one alert. */
export interface Announcement {
  kind: Alert["kind"];
  to: string;
  news: News[];
}

/** One owner's notifiers, at one moment. */
export interface Audience {
  /** The keys of those that this monitor has. */
  own: readonly string[];
  maySend: (kind: Sent["kind"], to: string) => boolean;
  remindEveryMs: number;
  nowMs: number;
}

/** Adds this monitor's notifiers to those that are owed the incident. The log only stands in for others. */
function enlist(one: Case, { own, nowMs }: Audience): void {
  const { incident, verdict } = one;
  const { [LOG_KEY]: logged, [ANY_NOTIFIER]: unnamed, ...heard } = incident.heard;
  const inherited = unnamed ? { ...unnamed, atMs: nowMs } : null;
  const isKnown = Object.keys(incident.heard).length > 0;
  const isNews = !isCovered(incident, verdict.atMs) && !incident.recovery;
  const isDue = verdict.mutedBy === null && (isKnown || isNews);
  if (!own.includes(LOG_KEY)) {
    if (!inherited && (!isDue || verdict.condition === "removed")) return;
    for (const to of own) heard[to] ??= inherited;
    one.incident = { ...incident, heard };
  } else if (logged === undefined && Object.keys(heard).length === 0 && (isDue || inherited)) {
    one.incident = { ...incident, heard: { ...incident.heard, [LOG_KEY]: inherited } };
  }
}

/** An incident ends in one step for all its notifiers, and none hears of its end alone. */
function isEnding({ incident, verdict }: Case, { maySend }: Audience): boolean {
  return (
    mayEnd(incident, verdict) &&
    Object.entries(incident.heard).every(
      ([to, last]) => maySend("resolved", to) && (last !== null || maySend("opened", to)),
    )
  );
}

function isInTrouble({ verdict }: Case): boolean {
  return isTrouble(verdict.condition) && verdict.mutedBy === null;
}

/** What one owner's notifiers must hear of these incidents, in the order to hear it in. */
export function announce(cases: readonly Case[], audience: Audience): Announcement[] {
  const { own, maySend, remindEveryMs, nowMs } = audience;
  const announcements: Announcement[] = [];

  function tell(kind: Alert["kind"], to: string, told: readonly Case[]): void {
    if (told.length === 0 || !maySend(kind, to)) return;
    const news = told.map((one): News => {
      const previous = one.incident.heard[to]?.severity ?? null;
      const severity: Severity = (kind === "resolved" && previous) || one.incident.severity;
      const heard = { ...one.incident.heard, [to]: { severity, atMs: nowMs } };
      one.incident = { ...one.incident, heard };
      one.sent = [...one.sent.filter((sent) => isRecent(sent, nowMs)), { kind, to, atMs: nowMs }];
      return { verdict: one.verdict, incident: one.incident, severity, previous };
    });
    announcements.push({ kind, to, news });
  }

  const owed = new Map<string, Case[]>();
  const ending = new Map<string, Case[]>();
  const ended: Case[] = [];
  for (const one of cases) {
    enlist(one, audience);
    const isLast = isEnding(one, audience);
    if (isLast) ended.push(one);
    for (const [to, last] of Object.entries(one.incident.heard)) {
      // Even when muted: whoever heard of the incident must hear of its end.
      if (isLast) append(ending, to, one);
      const isOurs = own.includes(to) && one.verdict.mutedBy === null;
      if (last === null && (isLast || isOurs)) append(owed, to, one);
    }
  }
  for (const [to, told] of owed) tell("opened", to, told);

  for (const to of own) {
    const known = cases.filter((one) => isInTrouble(one) && one.incident.heard[to]);
    const hasWorsened = ({ incident }: Case): boolean =>
      incident.severity === "critical" && incident.heard[to]?.severity === "warning";
    tell("escalated", to, known.filter(hasWorsened));
    // One reminder holds all of an owner's incidents, so that they come due together from then on.
    const silentMs = ({ incident }: Case): number => nowMs - (incident.heard[to]?.atMs ?? nowMs);
    const unchanged = known.filter((one) => silentMs(one) > 0 && !hasWorsened(one));
    if (unchanged.some((one) => silentMs(one) >= remindEveryMs)) tell("reminder", to, unchanged);
  }

  for (const one of ended) {
    const { sinceMs, lastSeenMs, recovery } = one.incident;
    const endedAtMs = Math.max(sinceMs, lastSeenMs ?? recovery?.sinceMs ?? nowMs);
    one.incident = { ...one.incident, endedAtMs };
  }
  for (const [to, told] of ending) tell("resolved", to, told);
  return announcements;
}
