import { lacksRows, MAX_DRIFT_MS } from "../../core/shared.js";
import type { Source } from "../config/source.js";
import { fingerprint } from "../fingerprint.js";
import type { Finding, GroupFinding } from "../probe/check.js";
import { diagnose, isFailure, type Diagnosis } from "../problems.js";
import { parseTimestamp, type Timestamp } from "../time/timestamp.js";
import { NO_FACTS, SKEW_MS, type Facts, type Reading } from "./reading.js";

export interface Interpretation {
  facts: Facts;
  problem: Diagnosis | null;
}

/** When a check began, and when it ended. */
export interface CheckTimes {
  askedAtMs: number;
  nowMs: number;
}

/** A group, or all the rows of a source that has none. */
interface Part {
  key: string | null;
  /** Null where it has no rows, or too few. */
  asOf: Timestamp | null;
  newestMs: number | null;
  problem: Diagnosis | null;
}

export const NAMED_GROUPS = 10;
const MAX_LATE_GROUPS = 1000;

function timeOf(value: unknown, source: Source, { serverZone }: Finding): Timestamp | Diagnosis {
  const read = parseTimestamp(value, source.timeZone ?? "UTC");
  if ("reason" in read || !read.isWallTime || source.timeZone !== null || !serverZone) return read;
  const fix = `Its times carry no zone, and its server is in ${serverZone}. Set timeZone on this source, or in defaults: that zone's IANA name if they are the server's local time, or "UTC".`;
  return diagnose("no-time-zone", { fix });
}

/** A time beside `asOf`. Null where it is missing, unreadable, in an unknown zone or in the future. */
function instantOf(value: unknown, source: Source, finding: Finding, nowMs: number): number | null {
  if (value == null) return null;
  const read = timeOf(value, source, finding);
  return "asOfMs" in read && read.asOfMs - nowMs <= MAX_DRIFT_MS ? read.asOfMs : null;
}

/** Lineage and `quietFor` go by the load time, which in an unknown zone could be hours off. */
function loadProblemIn(source: Source, finding: Finding): Diagnosis | null {
  const isNeeded = source.dependsOn.length > 0 || source.sync?.by === null;
  if (!isNeeded) return null;
  const read = timeOf(finding.lastLoadedAt, source, finding);
  return "reason" in read && read.reason === "no-time-zone" ? read : null;
}

function partOf(group: GroupFinding, source: Source, finding: Finding): Part {
  const { key } = group;
  const asOf = group.hasTooFewRows ? diagnose("too-few-rows") : timeOf(group.asOf, source, finding);
  const newest = group.newest == null ? asOf : timeOf(group.newest, source, finding);
  const newestMs = "asOfMs" in newest ? newest.asOfMs : null;
  if ("reason" in asOf) {
    const isMissing = finding.groups && asOf.reason === "no-rows";
    return { key, asOf: null, newestMs, problem: isMissing ? diagnose("missing-group") : asOf };
  }
  return { key, asOf, newestMs, problem: "reason" in newest ? newest : null };
}

/** Oldest first, after those without a time. */
function partsOf(source: Source, finding: Finding): Part[] {
  const { groups, asOf, newest } = finding;
  if (!groups) return [partOf({ key: null, asOf, newest }, source, finding)];
  const found = new Set(groups.map(({ key }) => key));
  const expected = ("expectGroups" in source.origin && source.origin.expectGroups) || [];
  const missing = expected.filter((key) => !found.has(key)).map((key) => ({ key, asOf: null }));
  const ageOrder = (part: Part): number => part.asOf?.asOfMs ?? Number.MIN_SAFE_INTEGER;
  return [...groups, ...missing]
    .map((group) => partOf(group, source, finding))
    .sort(
      (a, b) =>
        ageOrder(a) - ageOrder(b) || (JSON.stringify(a.key) < JSON.stringify(b.key) ? -1 : 1),
    );
}

/** Those that a snapshot names, and for operators, any others that are missing or late. */
function groupsIn(parts: Part[], { slas }: Source, nowMs: number): Facts["groups"] {
  const isInTime = ({ asOf }: Part): boolean =>
    asOf !== null && slas.every((sla) => nowMs <= (sla.deadlines(asOf.asOfMs).warnAtMs ?? nowMs));
  const oldest = [];
  for (const part of parts.slice(0, MAX_LATE_GROUPS)) {
    if (oldest.length >= NAMED_GROUPS && isInTime(part)) break;
    oldest.push({ key: part.key, asOfMs: part.asOf?.asOfMs ?? null });
  }
  return { count: parts.length, oldest };
}

