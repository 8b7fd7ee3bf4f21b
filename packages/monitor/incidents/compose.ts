import { groupBy, lengthText } from "../../core/shared.js";
import type { Alert, AlertIncident } from "../alert.js";
import { digest } from "../digest.js";
import { openIncidentOf } from "./state.js";
import { isOutage, isTrouble, type Case } from "./verdict.js";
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
  type NewsList,
} from "./wording.js";

interface Writing {
  statusUrl: string | null;
  nowMs: number;
  /** Goes into its id, where it must not count as a repeat of another monitor's alert. */
  salt: number | null;
}

/** Beyond each source's first, so that an alert's size does not grow with the tenants. */
const MAX_FURTHER_TENANTS = 200;
const MAX_NAMED_TENANTS = 500;
/** Far more than an alert lists, since one that was listed and is not renewed seems to have ended. */
const MAX_RENEWED_TENANTS = 5000;

function pageOf(statusUrl: string | null, query: Record<string, string | null>): string | null {
  if (statusUrl === null) return null;
  const url = new URL(statusUrl);
  for (const [key, value] of Object.entries(query)) if (value) url.searchParams.set(key, value);
  return url.href;
}

/** One source's page: that of its one tenant, or with all its tenants that are in trouble. */
function sourcePageOf([first, second]: NewsList, statusUrl: string | null): string | null {
  const { source, tenant, condition } = first;
  const tenantShow = isTrouble(condition) ? "not-fresh" : null;
  return pageOf(statusUrl, { source: source.id, ...(second ? { tenantShow } : { tenant }) });
}

/** With no full stop, which would become part of a link. */
function linksOf(group: NewsList, statusUrl: string | null): string[] {
  const [{ runbook, condition }] = group;
  const url = condition === "removed" ? null : sourcePageOf(group, statusUrl);
  return [...(runbook ? [`Runbook: ${runbook}`] : []), ...(url ? [`Status: ${url}`] : [])];
}

function dashboardsOf({ condition, dashboards, incident }: News): string[] {
  return isTrouble(condition) ? dashboards : incident.dashboards;
}

const textOf = (news: News): string => [`${headline(news)}.`, ...evidence(news)].join(" ");

function describe(news: News, statusUrl: string | null): AlertIncident {
  const { source, tenant, incident, severity, previous, downstream, diagnosis, runbook } = news;
  return {
    source,
    tenant,
    since: new Date(incident.sinceMs).toISOString(),
    durationMs: lengthOf(news),
    severity,
    previousSeverity: previous,
    dashboards: dashboardsOf(news),
    affects: downstream.map(({ id }) => id),
    fix: diagnosis?.fix ?? null,
    runbook,
    url: sourcePageOf([news], statusUrl),
    text: textOf(news),
  };
}

/** Each source's tenants with the oldest incident first, so that alert after alert names the same. */
function bySource(news: readonly News[]): NewsList[] {
  return groupBy(news, ({ source }) => source.id).map((group) =>
    group.sort((a, b) => a.incident.sinceMs - b.incident.sinceMs),
  );
}

/** Every source's first incident, and a bounded number of its other tenants'. */
function someOf(groups: readonly NewsList[], maxFurther: number): News[] {
  const further = groups.flatMap((group) => group.slice(1, maxFurther + 1));
  return [...groups.map(([first]) => first), ...further.slice(0, maxFurther)];
}

/** The open incidents that a notifier has been told of, as it last heard them. */
export function describeOpen(cases: Case[], to: string, statusUrl: string | null): AlertIncident[] {
  const news = cases.flatMap((one): News[] => {
    const incident = openIncidentOf(one.state);
    const severity = incident?.heard[to]?.severity;
    if (!incident || !severity) return [];
    return [{ ...one, kind: "reminder", to, incident, severity, previous: severity }];
  });
  return someOf(bySource(news), MAX_RENEWED_TENANTS).map((one) => describe(one, statusUrl));
}

/** Such as "are late or stale". */
function predicateOf(news: readonly News[], verb: "is" | "are"): string {
  if (news.every((one) => isOutage(one) && one.kind !== "resolved")) return "cannot be checked";
  const conditions = [...new Set(news.map(conditionText))].sort().join(" or ");
  const longestMs = news.reduce((most, one) => Math.max(most, lengthOf(one) ?? -1), -1);
  return `${verb} ${conditions}${longestMs < 0 ? "" : ` after ${lengthText(longestMs)}`}`;
}

