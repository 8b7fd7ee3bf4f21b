import {
  isCalm,
  judge,
  type GroupFreshness,
  type Notice,
  type SourceFreshness,
  type Status,
} from "../../core/shared.js";
import type { Definitions } from "../config/config.js";
import { diagnose, type Diagnosis } from "../problems.js";
import { NO_DEADLINES, type Sla } from "../sla/sla.js";
import type { Assessment } from "./assessment.js";
import type { Entry } from "./entry.js";
import { NAMED_GROUPS } from "./interpret.js";
import { isoOf } from "./iso.js";
import type { Reading } from "./reading.js";
import { judgedAt, NO_TIMES, type Times } from "./times.js";

/** What an assessment depends on, beside the entry, the SLA and the clock. */
interface AssessOptions {
  sources: Definitions["sources"];
  /** The notice that an owner has set. */
  notice: Notice | null;
  /** A tenant is not shown the owner, nor groups that could be other tenants. */
  isForTenant: boolean;
}

const CHECKING = diagnose("checking");
const NO_RECORD = diagnose("no-record");

/**
 * While a check is awaited the last reading stands, so a late source stays late. Only one that has
 * passed its limit since it was taken is `checking`: newer rows may be there.
 */
function diagnosisOf(entry: Entry, sla: Sla, nowMs: number): Diagnosis | null {
  const { reading } = entry;
  const isAwaited = entry.check !== null || entry.isHeld || entry.hasStalled;
  if (!reading) return isAwaited ? CHECKING : NO_RECORD;
  return reading.problem ?? (isAwaited && entry.hasPassedUnseen(sla, nowMs) ? CHECKING : null);
}

/** The status alone, for counting thousands of tenants without building their snapshots. */
export function statusOf(entry: Entry, sla: Sla, nowMs: number): Status {
  const times = entry.timesUnder(sla);
  const { warnAtMs, staleAtMs } = times;
  const asOfMs = times.syncedAtMs ?? times.asOfMs;
  const hasProblem = diagnosisOf(entry, sla, nowMs) !== null;
  return judge({ asOfMs, warnAtMs, staleAtMs, hasSla: sla.limits !== null, hasProblem }, nowMs);
}

function ownStatusOf(entry: Entry, sla: Sla, diagnosis: Diagnosis | null, nowMs: number): Status {
  const { warnAtMs, staleAtMs } = entry.timesUnder(sla).own;
  const hasProblem = diagnosis !== null && diagnosis.reason !== "upstream-unknown";
  const hasSla = sla.limits !== null;
  return judge({ asOfMs: entry.judgedAtMs, warnAtMs, staleAtMs, hasSla, hasProblem }, nowMs);
}

/** The fields that every source has. */
function baseOf(
  { id, label }: Pick<SourceFreshness, "id" | "label">,
  { status, hasSla, diagnosis }: Pick<Assessment, "status" | "hasSla" | "diagnosis">,
  times: Times,
  reading: Reading | null,
): SourceFreshness {
  return {
    id,
    label,
    owner: null,
    status,
    asOf: isoOf(times.asOfMs),
    asOfDay: reading?.asOfMs === times.asOfMs ? reading.asOfDay : null,
    lastLoadedAt: isoOf(times.lastLoadedAtMs),
    measuredAt: isoOf(reading?.measuredAtMs ?? null),
    dueAt: isoOf(times.dueAtMs),
    warnAt: isoOf(times.warnAtMs),
    staleAt: isoOf(times.staleAtMs),
    hasSla,
    problem: diagnosis && Object.freeze({ reason: diagnosis.reason, meaning: diagnosis.meaning }),
  };
}

function groupsOf({ source }: Entry, reading: Reading, sla: Sla, most?: number): GroupFreshness[] {
  return (reading.groups?.oldest ?? []).slice(0, most).map(({ key, asOfMs }) => {
    const judgedAtMs = judgedAt(source, asOfMs, reading.lastSyncMs);
    const { warnAtMs, staleAtMs } = judgedAtMs === null ? NO_DEADLINES : sla.deadlines(judgedAtMs);
    return { key, asOf: isoOf(asOfMs), warnAt: isoOf(warnAtMs), staleAt: isoOf(staleAtMs) };
  });
}

