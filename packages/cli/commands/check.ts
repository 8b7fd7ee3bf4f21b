import {
  formatAge,
  isWorse,
  rank,
  type FreshnessSnapshot,
  type SourceFreshness,
  type Status,
} from "../../core/shared.js";
import { runtimeOf, type Sla } from "../../server/shared.js";
import { withProject } from "../config/project.js";
import { loadInFull } from "../load-in-full.js";
import { shortDuration } from "../short-duration.js";
import { layOutTable } from "../terminal/table.js";
import type { Context, Span } from "../terminal/terminal.js";
import { count, STATUS_MARKS } from "../terminal/text.js";
import { scopeOf, type ScopeFlags } from "./scope.js";

export interface CheckFlags extends ScopeFlags {
  failOn: Exclude<Status, "fresh"> | "never";
}

const HEAD = ["STATUS", "SOURCE", "UPDATED", "LIMIT", "NEWEST RECORD", "OWNER", "NOTE"];
const STATUSES = ["stale", "unknown", "warning", "fresh"] as const;

const minuteOf = (iso: string): string => `${iso.slice(0, 16).replace("T", " ")} UTC`;

function describeLimit({ limits, cron, hasBusinessHours }: Sla): string {
  if (!limits) return "none";
  const limit = shortDuration(limits.warnAfterMs);
  return `${limit}${hasBusinessHours ? " working" : ""}${cron ? " after due" : ""}`;
}

function rowOf(source: SourceFreshness, sla: Sla, nowMs: number): Span[] {
  const { status, asOf, asOfDay, dueAt, problem } = source;
  const isReference = !source.hasSla && status === "fresh";
  const missed =
    dueAt && status !== "fresh" && `The load due at ${minuteOf(dueAt)} has not arrived.`;
  return [
    isReference ? ["· no limit", "dim"] : [`${STATUS_MARKS[status]} ${status}`, status],
    [source.id, "bold"],
    asOf ? formatAge(Math.max(0, nowMs - Date.parse(asOf))) : "",
    describeLimit(sla),
    [asOfDay ?? (asOf ? minuteOf(asOf) : ""), "dim"],
    source.owner ?? "",
    problem?.meaning ?? (missed || ""),
  ];
}

function summaryOf({ sources, dashboard, status }: FreshnessSnapshot): Span[] {
  const judged = sources.filter((source) => source.hasSla);
  const tally = STATUSES.flatMap((one) => {
    const amount = judged.filter((source) => source.status === one).length;
    return amount ? [`${amount.toLocaleString("en")} ${one}`] : [];
  });
  const unlimited = sources.length - judged.length;
  if (unlimited) tally.push(judged.length ? `${unlimited} with no limit` : "none with a limit");
  const subject = `${dashboard === null ? "" : `${dashboard}, `}${count(sources.length, "source")}`;
  return [
    [`${STATUS_MARKS[status]} ${status}`, status],
    `  ${subject}: ${tally.join(", ") || "nothing to check"}`,
  ];
}

function linesOf(snapshot: FreshnessSnapshot, slas: ReadonlyMap<string, Sla>): Span[][] {
  const nowMs = Date.parse(snapshot.now);
  const rows = rank(snapshot.sources).map((source) => rowOf(source, slas.get(source.id)!, nowMs));
  return [...(rows.length > 0 ? [...layOutTable(HEAD, rows), []] : []), summaryOf(snapshot)];
}

export function check(context: Context, names: string[], flags: CheckFlags): Promise<number> {
  return withProject(context, { config: flags.config, store: "none" }, async ({ freshness }) => {
    const scope = scopeOf(freshness, names, flags.dashboard);
    const snapshot = await loadInFull(context, freshness, scope);
    const { items } = runtimeOf(freshness).select(scope);
    const slas = new Map(items.flatMap((item) => ("sla" in item ? [[item.id, item.sla]] : [])));
    if (flags.json) context.terminal.printJson(snapshot);
    else context.terminal.printLines(linesOf(snapshot, slas));
    return flags.failOn === "never" || isWorse(flags.failOn, snapshot.status) ? 0 : 1;
  });
}
