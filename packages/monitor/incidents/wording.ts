import { lengthText } from "../../core/shared.js";
import { explain, limitText } from "../../server/observer.js";
import type { Severity } from "../alert.js";
import { clockText } from "../time-text.js";
import type { Incident, Sent } from "./state.js";
import { isTrouble, type Verdict } from "./verdict.js";

/** Something to tell one notifier about one incident. */
export interface News extends Verdict, Pick<Sent, "kind" | "to"> {
  incident: Incident;
  severity: Severity;
  previous: Severity | null;
}

export type NewsList = [News, ...News[]];

/** More than this is not read, and would not fit a chat message. */
export const MAX_LISTED = 10;

export function listed<T>(
  items: readonly T[],
  textOf: (item: T) => string = String,
  separator = ", ",
): string {
  const more = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [];
  return [...items.slice(0, MAX_LISTED).map(textOf), ...more].join(separator);
}

/** For text that came from a table or a request: it cannot add a line, and its length is bounded. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 79)}…` : text);
}

/** Null but for the news of its end. */
export function lengthOf({ kind, incident }: News): number | null {
  const { sinceMs, endedAtMs, unobservedMs = 0 } = incident;
  return kind === "resolved" && endedAtMs !== null ? endedAtMs - sinceMs - unobservedMs : null;
}

const wordsOf = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, " ");

export function nameOf({ id, label }: { id: string; label: string }): string {
  return wordsOf(label) === wordsOf(id) ? label : `${label} (${id})`;
}

/** Such as "late", to follow "is" or "are". */
export function conditionText({ kind, condition, source }: News): string {
  if (isTrouble(condition)) return condition === "warning" ? "late" : condition;
  if (kind !== "resolved") return "back after an incident";
  if (condition === "fresh") return "fresh again";
  if (condition !== "calm") return "no longer watched";
  if (source.problem?.reason === "upstream-unknown") return "in time by its own records";
  return source.problem?.reason === "paused" ? "paused" : "waiting for a first load";
}

export function headline(news: News): string {
  const { source, tenant, condition } = news;
  const name = nameOf(source) + (tenant === null ? "" : ` for tenant ${quoted(tenant)}`);
  if (condition === "unknown") return `The freshness of ${name} is unknown`;
  const lengthMs = lengthOf(news);
  const after = lengthMs === null ? "" : ` after ${lengthText(lengthMs)}`;
  return `${name} is ${conditionText(news)}${after}`;
}

function ageOf(at: string, { atMs }: Verdict): string {
  return lengthText(Math.max(0, atMs - Date.parse(at)));
}

function subjectOf({ source, diagnosis }: Verdict): string {
  if (source.upstream || source.isThin) return "Its data";
  if (diagnosis) return "The newest record last seen";
  return source.groups ? "The newest record of its oldest group" : "Its newest record";
}

function ageSentences(verdict: Verdict): string[] {
  const { source, diagnosis, sla, slaSetBy, condition, atMs } = verdict;
  if (!sla || condition === "calm") return [];
  const { asOf, syncedAt, lastSyncAt } = source;
  const limit = `limit${slaSetBy.length > 0 ? ` on ${listed(slaSetBy)}` : ""} is ${limitText(sla)}`;
  if (asOf === null) return [`Its ${limit}.`];
  const age = ageOf(asOf, verdict);
  if (lastSyncAt && condition !== "fresh" && verdict.isLateItself) {
    const doSyncsRun = atMs <= (sla.deadlines(Date.parse(lastSyncAt)).warnAtMs ?? Infinity);
    const quiet = `${doSyncsRun ? "Syncs run, but nothing" : "Nothing"} has arrived for ${age}.`;
    return [quiet, `Its last sync was ${ageOf(lastSyncAt, verdict)} ago.`];
  }
  const record = `${subjectOf(verdict)} is ${age} old`;
  const facts =
    syncedAt && !source.upstream
      ? `It was last synced ${ageOf(lastSyncAt ?? syncedAt, verdict)} ago, and its ${limit}. ${record}.`
      : `${record}, and its ${limit}.`;
  if (source.isThin) return ["Rows are arriving, but fewer than minRows.", facts];
  const dueAtMs = Date.parse(source.dueAt ?? "");
  if (diagnosis || condition === "fresh" || !(dueAtMs < atMs)) return [facts];
  return [`The load due at ${clockText(dueAtMs, atMs, sla.timeZone)} has not arrived.`, facts];
}

function syncSentences(verdict: Verdict): string[] {
  const { cause, source } = verdict;
  return [
    ...(source.failedAt ? [`The last sync failed, ${ageOf(source.failedAt, verdict)} ago.`] : []),
    ...(cause?.isSync ? [`It waits for its sync, ${nameOf(cause.source)}.`] : []),
  ];
}

function groupSentences({ source: { groups }, atMs }: Verdict): string[] {
  if (!groups) return [];
  const { oldest, count } = groups;
  const missing = oldest.filter(({ asOf }) => asOf === null);
  const late = oldest.filter(({ warnAt }) => Date.parse(warnAt ?? "") < atMs);
  const sentence = (what: string, some: typeof oldest): string[] => {
    const keys = some.map(({ key }) => (key === null ? "rows with no group" : quoted(key)));
    // A reading names only its oldest groups.
    const more = some.at(-1) === oldest.at(-1) && count > oldest.length ? ", perhaps more" : "";
    return some.length > 0 ? [`${what}: ${keys.join(", ")}${more}.`] : [];
  };
  return [...sentence("Groups that lack records", missing), ...sentence("Late groups", late)];
}

function lineageSentences({ source: { upstream, problem }, downstream }: Verdict): string[] {
  const cause =
    upstream &&
    (problem?.reason === "upstream-unknown"
      ? `It is built from ${nameOf(upstream)}.`
      : `It was built from ${nameOf(upstream)} while that was late.`);
  const effect = downstream.length > 0 && `It affects ${listed(downstream, nameOf)}.`;
  return [cause, effect].filter((sentence) => typeof sentence === "string");
}

/** The sentences that follow the headline. */
export function evidence(verdict: Verdict): string[] {
  const { condition, diagnosis, tenant } = verdict;
  if (condition === "removed") {
    return [`It was removed from the sources${tenant === null ? "" : " or the tenants"}.`];
  }
  if (condition === "no-limit") return ["It has no limit any more."];
  if (!isTrouble(condition)) return ageSentences(verdict);
  return [
    ...(diagnosis ? [explain(diagnosis)] : []),
    ...ageSentences(verdict),
    ...syncSentences(verdict),
    ...groupSentences(verdict),
    ...lineageSentences(verdict),
  ];
}
