import { toIso, type Reason, type Status } from "../../core/shared.js";
import type { TimeRange } from "./spans.js";
import { toNumber, toText, type Store } from "./store.js";

export type Trouble = Exclude<Status, "fresh">;

/** A stretch in which a monitor found a source late, stale or unknown. */
export interface Incident {
  source: string;
  /** When the limit passed, or the reading was lost. */
  since: string;
  /** When a monitor opened it. */
  openedAt: string;
  /** Null while it is open. */
  endedAt: string | null;
  /** The worst that it got. */
  status: Trouble;
  /** The latest problem of a check during it. */
  reason: Reason | null;
}

export interface IncidentFacts {
  sinceMs: number;
  openedAtMs: number;
  endedAtMs: number | null;
  status: Trouble;
  reason: Reason | null;
}

export function upsertIncidents(
  store: Store,
  incidents: readonly (readonly [source: string, IncidentFacts])[],
): string {
  const values = incidents.map(([source, { sinceMs, openedAtMs, endedAtMs, status, reason }]) =>
    store.tuple([source, sinceMs, openedAtMs, endedAtMs, status, reason]),
  );
  return `INSERT INTO freshness_incidents (source, since_ms, opened_at_ms, ended_at_ms, status, reason)
    VALUES ${values.join(", ")} ON CONFLICT (source, since_ms) DO UPDATE
    SET ended_at_ms = excluded.ended_at_ms, status = excluded.status, reason = excluded.reason`;
}

/** The incidents that touch a range: open ones first, then newest first. */
export async function selectIncidents(
  store: Store,
  ids: readonly string[],
  { fromMs, toMs }: TimeRange,
  limit: number,
): Promise<Incident[]> {
  if (ids.length === 0) return [];
  const rows = await store.query(
    `SELECT source, since_ms, opened_at_ms, ended_at_ms, status, reason FROM freshness_incidents
    WHERE source IN ${store.tuple(ids)} AND since_ms <= ${toMs} AND coalesce(ended_at_ms, ${toMs}) >= ${fromMs}
    ORDER BY ended_at_ms IS NULL DESC, since_ms DESC, source LIMIT ${limit}`,
  );
  return rows.map(([source, since, openedAt, endedAt, status, reason]) => ({
    source: String(source),
    since: toIso(Number(since))!,
    openedAt: toIso(Number(openedAt))!,
    endedAt: toIso(toNumber(endedAt)),
    status: status as Trouble,
    reason: toText(reason) as Reason | null,
  }));
}
