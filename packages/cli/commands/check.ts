import {
  formatAge,
  isWorse,
  limitText,
  worstFirst,
  type FreshnessSnapshot,
  type Status,
} from "../../core/shared.js";
import type { Scope } from "../../server/index.js";
import type { Assessment, Sla } from "../../server/observer.js";
import { withProject, type Project } from "../config/project.js";
import { withProgress } from "../terminal/progress.js";
import { markOf, stateOf } from "../terminal/status-mark.js";
import { layOutTable } from "../terminal/table.js";
import type { Context, Styled } from "../terminal/terminal.js";
import { counted, periodText } from "../wording.js";
import { noteOf, describeNotice, minuteOf } from "./causes.js";
import { scopeOf, type ScopeFlags } from "./scope.js";

export interface CheckFlags extends ScopeFlags {
  failOn: Exclude<Status, "fresh"> | "never";
}

/** A source as its operator sees it, under the limit of the scope. */
interface Checked extends Assessment {
  sla: Sla | null;
}

const HEAD = ["STATUS", "SOURCE", "UPDATED", "LIMIT", "NEWEST RECORD", "OWNER", "NOTE"];
const STATES = ["stale", "unknown", "warning", "first-load", "paused", "fresh"];

function rowOf({ freshness: source, sla }: Checked, nowMs: number): Styled[] {
  const { status, asOf, syncedAt, lastSyncAt } = source;
  const updatedAt = lastSyncAt ? asOf : (syncedAt ?? asOf);
  const isReference = !source.hasSla && status === "fresh";
  return [
    isReference ? ["· no limit", "dim"] : markOf(source),
    [source.id, "bold"],
    updatedAt ? formatAge(Math.max(0, nowMs - Date.parse(updatedAt))) : "",
    sla ? limitText(sla) : "none",
    [periodText(source) ?? (asOf ? minuteOf(asOf) : ""), "dim"],
    source.owner ?? "",
    noteOf(source, nowMs),
  ];
}

function linesBelow({ freshness: { notice }, diagnosis }: Checked): Styled[][] {
  const lines: Styled[][] = [];
  if (diagnosis?.fix) lines.push([["    fix: ", "dim"], diagnosis.fix]);
  if (notice) lines.push([["    notice: ", "dim"], describeNotice(notice)]);
  return lines;
}

function summaryOf({ sources, dashboard, tenant, status, worst }: FreshnessSnapshot): Styled[] {
  const states = sources.filter((source) => source.hasSla).map(stateOf);
  const tally = STATES.flatMap((one) => {
    const amount = states.filter((state) => state === one).length;
    return amount ? [`${amount.toLocaleString("en")} ${one}`] : [];
  });
  const unlimited = sources.length - states.length;
  if (unlimited) tally.push(states.length ? `${unlimited} with no limit` : "none with a limit");
  const scope = [tenant && `tenant ${tenant}`, dashboard, counted(sources.length, "source")];
  return [
    markOf(sources.find(({ id }) => id === worst) ?? { status }),
    `  ${scope.filter(Boolean).join(", ")}: ${tally.join(", ") || "nothing to check"}`,
  ];
}

function linesOf(snapshot: FreshnessSnapshot, checked: Checked[]): Styled[][] {
  if (checked.length === 0) return [summaryOf(snapshot)];
  const ranked = checked.toSorted(worstFirst);
  const nowMs = Date.parse(snapshot.now);
  const [head = [], ...rows] = layOutTable(
    HEAD,
    ranked.map((one) => rowOf(one, nowMs)),
  );
  const body = ranked.flatMap((one, at) => [rows[at] ?? [], ...linesBelow(one)]);
  return [head, ...body, [], summaryOf(snapshot)];
}

/** The snapshot, with the fix that readers are not shown beside each problem. */
function jsonOf(snapshot: FreshnessSnapshot, checked: Checked[]): object {
  const sources = snapshot.sources.map((source, at) => {
    const fix = checked[at]?.diagnosis?.fix;
    return fix ? { ...source, problem: { ...source.problem, fix } } : source;
  });
  return { ...snapshot, sources };
}

/** Waits for every check, so that nothing is `checking`: each ends by `timeout` at the latest. */
function loadInFull(
  context: Context,
  { freshness, observer }: Project,
  scope: Scope,
): Promise<FreshnessSnapshot> {
  const waiting = new Set(observer.select(scope).entries);
  return withProgress(context, "Checked", waiting.size, (step) => {
    const unsubscribe = observer.subscribe((change) => {
      if (change.kind === "reading" && waiting.delete(change.entry)) step();
    });
    return freshness.load(scope, { wait: "1d" }).finally(unsubscribe);
  });
}

export function check(context: Context, names: string[], flags: CheckFlags): Promise<number> {
  const { terminal } = context;
  return withProject(context, { ...flags, store: "read" }, async (project) => {
    const { observer } = project;
    const scope = scopeOf(observer, names, flags);
    const snapshot = await loadInFull(context, project, scope);
    const checked = observer.select(scope).items.map((item): Checked => ({
      ...observer.assessItem(item, Date.parse(snapshot.now)),
      sla: "sla" in item ? item.sla : null,
    }));
    if (flags.json) terminal.printJson(jsonOf(snapshot, checked));
    else terminal.printLines(linesOf(snapshot, checked));

    // A calm source is no alarm, but only the strictest setting promises that all is fresh.
    const isCalm = checked.some(({ id, isCalm }) => isCalm && id === snapshot.worst);
    const status = isCalm && snapshot.status === "unknown" ? "warning" : snapshot.status;
    return flags.failOn === "never" || isWorse(flags.failOn, status) ? 0 : 1;
  });
}
