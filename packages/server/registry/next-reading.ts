import { fingerprint } from "../fingerprint.js";
import type { Finding } from "../probe/check.js";
import { diagnose, isFailure, type Diagnosis } from "../problems.js";
import { restAfter } from "./due.js";
import type { Entry } from "./entry.js";
import { interpret, type CheckTimes, type Interpretation } from "./interpret.js";
import { NO_FACTS, type Facts, type Reading } from "./reading.js";
import { failureSince, lastSyncOf } from "./sync.js";

/** What a check came back with. */
export interface Outcome extends CheckTimes {
  /** One for each replica. */
  findings: readonly Finding[];
  /** The reading of the source that `syncedBy` names, from no later than the findings. */
  sync: Reading | null;
  turn: number;
  checkedAtMs: number;
}

const FIRST_LOAD = diagnose("first-load");
const EMPTY = ["no-rows", "no-record", "missing-group"];

/** Each replica has its own connection, so the slowest counts. */
export function costOf(findings: readonly Finding[]): number {
  return findings.reduce((mostMs, { costMs = 0 }) => Math.max(mostMs, costMs), 0);
}

/** Charts may read any replica, so the oldest decides, and a problem with one is the source's. */
function oldestOf(replicas: readonly Interpretation[]): Interpretation {
  const older = (a: Facts, b: Facts, time: "asOfMs" | "lastLoadedAtMs"): number =>
    (a[time] ?? 0) - (b[time] ?? 0);
  const [{ facts } = { facts: NO_FACTS }] = replicas.toSorted(
    ({ facts: a }, { facts: b }) => older(a, b, "asOfMs") || older(a, b, "lastLoadedAtMs"),
  );
  const troubled = replicas.find(({ problem }) => problem);
  if (troubled) return troubled;
  const revision = fingerprint(replicas.map((one) => one.facts.revision ?? "").sort());
  return { facts: { ...facts, revision }, problem: null };
}

function problemOf(entry: Entry, { facts, problem }: Interpretation): Diagnosis | null {
  const awaitsFirstLoad = entry.source.awaitsFirstLoad && !entry.hasHadRows;
  const isEmpty = facts.asOfMs === null && EMPTY.includes(problem?.reason ?? "");
  return awaitsFirstLoad && isEmpty ? FIRST_LOAD : problem;
}

/** What earlier checks found, for as long as the rows have none as new. */
function lossOf(
  { reading, stored }: Entry,
  { asOfMs }: Facts,
): Pick<Reading, "lostAsOfMs" | "lostSyncMs"> {
  const isBefore = (atMs: number | null = null): boolean =>
    atMs !== null && (asOfMs === null || asOfMs < atMs);
  const previous = stored ?? reading;
  const bestMs = previous?.lostAsOfMs ?? previous?.asOfMs ?? undefined;
  if (!isBefore(bestMs)) return {};
  const syncMs = isBefore(previous?.asOfMs) ? previous?.lastSyncMs : undefined;
  return { lostAsOfMs: bestMs, lostSyncMs: syncMs ?? previous?.lostSyncMs };
}

/** An entry's reading after a check, before lineage. */
export function nextReading(entry: Entry, outcome: Outcome): Reading {
  const { source, reading: previous } = entry;
  const { findings, sync, turn, askedAtMs, checkedAtMs } = outcome;
  const [finding = {}] = findings;
  if (finding.isUnchanged && previous) {
    const failedAtMs = failureSince(previous, sync, entry.recordedFailureMs);
    return { ...previous, failedAtMs, turn, checkedAtMs };
  }
  const isAlone = findings.length === 1;
  const found = isAlone
    ? interpret(source, previous, finding, outcome)
    : oldestOf(findings.map((one) => interpret(source, previous, one, outcome)));
  const { facts } = found;
  const problem = problemOf(entry, found);
  const hasFailed = isFailure(problem);
  const costMs = costOf(findings);
  const { lostAsOfMs, lostSyncMs } = lossOf(entry, facts);
  return {
    asOfMs: facts.asOfMs,
    asOfDay: facts.asOfDay,
    asOfMonth: facts.asOfMonth,
    lastLoadedAtMs: facts.lastLoadedAtMs,
    measuredAtMs: facts.measuredAtMs,
    futureMs: facts.futureMs,
    groups: facts.groups,
    revision: facts.revision,
    newestRowMs: facts.newestRowMs,
    isUnproven: facts.isUnproven,
    failedAtMs: failureSince(facts, sync, entry.recordedFailureMs),
    lastSyncMs: hasFailed
      ? previous?.lastSyncMs
      : lastSyncOf(source, facts, sync, previous, lostSyncMs),
    lostAsOfMs,
    lostSyncMs,
    problem,
    problemsBefore: problem && previous?.problem ? previous.problemsBefore + 1 : 0,
    notice: finding.notice ?? (hasFailed ? (previous?.notice ?? null) : null),
    lineage: null,
    turn,
    checkedAtMs,
    askedAtMs,
    costMs,
    scanMs: finding.scanMs,
    restMs: restAfter(Math.max(costMs, finding.scanMs ?? 0), previous),
    isBilled: findings.some(({ isBilled }) => isBilled),
    mark: isAlone && !hasFailed ? finding.mark : undefined,
  };
}
