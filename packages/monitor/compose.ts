import { toIso } from "../core/shared.js";
import { digest, type Alert, type AlertIncident, type Severity } from "./alert.js";
import { isOutage, type Sighting } from "./sighting.js";
import { clockText, limitText, preciseLengthText } from "./time-text.js";
import { holdMsOf, type TrackedIncident } from "./watch.js";

/** Something to tell about one source. */
export interface News {
  seen: Sighting;
  incident: TrackedIncident;
  previous: Severity | null;
}

/** More than this is not read, and would not fit a chat message. */
const MAX_LISTED = 10;

function listed(names: readonly string[], separator = ", "): string {
  const rest = names.length > MAX_LISTED ? [`and ${names.length - MAX_LISTED} more`] : [];
  return [...names.slice(0, MAX_LISTED), ...rest].join(separator);
}

function lengthOf({ sinceMs, endedAtMs }: TrackedIncident): number | null {
  return endedAtMs === null ? null : endedAtMs - sinceMs;
}

const wordsOf = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, " ");

function headline({ seen, incident }: News): string {
  const { id, label } = seen.source;
  const name = wordsOf(label) === wordsOf(id) ? label : `${label} (${id})`;
  const lengthMs = lengthOf(incident);
  if (lengthMs !== null) {
    const state = seen.source.hasSla ? "is fresh again" : "is no longer watched";
    return `${name} ${state} after ${preciseLengthText(lengthMs)}`;
  }
  if (seen.status === "fresh") return `${name} keeps crossing its limit`;
  if (seen.status === "unknown") return `The freshness of ${name} is unknown`;
  return `${name} is ${seen.status === "stale" ? "stale" : "late"}`;
}

function evidence({ source, sla, slaSetBy, status, asOfMs, atMs }: Sighting): string {
  const limit = `limit${slaSetBy.length > 0 ? ` on ${listed(slaSetBy)}` : ""} is ${limitText(sla)}`;
  const newest = source.problem ? "The newest record last seen" : "Its newest record";
  const facts =
    asOfMs === null
      ? `Its ${limit}.`
      : `${newest} is ${preciseLengthText(Math.max(0, atMs - asOfMs))} old, and its ${limit}.`;
  if (source.problem) return `${source.problem.meaning} ${facts}`;
  if (status === "fresh" || source.dueAt === null) return facts;
  const due = clockText(Date.parse(source.dueAt), atMs, sla.timeZone);
  return `The load due at ${due} has not arrived. ${facts}`;
}

export function describeIncident(news: News): AlertIncident {
  const { seen, incident, previous } = news;
  return {
    source: seen.source,
    since: toIso(incident.sinceMs)!,
    durationMs: lengthOf(incident),
    severity: incident.told!,
    previousSeverity: previous,
    dashboards: seen.status === "fresh" ? incident.dashboards : seen.dashboards,
    text: `${headline(news)}. ${seen.isRemoved ? "It was removed from the sources." : evidence(seen)}`,
  };
}

function groupHeadline(kind: Alert["kind"], news: readonly News[]): string {
  if (kind === "resolved") {
    const longestMs = news.reduce((most, { incident }) => Math.max(most, lengthOf(incident)!), 0);
    return `${news.length} sources are fresh again after ${preciseLengthText(longestMs)}`;
  }
  return `${news.length} sources ${isOutage(news[0]!.seen) ? "cannot be checked" : "are stale after an outage"}`;
}

function relapseNote(kind: Alert["kind"], { incident }: News): string[] {
  if (kind !== "opened" || incident.relapses === 0) return [];
  const hold = preciseLengthText(holdMsOf(incident));
  return [`It had only just recovered, so a brief recovery is announced once it lasts ${hold}.`];
}

/** One message to one owner. Its id follows from the incidents, so every monitor arrives at it. */
export function composeAlert(kind: Alert["kind"], news: readonly News[], nowMs: number): Alert {
  const incidents = news.map(describeIncident);
  const { source, text } = incidents[0]!;
  const dashboards = [...new Set(incidents.flatMap((incident) => incident.dashboards))];
  const audience = [
    `Owner: ${source.owner ?? "none"}.`,
    `Dashboards ${kind === "resolved" ? "that were " : ""}affected: ${listed(dashboards) || "none"}.`,
  ].join(" ");
  const isAlone = news.length === 1;
  const title = isAlone ? headline(news[0]!) : groupHeadline(kind, news);
  const lines = incidents.map((incident) => `- ${incident.text}`);
  const names = incidents.map((incident) => `${incident.source.id},${incident.since}`);
  return {
    id: digest([kind, names.sort()], 32),
    kind,
    at: toIso(nowMs)!,
    title,
    text: isAlone
      ? [text, ...relapseNote(kind, news[0]!), audience].join(" ")
      : `${title}. ${audience}\n${listed(lines, "\n")}`,
    owner: source.owner,
    source,
    dashboards,
    incidents,
  };
}
