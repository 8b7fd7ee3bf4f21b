import type { Reason, SourceFreshness } from "../core/shared.js";
import type { Sla } from "../server/shared.js";
import { strictestView, type Subject } from "./subject.js";
import type { Observation } from "./watch.js";

/** A source's latest reading, as the monitor judges it. */
export interface Sighting extends Observation {
  source: SourceFreshness;
  sla: Sla;
  /** The dashboards that set `sla`; none where it is the source's own. */
  slaSetBy: string[];
  turn: number;
  /** Its database; undefined for a source with a `read`. */
  database: object | undefined;
  /** A newer check is under way, so this reading must not start anything. */
  isPending: boolean;
  isRemoved: boolean;
}

/** The failures that many sources share when their database is in trouble. */
const OUTAGE_REASONS: readonly (Reason | null)[] = ["unreachable", "timeout", "query-failed"];

export function isOutage({ reason }: Observation): boolean {
  return OUTAGE_REASONS.includes(reason);
}

/**
 * Judged at the start of the pass or at its own check, never later: a deadline that passes while
 * other sources are awaited needs another look first. Undefined until the source is first read.
 */
export function sight(subject: Subject, passMs: number, isPending: boolean): Sighting | undefined {
  const { slot, isRemoved = false } = subject;
  const { reading, source } = slot;
  if (!reading) return undefined;
  const atMs = Math.max(passMs, reading.checkedAtMs);
  const strictest = isRemoved ? undefined : strictestView(slot, atMs);
  const view = strictest ?? slot.views[0];
  const judged = view.at(atMs);
  const namesOf = (held: Subject["dashboards"]): string[] => held.map(([name]) => name);
  return {
    atMs,
    // Reference data is never in trouble, which also ends an incident from when it had an SLA.
    status: strictest ? judged.status : "fresh",
    reason: (strictest && reading.problem?.reason) ?? null,
    asOfMs: reading.asOfMs,
    warnAtMs: strictest ? view.deadlines.warnAtMs : null,
    dashboards: namesOf(
      subject.dashboards.filter(([, held]) => held.sla?.limits && held.at(atMs).status !== "fresh"),
    ),
    source: isRemoved ? { ...judged.source, hasSla: false } : judged.source,
    sla: view.sla!,
    slaSetBy:
      view === slot.views[0] ? [] : namesOf(subject.dashboards.filter(([, held]) => held === view)),
    turn: reading.turn,
    database: source.origin.kind === "read" ? undefined : source.origin.database,
    isPending,
    isRemoved,
  };
}
