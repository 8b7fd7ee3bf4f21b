import type { HistoryRequest, SourceHistory } from "../packages/react/index.js";
import { HOUR_MS } from "./snapshots.js";

/** Hours ago: the last load before an outage, and the first after it. */
export type Outage = [lastLoad: number, nextLoad: number];

const WARN_AFTER_MS = 2 * HOUR_MS;
const STALE_AFTER_MS = 3 * HOUR_MS;

const iso = (atMs: number) => new Date(atMs).toISOString();

/** Stands in for the history route, for a source that loads each hour but for its outages. */
export function hourlyLoads(outages: Outage[], checkedForHours = Infinity) {
  return async ({ source, from }: HistoryRequest): Promise<SourceHistory> => {
    const [fromMs, toMs] = [Date.parse(from), Date.now()];
    const hours = Math.min(checkedForHours, Math.ceil((toMs - fromMs) / HOUR_MS));
    const history: SourceHistory = {
      source,
      from,
      to: iso(toMs),
      timeMs: { fresh: 0, warning: 0, stale: 0, unknown: 0, unobserved: 0 },
      isMerged: false,
      readings: [],
      incidents: [],
      incidentCount: 0,
    };
    history.timeMs.unobserved = Math.max(0, toMs - fromMs - hours * HOUR_MS);

    // An outage that began before the range is a part of it.
    const first = outages.find(([lastLoad, next]) => lastLoad > hours && next < hours)?.[0];
    for (let load = first ?? hours; load > 0;) {
      const next = outages.find(([lastLoad]) => lastLoad === load)?.[1] ?? load - 1;
      const [loadMs, nextMs] = [toMs - load * HOUR_MS, toMs - next * HOUR_MS];
      const [startMs, maxAgeMs] = [Math.max(fromMs, loadMs), nextMs - loadMs];
      const [warnAtMs, staleAtMs] = [loadMs + WARN_AFTER_MS, loadMs + STALE_AFTER_MS];
      const status = nextMs > staleAtMs ? "stale" : nextMs > warnAtMs ? "warning" : "fresh";
      history.readings.push({
        from: iso(startMs),
        to: iso(nextMs),
        status,
        maxAgeMs,
        asOf: iso(loadMs),
        warnAt: iso(warnAtMs),
        staleAt: iso(staleAtMs),
        reason: null,
      });
      const within = (aMs: number, bMs: number) =>
        Math.max(0, Math.min(nextMs, bMs) - Math.max(startMs, aMs));
      history.timeMs.fresh += within(loadMs, warnAtMs);
      history.timeMs.warning += within(warnAtMs, staleAtMs);
      history.timeMs.stale += within(staleAtMs, nextMs);
      if (status !== "fresh") {
        const endedAt = next ? iso(nextMs) : null;
        history.incidents.unshift({ status, since: iso(warnAtMs), endedAt });
      }
      load = next;
    }
    return { ...history, incidentCount: history.incidents.length };
  };
}

/** Late once, and now 7 hours old, as the sample source "payments" is. */
export const loadPaymentsHistory = hourlyLoads([
  [18, 15],
  [7, 0],
]);
