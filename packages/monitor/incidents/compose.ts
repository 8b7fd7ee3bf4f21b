import { groupBy, lengthText } from "../../core/shared.js";
import type { Alert, AlertIncident } from "../alert.js";
import { digest } from "../digest.js";
import { isOutage, isTrouble } from "./verdict.js";
import {
  conditionText,
  evidence,
  headline,
  lengthOf,
  listed,
  MAX_LISTED,
  nameOf,
  quoted,
  type News,
} from "./wording.js";

export interface Writing {
  statusUrl: string | null;
  nowMs: number;
}

/** Beyond each source's first, so that an alert's size does not grow with the tenants. */
const MAX_FURTHER_TENANTS = 200;
const MAX_NAMED_TENANTS = 500;

function pageOf(statusUrl: string | null, query: Record<string, string | null>): string | null {
  if (statusUrl === null) return null;
  const url = new URL(statusUrl);
  for (const [key, value] of Object.entries(query)) if (value) url.searchParams.set(key, value);
  return url.href;
}

/** One source's page: that of its one tenant, or with all its tenants that are in trouble. */
function sourcePageOf([{ verdict }, second]: Some<News>, statusUrl: string | null): string | null {
  const { source, tenant, condition } = verdict;
  const tenantShow = isTrouble(condition) ? "not-fresh" : null;
  return pageOf(statusUrl, { source: source.id, ...(second ? { tenantShow } : { tenant }) });
}

/** With no full stop, which would become part of a link. */
function linksOf(group: Some<News>, statusUrl: string | null): string[] {
  const { runbook, condition } = group[0].verdict;
  const url = condition === "removed" ? null : sourcePageOf(group, statusUrl);
  return [...(runbook ? [`Runbook: ${runbook}`] : []), ...(url ? [`Status: ${url}`] : [])];
}

function dashboardsOf({ verdict, incident }: News): string[] {
  return isTrouble(verdict.condition) ? verdict.dashboards : incident.dashboards;
}

const textOf = (news: News): string => [`${headline(news)}.`, ...evidence(news)].join(" ");

function describe(news: News, statusUrl: string | null): AlertIncident {
  const { verdict, incident, severity, previous } = news;
  return {
    source: verdict.source,
    tenant: verdict.tenant,
    since: new Date(incident.sinceMs).toISOString(),
    durationMs: lengthOf(incident),
    severity,
    previousSeverity: previous,
    dashboards: dashboardsOf(news),
    affects: verdict.downstream.map(({ id }) => id),
    fix: verdict.diagnosis?.fix ?? null,
    runbook: verdict.runbook,
    url: sourcePageOf([news], statusUrl),
    text: textOf(news),
  };
}

type Some<T> = [T, ...T[]];

/** Each source's tenants with the oldest incident first, so that alert after alert names the same. */
function bySource(news: readonly News[]): Some<News>[] {
  return groupBy(news, ({ verdict }) => verdict.source.id).map((group) =>
    group.sort((a, b) => a.incident.sinceMs - b.incident.sinceMs),
  );
}

/** Every source's first incident, and a bounded number of its other tenants'. */
export function describeIncidents(
  news: readonly News[],
  statusUrl: string | null,
  maxFurther: number,
): AlertIncident[] {
  const groups = bySource(news);
  const further = groups.flatMap((group) => group.slice(1, maxFurther + 1));
  return [...groups.map(([first]) => first), ...further.slice(0, maxFurther)].map((one) =>
    describe(one, statusUrl),
  );
}

/** Such as "are late or stale". */
function predicateOf(news: readonly News[], verb: "is" | "are"): string {
  if (news.every(({ verdict, incident }) => isOutage(verdict) && incident.endedAtMs === null)) {
    return "cannot be checked";
  }
  const conditions = [...new Set(news.map(conditionText))].sort().join(" or ");
  const longestMs = news.reduce((most, one) => Math.max(most, lengthOf(one.incident) ?? -1), -1);
  return `${verb} ${conditions}${longestMs < 0 ? "" : ` after ${lengthText(longestMs)}`}`;
}

function sourceHeadline(group: Some<News>): string {
  const [first] = group;
  if (group.length === 1) return headline(first);
  return `${nameOf(first.verdict.source)} ${predicateOf(group, "is")} for ${group.length} tenants`;
}

