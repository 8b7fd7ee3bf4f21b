import type { Reason, Status } from "./snapshot.js";

/** Milliseconds in each status. Time that nobody checked is `unobserved`. */
export type TimeInStatus = Record<Status | "unobserved", number>;

export type Trouble = Exclude<Status, "fresh">;

/** A stretch in which a monitor found a source late, stale or unknown. */
export interface Incident {
  source: string;
  /** Null for a shared source. */
  tenant: string | null;
  /** When the limit passed, or the reading was lost. */
  since: string;
  /** When a monitor opened it. */
  openedAt: string;
  /** Null while it is open. If it ended while no monitor ran: when one last saw it. */
  endedAt: string | null;
  /** Time within it for which no monitor ran and nothing shows trouble. It is no part of its length. */
  unobservedMs: number;
  /** The worst that it got. */
  status: Trouble;
  /** The latest problem of a check during it. */
  reason: Reason | null;
  /** The dashboard whose limit it is under. Null for the source's own. */
  dashboard: string | null;
  /** Set while it is held open, to see whether a recovery lasts. */
  freshSince: string | null;
  /** The id of the upstream source that caused it. */
  upstream: string | null;
  /** It ended because its source or tenant was removed, and not with a recovery. */
  isRemoved: boolean;
}

/** What checks found between `from` and `to`. Time between two readings is unobserved. */
export interface PastReading {
  from: string;
  to: string;
  /** The worst in this time, under the source's own SLA. */
  status: Status;
  /** The highest age in this time, of `syncedAt` where there is one. */
  maxAgeMs: number | null;
  /** Less than `to` minus `from` only where readings were merged across a gap. */
  observedMs: number;
  asOf: string | null;
  syncedAt: string | null;
  lastLoadedAt: string | null;
  warnAt: string | null;
  staleAt: string | null;
  reason: Reason | null;
}

/** The answer of `GET /v1/datasets/:id/history`. */
export interface History {
  source: string;
  /** Who it was read for, so that a page can tell after a switch. */
  tenant?: string;
  from: string;
  to: string;
  /** Exact, even where readings were merged. */
  timeMs: TimeInStatus;
  /** There were more readings than `limit`: neighbours are merged, and show the facts of their worst. */
  isMerged: boolean;
  /** Oldest first. */
  readings: PastReading[];
  /** Open ones first, then newest first. */
  incidents: Incident[];
  /** More than there are in `incidents`, where `limit` cut those. */
  incidentCount: number;
}
