import { isCalm, isWorse, statusAt, type Status } from "../../core/shared.js";
import type { History, Incident, PastReading } from "../../core/shared.js";

/** What checks found between `from` and `to`. */
export type TimelineReading = Omit<PastReading, "observedMs" | "lastLoadedAt" | "syncedAt"> &
  Partial<Pick<PastReading, "syncedAt">>;

export type TimelineIncident = Pick<Incident, "since" | "endedAt" | "status"> & Partial<Incident>;

/** What a timeline reads of the answer of `GET /v1/datasets/:id/history`. */
export interface SourceHistory extends Omit<History, "tenant" | "readings" | "incidents"> {
  tenant?: string | null;
  readings: TimelineReading[];
  incidents: TimelineIncident[];
}

const areInstants = (...values: unknown[]) =>
  values.every((value) => typeof value === "string" && !Number.isNaN(Date.parse(value)));

/** A login page or another API's JSON is not one, nor is anything that could not be drawn. */
export function isHistory(value: unknown): value is SourceHistory {
  const history = value as SourceHistory | null | undefined;
  return Boolean(
    history?.timeMs &&
    areInstants(history.from, history.to) &&
    history.readings?.every?.((reading) => areInstants(reading?.from, reading?.to)) &&
    history.incidents?.every?.(
      (one) =>
        areInstants(one?.since) &&
        areInstants(one.endedAt ?? one.since, one.freshSince ?? one.since) &&
        ["warning", "stale", "unknown"].includes(one.status),
    ),
  );
}

/** A time in one status, in which the age rose evenly. Null ages where there was no reading. */
export interface Segment {
  fromMs: number;
  toMs: number;
  status: Status;
  /** The source was paused or awaited its first load, which is no incident. */
  isCalm: boolean;
  agesMs: [first: number, last: number] | null;
}

function segmentsOfReading(reading: TimelineReading, isMerged: boolean): Segment[] {
  const { asOf, warnAt, staleAt, reason, maxAgeMs } = reading;
  const [fromMs, toMs] = [Date.parse(reading.from), Date.parse(reading.to)];
  const problem = reason && { reason, meaning: "" };
  if (isMerged || asOf === null) {
    // Of merged readings only the worst is known, and it stands for them all.
    const agesMs: Segment["agesMs"] = maxAgeMs === null ? null : [maxAgeMs, maxAgeMs];
    return [{ fromMs, toMs, status: reading.status, isCalm: isCalm(problem), agesMs }];
  }
  const facts = { ...reading, hasSla: warnAt !== null, problem };
  const ageAt = (atMs: number) => Math.max(0, atMs - Date.parse(reading.syncedAt ?? asOf));
  const deadlines = [...new Set([warnAt, staleAt])].map((deadline) => Date.parse(deadline ?? ""));
  const ends = [...deadlines.filter((atMs) => fromMs < atMs && atMs < toMs), toMs];
  return ends.map((endMs, at) => {
    const startMs = ends[at - 1] ?? fromMs;
    const status = statusAt(facts, endMs);
    const agesMs: Segment["agesMs"] = [ageAt(startMs), ageAt(endMs)];
    return { fromMs: startMs, toMs: endMs, status, isCalm: isCalm(problem), agesMs };
  });
}

/** The readings, cut at their deadlines. Oldest first. */
export function segmentsOf({ readings, isMerged }: SourceHistory): Segment[] {
  return readings.flatMap((reading) => segmentsOfReading(reading, isMerged));
}

/** An incident, or a time that was not fresh and that no monitor made one of. */
export interface Lapse extends TimelineIncident {
  /** Its ends come from merged readings. */
  isRough?: boolean;
}

/** Every time that the source was not fresh: what has not ended first, and then the newest. */
export function lapsesOf(history: SourceHistory, segments: Segment[]): Lapse[] {
  const runs: { fromMs: number; toMs: number; status: Lapse["status"] }[] = [];
  for (const { fromMs, toMs, status, isCalm } of segments) {
    if (status === "fresh" || isCalm) continue;
    const last = runs.at(-1);
    if (last?.toMs !== fromMs) runs.push({ fromMs, toMs, status });
    else Object.assign(last, { toMs, status: isWorse(status, last.status) ? status : last.status });
  }

  const endMs = Date.parse(history.to);
  const incidents = history.incidents.map(({ since, endedAt }) => ({
    fromMs: Date.parse(since),
    toMs: Date.parse(endedAt ?? history.to),
  }));
  // Before the oldest incident of a list that was cut, a run may be one of those left out.
  const isCut = history.incidentCount > incidents.length;
  const knownFromMs = isCut ? (incidents.at(-1)?.fromMs ?? endMs) : -Infinity;
  const others = runs
    .filter(({ fromMs, toMs }) => fromMs >= knownFromMs && toMs > fromMs)
    .filter((run) => !incidents.some(({ fromMs, toMs }) => fromMs < run.toMs && run.fromMs < toMs))
    .map(({ fromMs, toMs, status }) => ({
      status,
      since: new Date(fromMs).toISOString(),
      endedAt: toMs < endMs ? new Date(toMs).toISOString() : null,
      isRough: history.isMerged,
    }));
  return [...history.incidents, ...others].sort(
    (a, b) => Number(!b.endedAt) - Number(!a.endedAt) || Date.parse(b.since) - Date.parse(a.since),
  );
}