/** It was late when it was read, though its very newest row was in time. */
function isThin({ asOfMs, newestRowMs, measuredAtMs, problem }: Reading, sla: Sla): boolean {
  if (problem || asOfMs === null || newestRowMs === undefined || measuredAtMs === null)
    return false;
  const isLate = (atMs: number) => measuredAtMs > (sla.deadlines(atMs).warnAtMs ?? Infinity);
  return isLate(asOfMs) && !isLate(newestRowMs);
}

/** Adds the fields that only some readings have. */
function addDetails(to: SourceFreshness, entry: Entry, sla: Sla, options: AssessOptions): void {
  const { source, reading, judgedAtMs } = entry;
  if (!reading) return;
  const { origin, isPerTenant } = source;
  const { asOfMonth, lastSyncMs, failedAtMs, revision, groups, lineage } = reading;
  const { syncedAtMs } = entry.timesUnder(sla);
  if (asOfMonth && to.asOfDay) to.asOfMonth = asOfMonth;
  if (syncedAtMs !== null) to.syncedAt = isoOf(syncedAtMs);
  if (source.sync && lastSyncMs !== undefined && lastSyncMs > (judgedAtMs ?? Infinity))
    to.lastSyncAt = isoOf(lastSyncMs);
  if (failedAtMs !== undefined) to.failedAt = isoOf(failedAtMs);
  if (revision) to.revision = revision;
  const mayNameGroups =
    !options.isForTenant || isPerTenant || ("expectGroups" in origin && origin.expectGroups);
  if (groups && mayNameGroups)
    to.groups = { count: groups.count, oldest: groupsOf(entry, reading, sla, NAMED_GROUPS) };
  if (isThin(reading, sla)) to.isThin = true;
  const cause = reading.asOfMs === null ? null : (lineage?.late?.id ?? lineage?.unknown);
  if (cause) to.upstream = { id: cause, label: options.sources.get(cause)?.label ?? cause };
}

function currentNotice({ reading }: Entry, set: Notice | null, nowMs: number): Notice | null {
  const notice = set ?? reading?.notice ?? null;
  return notice?.until && Date.parse(notice.until) <= nowMs ? null : notice;
}

/** What a reading means. Most calls find the same as the last, and give the same object again. */
export function assess(entry: Entry, sla: Sla, nowMs: number, options: AssessOptions): Assessment {
  const { source, reading } = entry;
  const diagnosis = diagnosisOf(entry, sla, nowMs);
  const status = statusOf(entry, sla, nowMs);
  const ownStatus = reading?.lineage ? ownStatusOf(entry, sla, diagnosis, nowMs) : status;
  const notice = currentNotice(entry, options.notice, nowMs);
  const slot = 2 * source.slas.indexOf(sla) + Number(options.isForTenant);
  const last = entry.assessments[slot];
  if (
    last?.status === status &&
    last.ownStatus === ownStatus &&
    last.diagnosis === diagnosis &&
    (last.freshness.notice ?? null) === notice
  ) {
    return last;
  }

  const times = entry.timesUnder(sla);
  const hasSla = sla.limits !== null;
  const freshness = baseOf(source, { status, hasSla, diagnosis }, times, reading);
  if (!options.isForTenant) freshness.owner = source.owner;
  if (sla.hasBusinessHours) freshness.businessLimitMs = sla.limits?.warnAfterMs;
  addDetails(freshness, entry, sla, options);
  if (notice) freshness.notice = notice;
  const assessment: Assessment = {
    id: source.id,
    status,
    hasSla,
    asOfMs: times.syncedAtMs ?? times.asOfMs,
    isCalm: isCalm(diagnosis),
    freshness: Object.freeze(freshness),
    diagnosis,
    ownStatus,
    lacksHistory: diagnosis?.reason === "upstream-unknown" && !reading?.lineage?.wasLacking,
    allGroups: reading && freshness.groups ? () => groupsOf(entry, reading, sla) : undefined,
  };
  // An SLA from before a reload is not among the source's, and has no slot.
  if (slot >= 0) entry.assessments[slot] = assessment;
  return assessment;
}

/** Stands in where there is no entry. It counts in roll-ups, so a typo is never fresh. */
export function withoutEntry(
  id: string,
  label: string,
  diagnosis: Diagnosis,
  hasSla = true,
): Assessment {
  const verdict = { status: "unknown", hasSla, diagnosis } as const;
  return {
    ...verdict,
    id,
    asOfMs: null,
    isCalm: isCalm(diagnosis),
    freshness: Object.freeze(baseOf({ id, label }, verdict, NO_TIMES, null)),
    ownStatus: "unknown",
    lacksHistory: false,
    allGroups: undefined,
  };
}
