/** From worst to best: `stale`, `unknown`, `warning`, `fresh`. */
export type Status = "fresh" | "warning" | "stale" | "unknown";

/** Why a source has no current reading. */
export type Reason =
  | "no-record"
  | "no-rows"
  | "too-few-rows"
  | "missing-group"
  | "no-time-column"
  | "no-time-zone"
  | "query-time"
  | "modified-time-only"
  | "unreadable-timestamp"
  | "future-timestamp"
  | "not-found"
  | "not-configured"
  | "no-tenant"
  | "upstream-unknown"
  | "query-failed"
  | "unreachable"
  | "timeout"
  | "checking"
  | "first-load"
  | "paused";

export interface Problem {
  reason: Reason;
  /** A plain sentence that is safe to show anyone. */
  meaning: string;
}

/** One value of a source's `by` column. Its instants are null where it has no reading. */
export interface GroupFreshness {
  /** Null for the rows whose column is NULL. */
  key: string | null;
  asOf: string | null;
  warnAt: string | null;
  staleAt: string | null;
}

/** An owner's words to readers. It never changes a status. */
export interface Notice {
  text: string;
  /** http, https, or a path on the same site. */
  url: string | null;
  /** Set for planned maintenance. */
  from: string | null;
  until: string | null;
}

/** One source's facts and deadlines. Instants are ISO 8601 strings in UTC. */
export interface SourceFreshness {
  id: string;
  label: string;
  /** A name, never a contact address. */
  owner: string | null;
  /** The status at the snapshot's `now`. Use `statusAt` for any other moment. */
  status: Status;
  /** The newest record: the age of the data. */
  asOf: string | null;
  /** Such as `"2026-06-15"`, where the value is only a date. */
  asOfDay: string | null;
  /** Such as `"2026-06"`, where the value is only a month. */
  asOfMonth?: string | null;
  /** Until when a sync shows that no newer record came. It is then judged in place of `asOf`. */
  syncedAt?: string | null;
  /** Only where syncs go on past `quietFor` and bring nothing: the last of them. */
  lastSyncAt?: string | null;
  /** A failed run that is later than the last load or sync. It changes no status. */
  failedAt?: string | null;
  /** When rows landed: a pipeline fact, never guessed. */
  lastLoadedAt: string | null;
  /** When `asOf` was read. */
  measuredAt: string | null;
  /** The scheduled run that is awaited, under a cron SLA. */
  dueAt: string | null;
  warnAt: string | null;
  staleAt: string | null;
  /** False for reference data (`sla: "none"`), which stays out of roll-ups and alerts. */
  hasSla: boolean;
  problem: Problem | null;
  /** Only under a `businessHours` SLA: its first limit, which the deadlines alone do not give. */
  businessLimitMs?: number | null;
  /** Opaque. It changes when the data is seen to change, and is the same from every replica. */
  revision?: string | null;
  /** Only with `by`: how many groups there are, and the 10 oldest, those with no reading first. */
  groups?: { count: number; oldest: GroupFreshness[] } | null;
  /** Only with `minRows`: rows are arriving in time, but too few of them, so it is late. */
  isThin?: boolean | null;
  /** The root cause, where this source was built from one that was late or unknown. */
  upstream?: { id: string; label: string } | null;
  notice?: Notice | null;
}

/** Plain JSON, the same in a loader, over HTTP and in GraphQL. */
export interface FreshnessSnapshot {
  version: 1;
  /** The server's clock at this answer, also on a cache hit. */
  now: string;
  dashboard: string | null;
  /** The tenant that was asked for. Its sources then have no `owner`. */
  tenant?: string | null;
  /** The roll-up at `now`. */
  status: Status;
  /** The id of the source that decided `status`. */
  worst: string | null;
  /** In the order asked for. */
  sources: SourceFreshness[];
}

export function toIso(instantMs: number | null): string | null {
  return instantMs === null ? null : new Date(instantMs).toISOString();
}