function sourceHeadline(group: NewsList): string {
  const [first] = group;
  if (group.length === 1) return headline(first);
  return `${nameOf(first.source)} ${predicateOf(group, "is")} for ${group.length} tenants`;
}

function sourceText(group: NewsList): string {
  const [first] = group;
  if (group.length === 1) return textOf(first);
  const tenants = listed(group, ({ tenant }) => quoted(tenant ?? ""));
  return `${sourceHeadline(group)}: ${tenants}. ${textOf(first)}`;
}

/** Such as "50 sources are late, waiting for the sync heartbeat". */
function titleOfMany(news: readonly News[], sourceCount: number): string {
  const syncs = news.map(({ cause }) => (cause?.isSync ? nameOf(cause.source) : null));
  const [sync, other] = new Set(syncs);
  const waiting = sync && other === undefined ? `, waiting for the sync ${sync}` : "";
  return `${sourceCount} sources ${predicateOf(news, "are")}${waiting}`;
}

/** Where to find what the text has no room for. */
function restOf(url: string | null, tenants: readonly string[], sourceCount: number): string[] {
  if (url) return sourceCount > MAX_LISTED ? [`All of them: ${url}`] : [];
  if (tenants.length <= MAX_LISTED) return [];
  const named = tenants.slice(0, MAX_NAMED_TENANTS).map(quoted);
  return [`Tenants (${named.length} of ${tenants.length}): ${named.join(", ")}.`];
}

function noteOn({ kind, incident }: News, nowMs: number): string[] {
  if (kind === "reminder") {
    return [`The incident began ${lengthText(Math.max(0, nowMs - incident.sinceMs))} ago.`];
  }
  if (kind !== "opened" || incident.holdMs === 0) return [];
  const hold = lengthText(incident.holdMs);
  return [`It had only just recovered, so this incident ends once it has been fresh for ${hold}.`];
}

/** It follows from the incidents, so every monitor arrives at it. Only reminders repeat. */
function idOf(news: NewsList, { nowMs, salt }: Writing): string {
  const [{ kind }] = news;
  const names = news.map(({ incident, severity }) => `${incident.id} ${severity}`);
  return digest([kind, names.sort(), kind === "reminder" ? nowMs : salt], 32);
}

/** One message to one owner. */
export function composeAlert(news: NewsList, writing: Writing): Alert {
  const { statusUrl, nowMs } = writing;
  const groups = bySource(news);
  const [group = news] = groups;
  const [{ kind, source }] = group;
  const dashboards = [...new Set(news.flatMap(dashboardsOf))];
  const audience = [
    `Owner: ${source.owner ?? "none"}.`,
    `Dashboards ${kind === "resolved" ? "that were " : ""}affected: ${listed(dashboards) || "none"}.`,
  ].join(" ");
  const prefix = kind === "reminder" ? "Reminder: " : "";
  const isOneSource = groups.length === 1;
  const title = isOneSource ? sourceHeadline(group) : titleOfMany(news, groups.length);
  const tenants = [...new Set(groups.flat().flatMap(({ tenant }) => tenant ?? []))];
  const show = kind === "resolved" ? null : "not-fresh";
  const url = isOneSource
    ? sourcePageOf(group, statusUrl)
    : pageOf(statusUrl, { show, owner: source.owner });
  const lineOf = (one: NewsList): string =>
    ["-", sourceText(one), ...linksOf(one, statusUrl)].join(" ");
  const lines = isOneSource
    ? [
        [sourceText(group), ...noteOn(group[0], nowMs), audience].join(" "),
        ...linksOf(group, statusUrl),
      ]
    : [`${title}. ${audience}`, listed(groups, lineOf, "\n")];
  return {
    id: idOf(news, writing),
    kind,
    at: new Date(nowMs).toISOString(),
    title: prefix + title,
    text: prefix + [...lines, ...restOf(url, tenants, groups.length)].join("\n"),
    url,
    owner: source.owner,
    source,
    dashboards,
    incidents: someOf(groups, MAX_FURTHER_TENANTS).map((one) => describe(one, statusUrl)),
    tenants: tenants.slice(0, MAX_NAMED_TENANTS),
    incidentCount: news.length,
  };
}
