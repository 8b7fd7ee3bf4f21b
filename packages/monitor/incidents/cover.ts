import { HOUR_MS } from "../../core/shared.js";
import type { Addressed, IncidentState } from "./state.js";
import { isTrouble, type EntryVerdict } from "./verdict.js";

/** How long a table may stay late after its upstream source has recovered, to be built again. */
const REBUILD_MS = HOUR_MS;

/** The open incident of an upstream entry, unless nobody will ever be told of it. */
export type UpstreamIncident = (entry: Addressed) => IncidentState | null;

/** The furthest upstream source whose trouble explains this verdict. */
function causeOf(verdict: EntryVerdict, incidentOf: UpstreamIncident): string | undefined {
  const { diagnosis, upstream, tenant } = verdict;
  if (diagnosis && diagnosis.reason !== "upstream-unknown") return undefined;
  return upstream.findLast((source) => {
    const incident = incidentOf({ source, tenant: source.isPerTenant ? tenant : null });
    // An upstream source that cannot be checked does not explain why another is late.
    return incident?.recovery === null && (diagnosis !== null || incident.status !== "unknown");
  })?.id;
}

/** One dead upstream source is one incident, which speaks for those of the tables built from it. */
export function withCover(
  incident: IncidentState,
  verdict: EntryVerdict,
  incidentOf: UpstreamIncident,
): IncidentState {
  const { cover, heard } = incident;
  if (!isTrouble(verdict.condition) || Object.keys(heard).length > 0) return incident;
  // The end is never put off, or an upstream source that hovers would keep this one untold.
  const latestMs = verdict.atMs + REBUILD_MS;
  if (cover?.untilMs != null) {
    return { ...incident, cover: { untilMs: Math.min(cover.untilMs, latestMs) } };
  }
  const upstream = causeOf(verdict, incidentOf);
  if (upstream !== undefined) return { ...incident, upstream, cover: { untilMs: null } };
  const hasOwnProblem = verdict.diagnosis !== null;
  return { ...incident, cover: cover && !hasOwnProblem ? { untilMs: latestMs } : null };
}

export function isCovered({ cover }: IncidentState, atMs: number): boolean {
  return cover !== null && atMs < (cover.untilMs ?? Infinity);
}