function sourceText(group: Some<News>): string {
  const [first] = group;
  if (group.length === 1) return textOf(first);
  const tenants = listed(group, ({ verdict }) => quoted(verdict.tenant ?? ""));
  return `${sourceHeadline(group)}: ${tenants}. ${textOf(first)}`;
}

/** Such as "50 sources are late, waiting for the sync heartbeat". */
function titleOf(news: readonly News[], groups: Some<Some<News>>): string {
  if (groups.length === 1) return sourceHeadline(groups[0]);
  const syncs = news.map(({ verdict: { cause } }) => (cause?.isSync ? nameOf(cause.source) : null));
  const [sync, other] = new Set(syncs);
  const waiting = sync && other === undefined ? `, waiting for the sync ${sync}` : "";
  return `${groups.length} sources ${predicateOf(news, "are")}${waiting}`;
}

/** Where to find what the text has no room for. */
function restOf(url: string | null, tenants: readonly string[], sourceCount: number): string[] {
  if (url) return sourceCount > MAX_LISTED ? [`All of them: ${url}`] : [];
  if (tenants.length <= MAX_LISTED) return [];
  const named = tenants.slice(0, MAX_NAMED_TENANTS).map(quoted);
  return [`Tenants (${named.length} of ${tenants.length}): ${named.join(", ")}.`];
}

function noteOn(kind: Alert["kind"], { incident }: News, nowMs: number): string[] {
  if (kind === "reminder") {
    return [`The incident began ${lengthText(Math.max(0, nowMs - incident.sinceMs))} ago.`];
  }
  if (kind !== "opened" || incident.holdMs === 0) return [];
  const hold = lengthText(incident.holdMs);
  return [`It had only just recovered, so this incident ends once it has been fresh for ${hold}.`];
}

/** It follows from the incidents, so every monitor arrives at it. Only reminders repeat. */
function idOf(kind: Alert["kind"], news: readonly News[], nowMs: number): string {
  const names = news.map(({ incident, severity }) => `${incident.id} ${severity}`);
  return digest([kind, names.sort(), kind === "reminder" ? nowMs : null], 32);
}

/** One message to one owner. `news` is not empty. */
export function composeAlert(
  kind: Alert["kind"],
  news: readonly News[],
  { statusUrl, nowMs }: Writing,
): Alert {
  const groups = bySource(news) as Some<Some<News>>;
  const [group] = groups;
  const { source } = group[0].verdict;
  const dashboards = [...new Set(news.flatMap(dashboardsOf))];
  const audience = [
    `Owner: ${source.owner ?? "none"}.`,
    `Dashboards ${kind === "resolved" ? "that were " : ""}affected: ${listed(dashboards) || "none"}.`,
  ].join(" ");
  const prefix = kind === "reminder" ? "Reminder: " : "";
  const isOneSource = groups.length === 1;
  const title = titleOf(news, groups);
  const tenants = [...new Set(groups.flat().flatMap(({ verdict }) => verdict.tenant ?? []))];
  const show = kind === "resolved" ? null : "not-fresh";
  const url = isOneSource
    ? sourcePageOf(group, statusUrl)
    : pageOf(statusUrl, { show, owner: source.owner });
  const lineOf = (one: Some<News>): string =>
    ["-", sourceText(one), ...linksOf(one, statusUrl)].join(" ");
  const lines = isOneSource
    ? [
        [sourceText(group), ...noteOn(kind, group[0], nowMs), audience].join(" "),
        ...linksOf(group, statusUrl),
      ]
    : [`${title}. ${audience}`, listed(groups, lineOf, "\n")];
  return {
    id: idOf(kind, news, nowMs),
    kind,
    at: new Date(nowMs).toISOString(),
    title: prefix + title,
    text: prefix + [...lines, ...restOf(url, tenants, groups.length)].join("\n"),
    url,
    owner: source.owner,
    source,
    dashboards,
    incidents: describeIncidents(news, statusUrl, MAX_FURTHER_TENANTS),
    tenants: tenants.slice(0, MAX_NAMED_TENANTS),
    incidentCount: news.length,
  };
}
