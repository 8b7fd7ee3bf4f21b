import {
  isCalm,
  judge,
  toIso,
  type Notice,
  type SourceFreshness,
  type Status,
  type Verdict,
} from "../../core/shared.js";
import type { Definitions } from "../config/config.js";
import type { Source } from "../config/source.js";
import { diagnose, type Diagnosis } from "../problems.js";
import { NO_DEADLINES, type Sla } from "../sla/sla.js";
import type { Entry } from "./entry.js";
import type { Reading } from "./reading.js";
import { NO_TIMES, type Times } from "./times.js";

/** An entry under one SLA at one moment. */
export interface Assessment extends Verdict {
  /** As a snapshot shows it. Frozen, since many snapshots share it. */
  freshness: SourceFreshness;
  /** The problem with its fix, for operators. */
  diagnosis: Diagnosis | null;
}

/** What an assessment depends on, beside the entry, the SLA and the clock. */
export interface Surroundings {
  sources: Definitions["sources"];
  /** The notice that an owner has set. */
  notice: Notice | null;
  /** A tenant is not shown the owner, nor groups that could be other tenants. */
  isForTenant: boolean;
}

const CHECKING = diagnose("checking");
const NO_RECORD = diagnose("no-record");

/**
 * While a check is under way the last reading stands, so a late source stays late. Only one that
 * has passed its limit since it was taken is `checking`: newer rows may be there.
 */
function diagnosisOf(entry: Entry, sla: Sla, nowMs: number): Diagnosis | null {
  const { reading, check } = entry;
  if (!reading) return check ? CHECKING : NO_RECORD;
  return reading.problem ?? (check && entry.hasPassedUnseen(sla, nowMs) ? CHECKING : null);
}

/** The status alone, for counting thousands of tenants without building their snapshots. */
export function statusOf(entry: Entry, sla: Sla, nowMs: number): Status {
  const { asOfMs, warnAtMs, staleAtMs } = entry.timesUnder(sla);
  const hasProblem = diagnosisOf(entry, sla, nowMs) !== null;
  return judge({ asOfMs, warnAtMs, staleAtMs, hasSla: sla.limits !== null, hasProblem }, nowMs);
}

function baseOf(
  { id, label, owner }: Pick<Source, "id" | "label" | "owner">,
  verdict: Pick<Assessment, "status" | "hasSla" | "diagnosis">,
  times: Times,
  measuredAtMs: number | null,
): SourceFreshness {
  const { status, hasSla, diagnosis } = verdict;
  return {
    id,
    label,
    owner,
    status,
    asOf: toIso(times.asOfMs),
    asOfDay: times.asOfDay,
    lastLoadedAt: toIso(times.lastLoadedAtMs),
    measuredAt: toIso(measuredAtMs),
    dueAt: toIso(times.dueAtMs),
    warnAt: toIso(times.warnAtMs),
    staleAt: toIso(times.staleAtMs),
    hasSla,
    problem: diagnosis && Object.freeze({ reason: diagnosis.reason, meaning: diagnosis.meaning }),
  };
}

function groupsOf(
  { count, oldest }: NonNullable<Reading["groups"]>,
  sla: Sla,
): SourceFreshness["groups"] {
  const named = oldest.map(({ key, asOfMs }) => {
    const { warnAtMs, staleAtMs } = asOfMs === null ? NO_DEADLINES : sla.deadlines(asOfMs);
    return { key, asOf: toIso(asOfMs), warnAt: toIso(warnAtMs), staleAt: toIso(staleAtMs) };
  });
  return { count, oldest: named };
}

/** It was late when it was read, though its very newest row was in time. */
function isThin({ asOfMs, newestRowMs, measuredAtMs, problem }: Reading, sla: Sla): boolean {
  if (problem || asOfMs === null || newestRowMs === undefined || measuredAtMs === null)
    return false;
  const isLate = (atMs: number) => measuredAtMs > (sla.deadlines(atMs).warnAtMs ?? Infinity);
  return isLate(asOfMs) && !isLate(newestRowMs);
}

/** The fields that only some sources have. */
function extrasOf(
  { source, reading }: Entry,
  sla: Sla,
  around: Surroundings,
): Partial<SourceFreshness> {
  const { origin, isPerTenant } = source;
  const { revision, groups, lineage } = reading ?? {};
  const mayNameGroups =
    !around.isForTenant || isPerTenant || ("expectGroups" in origin && origin.expectGroups);
  const cause = reading?.asOfMs == null ? null : (lineage?.late?.id ?? lineage?.unknown);
  return {
    ...(around.isForTenant && { owner: null }),
    ...(sla.hasBusinessHours && { businessLimitMs: sla.limits?.warnAfterMs }),
    ...(revision && { revision }),
    ...(groups && mayNameGroups && { groups: groupsOf(groups, sla) }),
    ...(reading && isThin(reading, sla) && { isThin: true }),
    ...(cause && { upstream: { id: cause, label: around.sources.get(cause)?.label ?? cause } }),
    ...(around.notice && { notice: around.notice }),
  };
}

function currentNotice({ reading }: Entry, set: Notice | null, nowMs: number): Notice | null {
  const notice = set ?? reading?.notice ?? null;
  return notice?.until && Date.parse(notice.until) <= nowMs ? null : notice;
}

/** Assessments by the times that they were made from, which are new for each reading and SLA. */
const made = {
  operator: new WeakMap<Times, Assessment>(),
  tenant: new WeakMap<Times, Assessment>(),
};

/** What a reading means. Most calls find the same as the last, and give the same object again. */
export function assess(entry: Entry, sla: Sla, nowMs: number, around: Surroundings): Assessment {
  const times = entry.timesUnder(sla);
  const diagnosis = diagnosisOf(entry, sla, nowMs);
  const status = statusOf(entry, sla, nowMs);
  const notice = currentNotice(entry, around.notice, nowMs);
  const known = around.isForTenant ? made.tenant : made.operator;
  const last = known.get(times);
  if (
    last?.status === status &&
    last.diagnosis === diagnosis &&
    (last.freshness.notice ?? null) === notice
  ) {
    return last;
  }
  const { source, reading } = entry;
  const verdict = { status, hasSla: sla.limits !== null, diagnosis };
  const freshness = Object.assign(
    baseOf(source, verdict, times, reading?.measuredAtMs ?? null),
    extrasOf(entry, sla, { ...around, notice }),
  );
  const assessment = assessmentOf(Object.freeze(freshness), times, diagnosis);
  if (times !== NO_TIMES) known.set(times, assessment);
  return assessment;
}

function assessmentOf(
  freshness: SourceFreshness,
  { asOfMs }: Times,
  diagnosis: Diagnosis | null,
): Assessment {
  const { id, status, hasSla } = freshness;
  return { id, status, hasSla, asOfMs, isCalm: isCalm(diagnosis), freshness, diagnosis };
}

/** Stands in where there is no entry. It counts in roll-ups, so a typo is never fresh. */
export function withoutEntry(
  id: string,
  label: string,
  diagnosis: Diagnosis,
  hasSla = true,
): Assessment {
  const verdict = { status: "unknown", hasSla, diagnosis } as const;
  const freshness = baseOf({ id, label, owner: null }, verdict, NO_TIMES, null);
  return assessmentOf(Object.freeze(freshness), NO_TIMES, diagnosis);
}
