import type { Source } from "../config/source.js";
import { mayJoinSync } from "../probe/send.js";
import { isFailure } from "../problems.js";
import { isCostly } from "./due.js";
import type { Entry } from "./entry.js";
import type { Facts, Reading } from "./reading.js";
import { judgedAt } from "./times.js";

/** Whether a table is likely to be read in one statement with its sync. */
export function mayShareStatement({ source, reading }: Entry, { source: sync }: Entry): boolean {
  if (source.origin.kind === "read" || sync.origin.kind === "read") return false;
  if ([source, sync].some(({ origin }) => "tenantSetting" in origin && origin.tenantSetting))
    return false;
  const { database } = source.origin;
  if (database !== sync.origin.database || (reading && isCostly(reading))) return false;
  return typeof database === "function" || mayJoinSync(database);
}

/** A sync that cannot be read adds nothing, but the last one stands. */
function syncTimeOf(sync: Reading | null, previous: Reading | null): number | null {
  if (sync && !sync.problem) return sync.lineage?.late?.asOfMs ?? sync.asOfMs;
  const isUnread = !sync || isFailure(sync.problem);
  return isUnread && !previous?.isUnproven ? (previous?.lastSyncMs ?? null) : null;
}

/** The last good sync of a table that has just been read. `sync` is the reading of its `syncedBy`. */
export function lastSyncOf(
  source: Source,
  { asOfMs, lastLoadedAtMs, measuredAtMs }: Facts,
  sync: Reading | null,
  previous: Reading | null,
  lostSyncMs: number | undefined,
): number | undefined {
  if (!source.sync || asOfMs === null || measuredAtMs === null) return undefined;
  const atMs = source.sync.by === null ? lastLoadedAtMs : syncTimeOf(sync, previous);
  if (atMs === null || atMs === lostSyncMs) return undefined;
  // A clock that runs a little ahead must not speak for time that the check has not seen.
  return Math.min(atMs, measuredAtMs);
}

/** The last failed run, of the source or of its sync, if nothing has been loaded or synced since. */
export function failureSince(
  { asOfMs, lastLoadedAtMs, failedAtMs }: Facts,
  sync: Reading | null,
  recordedAtMs: number | null,
): number | undefined {
  const failedMs = Math.max(failedAtMs ?? 0, sync?.failedAtMs ?? 0, recordedAtMs ?? 0);
  const goodMs = Math.max(asOfMs ?? 0, lastLoadedAtMs ?? 0, sync?.asOfMs ?? 0);
  return failedMs > goodMs ? failedMs : undefined;
}

/** The deadlines that a table with these rows and this sync has passed. */
export function deadlinesPassed(
  source: Source,
  { asOfMs, problem }: Reading,
  lastSyncMs: number | undefined,
  nowMs: number,
): number[] {
  const judgedAtMs = judgedAt(source, asOfMs, lastSyncMs);
  if (judgedAtMs === null || problem) return [];
  return source.slas
    .map((sla) => sla.deadlines(judgedAtMs))
    .flatMap(({ warnAtMs, staleAtMs }) => [warnAtMs ?? Infinity, staleAtMs ?? Infinity])
    .filter((atMs) => atMs < nowMs);
}