function revisionOf(
  parts: Part[],
  source: Source,
  finding: Finding,
  loadMs: number | null,
): string {
  const { revision, lastLoadedAt } = finding;
  if (source.origin.kind === "read" && revision !== undefined) return fingerprint(revision);
  const rows = parts.map(({ key, asOf, newestMs }) => [key, asOf?.asOfMs, newestMs]);
  // Text in an unknown zone is no instant, but it still changes with each load.
  const load = loadMs ?? (typeof lastLoadedAt === "string" ? lastLoadedAt : null);
  // A load time that stands for a sync moves while the rows stay as they are.
  return fingerprint([rows, source.sync?.by === null ? null : load, revision]);
}

/** The facts of a finding, whatever the clock says of them. */
function factsIn(parts: Part[], source: Source, finding: Finding, times: CheckTimes): Facts {
  const instant = (value: unknown): number | null => instantOf(value, source, finding, times.nowMs);
  const part = parts.find(({ asOf }) => asOf);
  const oldest = part?.asOf;
  const newestMs = part?.newestMs ?? -Infinity;
  const lastLoadedAtMs = instant(finding.lastLoadedAt);
  const measuredAtMs = finding.measuredAt == null ? times.askedAtMs : instant(finding.measuredAt);
  return {
    asOfMs: oldest?.asOfMs ?? null,
    asOfDay: oldest?.asOfDay ?? null,
    asOfMonth: oldest?.asOfMonth,
    lastLoadedAtMs,
    measuredAtMs: oldest ? measuredAtMs : null,
    futureMs: null,
    groups: finding.groups ? groupsIn(parts, source, times.nowMs) : null,
    revision: revisionOf(parts, source, finding, lastLoadedAtMs),
    newestRowMs: oldest && newestMs > oldest.asOfMs ? newestMs : undefined,
    failedAtMs: instant(finding.failedAt) ?? undefined,
  };
}

/**
 * A time from the future is a wrong zone or a placeholder, and would look fresh once the clock has
 * caught up. So it stays a problem until it changes, unless it is the clock that was set back.
 * Gives the facts that may be shown beside that problem, or null where there is none.
 */
function factsIfFuture(
  facts: Facts,
  parts: Part[],
  previous: Reading | null,
  { nowMs, seenAtMs }: { nowMs: number; seenAtMs: number },
): Facts | null {
  const newestMs = parts.reduce((most, part) => Math.max(most, part.newestMs ?? most), -Infinity);
  const knownMs = parts.find((part) => part.newestMs === (previous?.futureMs ?? NaN))?.newestMs;
  const isAhead = newestMs - seenAtMs > MAX_DRIFT_MS;
  if (!isAhead && knownMs == null) return null;

  if (previous?.futureMs === null) {
    const isSame = previous.asOfMs === facts.asOfMs && previous.revision === facts.revision;
    const wasAccepted = previous.asOfMs !== null && isSame;
    if (wasAccepted || nowMs < previous.checkedAtMs - SKEW_MS) return facts;
  }
  const futureMs = isAhead ? newestMs : (knownMs ?? null);
  // The true time is no later than the one given, so once that is past, it can still turn stale.
  if (nowMs - (facts.asOfMs ?? nowMs) > MAX_DRIFT_MS) return { ...facts, futureMs };
  const { lastLoadedAtMs, revision, failedAtMs } = facts;
  return { ...NO_FACTS, lastLoadedAtMs, revision, failedAtMs, futureMs };
}

/**
 * What a finding means. A check that fails keeps the last good facts, one that succeeds and finds
 * nothing keeps none, and facts that come with a problem count beside it.
 */
export function interpret(
  source: Source,
  previous: Reading | null,
  finding: Finding,
  times: CheckTimes,
): Interpretation {
  const { problem } = finding;
  const { nowMs } = times;
  // A reload that empties a table for a moment may bring the same future time back.
  const futureMs = previous?.futureMs ?? null;
  if (problem && finding.asOf == null && !finding.groups) {
    if (isFailure(problem) && previous) return { facts: previous, problem };
    const failedAtMs = instantOf(finding.failedAt, source, finding, nowMs) ?? undefined;
    // Rows that are too few to count are still drawn, so a page must hear of each that arrives.
    const { newest } = finding;
    const revision =
      newest == null ? null : fingerprint([timeOf(newest, source, finding), finding.revision]);
    return { facts: { ...NO_FACTS, futureMs, failedAtMs, revision }, problem };
  }
  const parts = partsOf(source, finding);
  const facts = factsIn(parts, source, finding, times);
  const seenAtMs =
    finding.measuredAt == null ? nowMs : Math.min(facts.measuredAtMs ?? nowMs, nowMs);
  const future = factsIfFuture(facts, parts, previous, { nowMs, seenAtMs });
  if (future) return { facts: future, problem: problem ?? diagnose("future-timestamp") };
  const own =
    parts.length === 0 ? diagnose("no-rows") : parts.find((part) => part.problem)?.problem;
  return {
    facts: lacksRows(own?.reason) ? { ...facts, futureMs } : facts,
    problem: problem ?? own ?? loadProblemIn(source, finding),
  };
}
